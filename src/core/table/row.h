/*
 * row.h
 *		One row of a filter table: the fingerprints of the keys in a range of points.
 *
 * A fingerprint is the first bits of a key's place in the row.  The row keeps most of
 * them in sorted sets, one for each width and age.  The newest follow in a tail, in
 * whole bytes, so that an add changes only a few bytes that lie together.
 */
#ifndef BF_TABLE_ROW_H
#define BF_TABLE_ROW_H

#include "core/map/bit_codes.h"
#include "core/table/settings.h"

/* The least lets a row of one point take a key.  The most is never toasted. */
#define BF_MIN_ROW_BYTES 32
#define BF_MAX_ROW_BYTES 1024
#define BF_MAX_PRINTS 255

typedef struct BfRow
{
	const BfTableSettings *settings;
	uint64_t id;     /* the first point that it covers */
	unsigned depth;  /* how many times its home was halved to make it */
	uint64_t period; /* from which its ages count */
	unsigned prints;
	unsigned tail; /* where the tail starts and ends */
	unsigned end;
	uint8_t bytes[BF_MAX_ROW_BYTES + BF_BIT_SLACK];
} BfRow;

/*
 * A row's contents, decoded.  Each entry is a one, the bits of a fingerprint, and two
 * bits of age.  They are sorted, and no fingerprint repeats.
 */
typedef struct BfPrints
{
	uint64_t id;
	unsigned depth;
	uint64_t period;
	unsigned count;
	uint64_t entries[BF_MAX_PRINTS];
} BfPrints;

/* The bytes that a row needs for the planned number of fingerprints. */
extern unsigned bf_full_row_bytes(const BfTableSettings *settings);

/* The row of a point's home, before it has had any key. */
extern void bf_empty_row(BfRow *row, const BfTableSettings *settings, uint64_t point,
						 uint64_t now);

/* Copies a stored row.  Returns false unless it has this id and these settings. */
extern bool bf_read_row(BfRow *row, const BfTableSettings *settings, uint64_t id,
						const uint8_t *bytes, size_t length);

/* Makes the first row_bytes of the bytes fit to store. */
extern void bf_seal_row(BfRow *row);

BF_INLINE bool
bf_row_covers(const BfRow *row, uint64_t point)
{
	return bf_row_id(row->settings, point, row->depth) == row->id;
}

/*
 * How many periods before `now` a key like this one was last added.  It is BF_AGES for
 * a key that is certainly absent or expired.
 */
extern unsigned bf_key_age(const BfRow *row, uint64_t point, uint64_t now);

/* Returns false if the row must be packed first. */
extern bool bf_append_key(BfRow *row, uint64_t point, uint64_t now);

/* The fingerprints that have not expired by `now`. */
extern void bf_unpack_row(const BfRow *row, uint64_t now, BfPrints *prints);

/* Makes a row with an empty tail, or returns false if it could take no more. */
extern bool bf_pack_row(BfRow *row, const BfTableSettings *settings,
						const BfPrints *prints);

/* Leaves the lower half of the points in `prints`, and moves the rest to `upper`. */
extern void bf_split_prints(const BfTableSettings *settings, BfPrints *prints,
							BfPrints *upper);

/* The share of all keys that these fingerprints match, or a little more. */
extern double bf_prints_rate(const BfTableSettings *settings, const BfPrints *prints);

#endif
