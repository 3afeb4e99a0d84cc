/*
 * settings.h
 *		What is fixed when a filter table is made, and where it puts a key.
 *
 * A key's hash becomes a point, which is a number below 2^63.  Its high bits are the
 * key's home, and the rest is its place in that home.  A row covers a home, or a half,
 * a quarter and so on of one.  docs/storage-format.md has the bytes, and
 * src/table/README the reasons.
 */
#ifndef BF_TABLE_SETTINGS_H
#define BF_TABLE_SETTINGS_H

#include "core/key_type.h"

#define BF_TABLE_VERSION 1
#define BF_SETTINGS_HEADER 37
#define BF_MAX_SETTINGS (BF_SETTINGS_HEADER + BF_MAX_KEY_TYPE)

/*
 * A key lasts for the rest of the period of its last add and for two more, so a period
 * is half of the time that it must last.
 */
#define BF_AGES 3

typedef struct BfTableSettings
{
	/* As asked for. */
	double error_rate;
	uint64_t capacity;
	uint64_t period; /* in microseconds, or 0 if keys never expire */
	BfKeyType key_type;

	/* Planned from those, and stored so that a later release may plan otherwise. */
	uint64_t homes;
	unsigned width;       /* of a fingerprint in a row that covers a whole home */
	unsigned most_prints; /* in one row */
	unsigned row_bytes;

	/* Not stored. */
	unsigned place_bits;
	uint64_t digest; /* of the stored form, which ties each row to its settings */
} BfTableSettings;

/*
 * Completes settings of which only what was asked for is set.  Returns false if a point
 * has too few bits for that capacity at that rate.
 */
extern bool bf_plan_table(BfTableSettings *settings);

/* Writes up to BF_MAX_SETTINGS bytes, and returns how many. */
extern size_t bf_write_settings(const BfTableSettings *settings, uint8_t *bytes);

/* Returns false for another version, or for anything that is out of range. */
extern bool bf_read_settings(BfTableSettings *settings, const uint8_t *bytes,
							 size_t length);

/* The width of the fingerprints that a row takes after this many splits. */
extern unsigned bf_print_width(const BfTableSettings *settings, unsigned depth);

BF_INLINE uint64_t
bf_table_point(const BfTableSettings *settings, uint64_t hash)
{
	return bf_scale(hash, settings->homes) << settings->place_bits |
		   hash * settings->homes >> (64 - settings->place_bits);
}

/* How many points a row covers after this many splits. */
BF_INLINE uint64_t
bf_row_points(const BfTableSettings *settings, unsigned depth)
{
	BF_ASSERT(depth <= settings->place_bits);
	return UINT64_C(1) << (settings->place_bits - depth);
}

/* The id that the point's row has if it has been split this many times. */
BF_INLINE uint64_t
bf_row_id(const BfTableSettings *settings, uint64_t point, unsigned depth)
{
	return point & ~(bf_row_points(settings, depth) - 1);
}

/* The number of the period that has this time, in microseconds since 2000. */
BF_INLINE uint64_t
bf_period_at(const BfTableSettings *settings, int64_t time)
{
	return settings->period > 0 && time > 0 ? (uint64_t) time / settings->period : 0;
}

#endif
