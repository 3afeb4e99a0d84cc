/*
 * settings.c
 *		Sizing a filter table, and the stored form of its settings.
 */
#include "core/table/settings.h"

#include "core/filter.h"
#include "core/hash.h"
#include "core/table/row.h"
#include "core/table/sorted_set.h"

#include <math.h>

/*
 * A home's error rate is at most that of one full row for each depth.  With the widths
 * of bf_print_width(), those sum to this many times the first one's.
 */
#define ALL_DEPTHS 1.1875

/*
 * A row holds from this many fingerprints to twice as many.  With fewer, the server's
 * 70 bytes for each row cost too much.  With more, writers meet more often.
 */
#define LEAST_PRINTS 80

/*
 * Standard deviations between a home's keys at the capacity and a full row.  Where keys
 * expire, a home has a new chance to overflow in each period.
 */
#define HEADROOM 2.1
#define EXPIRING_HEADROOM 3.5

#define MAX_EXTRA_WIDTH 13

unsigned
bf_print_width(const BfTableSettings *settings, unsigned depth)
{
	unsigned extra = depth < 2 ? 4 * depth : 3 + 2 * bf_floor_log2(depth);

	BF_ASSERT(extra <= MAX_EXTRA_WIDTH);
	return BF_MIN(settings->width + extra, settings->place_bits - depth);
}

size_t
bf_write_settings(const BfTableSettings *settings, uint8_t *bytes)
{
	bytes[0] = BF_TABLE_VERSION;
	bytes[1] = (uint8_t) settings->width;
	bytes[2] = (uint8_t) settings->most_prints;
	bf_store(bytes + 3, 2, settings->row_bytes);
	bf_store(bytes + 5, 8, settings->homes);
	bf_store(bytes + 13, 8, settings->period);
	bf_store(bytes + 21, 8, settings->capacity);
	bf_store(bytes + 29, 8, bf_double_bits(settings->error_rate));
	memcpy(bytes + BF_SETTINGS_HEADER, settings->key_type.codes,
		   settings->key_type.length);
	return BF_SETTINGS_HEADER + (size_t) settings->key_type.length;
}

bool
bf_read_settings(BfTableSettings *settings, const uint8_t *bytes, size_t length)
{
	size_t codes = length - BF_SETTINGS_HEADER;

	if (length <= BF_SETTINGS_HEADER || length > BF_MAX_SETTINGS ||
		bytes[0] != BF_TABLE_VERSION ||
		bf_key_type_span(bytes + BF_SETTINGS_HEADER, codes) != codes)
		return false;
	settings->width = bytes[1];
	settings->most_prints = bytes[2];
	settings->row_bytes = (unsigned) bf_load(bytes + 3, 2);
	settings->homes = bf_load(bytes + 5, 8);
	settings->period = bf_load(bytes + 13, 8);
	settings->capacity = bf_load(bytes + 21, 8);
	settings->error_rate = bf_bits_double(bf_load(bytes + 29, 8));
	settings->key_type.length = (uint8_t) codes;
	memcpy(settings->key_type.codes, bytes + BF_SETTINGS_HEADER, codes);
	if (settings->homes < 1 || settings->homes > BF_MAX_CAPACITY)
		return false;

	settings->place_bits = 63 - bf_ceil_log2(settings->homes);
	settings->digest = bf_hash_bytes(bytes, length);
	return settings->width >= 1 && settings->width <= settings->place_bits &&
		   settings->width + MAX_EXTRA_WIDTH <= BF_MAX_SET_WIDTH &&
		   settings->most_prints >= 2 && settings->row_bytes >= BF_MIN_ROW_BYTES &&
		   settings->row_bytes <= BF_MAX_ROW_BYTES && settings->capacity >= 1 &&
		   settings->capacity <= BF_MAX_CAPACITY &&
		   settings->error_rate >= BF_MIN_RATE && settings->error_rate <= BF_MAX_RATE;
}

/* Only exactly rounded arithmetic, so that a replica's table gets the same settings. */
bool
bf_plan_table(BfTableSettings *settings)
{
	bool expires = settings->period > 0;
	double keys = (double) settings->capacity * (expires ? BF_AGES / 2.0 : 1);
	double prints = settings->error_rate / ALL_DEPTHS;
	uint8_t bytes[BF_MAX_SETTINGS];

	for (settings->width = 0; prints < LEAST_PRINTS; settings->width++)
		prints *= 2;
	prints = floor(prints);
	settings->most_prints = (unsigned) prints;
	settings->homes = (uint64_t) ceil(
		keys / (prints - (expires ? EXPIRING_HEADROOM : HEADROOM) * sqrt(prints)));
	settings->row_bytes = bf_full_row_bytes(settings);
	return bf_read_settings(settings, bytes, bf_write_settings(settings, bytes));
}
