/*
 * row.c
 *		Reading, searching and packing a row of a filter table.
 *
 * A row is its depth, its number of sets, its period if keys expire, the sets, the
 * tail, a checksum, a byte that marks the end, and zeros.  The checksum moves along
 * with the tail, because the server logs all from the first changed byte to the last.
 */
#include "core/table/row.h"

#include "core/hash.h"
#include "core/table/sorted_set.h"

#include <math.h>

#define DEPTH_AT 0
#define SETS_AT 1
#define PERIOD_AT 2

#define SET_HEADER 2
#define CHECKSUM_BYTES 4
#define END_MARK 1
#define TRAILER (CHECKSUM_BYTES + 1)

#define AGE_BITS 2

typedef struct Set
{
	unsigned width;
	unsigned age;
	BfSetShape shape;
	const uint8_t *bytes;
} Set;

static unsigned
header_bytes(const BfTableSettings *settings)
{
	return PERIOD_AT + (settings->period > 0 ? 8 : 0);
}

static unsigned
tail_step(unsigned width)
{
	return BF_MAX((width + 7) / 8, 1);
}

/* Reads the set at `at`, and moves past it. */
BF_INLINE Set
next_set(const BfRow *row, unsigned *at)
{
	const uint8_t *header = row->bytes + *at;
	Set set = {.width = header[0] >> AGE_BITS,
			   .age = (unsigned) bf_low_bits(header[0], AGE_BITS),
			   .bytes = header + SET_HEADER};

	set.shape = bf_set_shape(header[1], set.width);
	*at += SET_HEADER + bf_set_bytes(set.shape);
	return set;
}

static uint64_t
fingerprint(const BfRow *row, uint64_t point, unsigned width)
{
	BF_ASSERT(bf_row_covers(row, point));
	return (point - row->id) >> (row->settings->place_bits - row->depth - width);
}

static uint32_t
checksum(const BfRow *row)
{
	return (uint32_t) bf_hash_next(bf_hash_next(row->settings->digest, row->id),
								   bf_hash_bytes(row->bytes, row->end));
}

unsigned
bf_full_row_bytes(const BfTableSettings *settings)
{
	unsigned sets = settings->period > 0 ? BF_AGES : 1;
	unsigned each = (settings->most_prints - 1 + sets - 1) / sets;

	return header_bytes(settings) +
		   sets * (SET_HEADER + bf_set_bytes(bf_set_shape(each, settings->width))) +
		   tail_step(settings->width) + TRAILER;
}

static void
start_row(BfRow *row, const BfTableSettings *settings, uint64_t id, unsigned depth,
		  uint64_t period)
{
	row->settings = settings;
	row->id = id;
	row->depth = depth;
	row->period = period;
	row->prints = 0;
	row->tail = row->end = header_bytes(settings);
	memset(row->bytes, 0, settings->row_bytes + BF_BIT_SLACK);
	row->bytes[DEPTH_AT] = (uint8_t) depth;
	bf_store(row->bytes + PERIOD_AT, row->tail - PERIOD_AT, period);
}

void
bf_empty_row(BfRow *row, const BfTableSettings *settings, uint64_t point, uint64_t now)
{
	start_row(row, settings, bf_row_id(settings, point, 0), 0, now);
}

/* Finds the tail, and counts the fingerprints. */
static bool
walk_row(BfRow *row)
{
	const BfTableSettings *settings = row->settings;
	unsigned widest = BF_MIN(settings->place_bits - row->depth, BF_MAX_SET_WIDTH);
	unsigned step = tail_step(bf_print_width(settings, row->depth));

	row->tail = header_bytes(settings);
	row->prints = 0;
	for (unsigned i = 0; i < row->bytes[SETS_AT]; i++)
	{
		Set set;

		if (row->bytes[row->tail] >> AGE_BITS > widest)
			return false;
		set = next_set(row, &row->tail);
		if (row->tail > row->end || set.age >= (settings->period > 0 ? BF_AGES : 1))
			return false;
		row->prints += set.shape.count;
	}
	row->prints += (row->end - row->tail) / step;
	return (row->end - row->tail) % step == 0 && row->prints <= settings->most_prints;
}

bool
bf_read_row(BfRow *row, const BfTableSettings *settings, uint64_t id,
			const uint8_t *bytes, size_t length)
{
	size_t used = length;

	if (length != settings->row_bytes)
		return false;
	while (used >= 8 && bf_load(bytes + used - 8, 8) == 0)
		used -= 8;
	while (used > 0 && bytes[used - 1] == 0)
		used--;
	if (used < header_bytes(settings) + TRAILER || bytes[used - 1] != END_MARK)
		return false;

	memcpy(row->bytes, bytes, length);
	memset(row->bytes + length, 0, BF_BIT_SLACK);
	row->settings = settings;
	row->id = id;
	row->depth = bytes[DEPTH_AT];
	row->period = settings->period > 0 ? bf_load(bytes + PERIOD_AT, 8) : 0;
	row->end = (unsigned) used - TRAILER;
	return bf_load(bytes + row->end, CHECKSUM_BYTES) == checksum(row) &&
		   row->depth <= settings->place_bits && bf_row_covers(row, id) &&
		   id >> settings->place_bits < settings->homes && walk_row(row);
}

void
bf_seal_row(BfRow *row)
{
	BF_ASSERT(row->end + TRAILER <= row->settings->row_bytes);
	bf_store(row->bytes + row->end, CHECKSUM_BYTES, checksum(row));
	row->bytes[row->end + CHECKSUM_BYTES] = END_MARK;
}

/* A clock that has stepped back makes no key older or younger. */
static unsigned
periods_passed(const BfRow *row, uint64_t now)
{
	return now > row->period ? (unsigned) BF_MIN(now - row->period, BF_AGES) : 0;
}

unsigned
bf_key_age(const BfRow *row, uint64_t point, uint64_t now)
{
	unsigned width = bf_print_width(row->settings, row->depth);
	unsigned step = tail_step(width);
	uint64_t print = fingerprint(row, point, width);
	unsigned youngest = BF_AGES;

	for (unsigned at = row->tail; at < row->end; at += step)
		if (bf_low_bits(bf_load(row->bytes + at, 8), width) == print)
			return periods_passed(row, now);
	for (unsigned at = header_bytes(row->settings); at < row->tail;)
	{
		Set set = next_set(row, &at);

		if (set.age < youngest &&
			bf_set_has(set.bytes, set.shape, fingerprint(row, point, set.width)))
			youngest = set.age;
	}
	return BF_MIN(youngest + periods_passed(row, now), BF_AGES);
}

static bool
has_room(const BfRow *row)
{
	const BfTableSettings *settings = row->settings;

	return row->prints < settings->most_prints &&
		   row->end + tail_step(bf_print_width(settings, row->depth)) + TRAILER <=
			   settings->row_bytes;
}

bool
bf_append_key(BfRow *row, uint64_t point, uint64_t now)
{
	unsigned width = bf_print_width(row->settings, row->depth);

	if (now > row->period || !has_room(row))
		return false;
	/* The high bytes, which are zero, wipe the old trailer. */
	bf_store(row->bytes + row->end, 8, fingerprint(row, point, width));
	row->end += tail_step(width);
	row->prints++;
	return true;
}

static uint64_t
make_entry(uint64_t print, unsigned width, unsigned age)
{
	return (UINT64_C(1) << width | print) << AGE_BITS | age;
}

static unsigned
entry_width(uint64_t entry)
{
	return bf_floor_log2(entry) - AGE_BITS;
}

static unsigned
entry_age(uint64_t entry)
{
	return (unsigned) bf_low_bits(entry, AGE_BITS);
}

static uint64_t
entry_print(uint64_t entry)
{
	return bf_low_bits(entry >> AGE_BITS, entry_width(entry));
}

/* Keeps the order, and of two equal fingerprints the younger.  Most come in order. */
static void
insert_entry(BfPrints *prints, uint64_t entry)
{
	uint64_t *entries = prints->entries;
	unsigned at = prints->count;

	while (at > 0 && entries[at - 1] >> AGE_BITS > entry >> AGE_BITS)
		at--;
	if (at > 0 && entries[at - 1] >> AGE_BITS == entry >> AGE_BITS)
	{
		entries[at - 1] = BF_MIN(entries[at - 1], entry);
		return;
	}
	BF_ASSERT(prints->count < BF_MAX_PRINTS);
	if (at < prints->count)
		memmove(entries + at + 1, entries + at, (prints->count - at) * sizeof(entry));
	entries[at] = entry;
	prints->count++;
}

void
bf_unpack_row(const BfRow *row, uint64_t now, BfPrints *prints)
{
	unsigned passed = periods_passed(row, now);
	unsigned width = bf_print_width(row->settings, row->depth);
	uint64_t numbers[BF_MAX_PRINTS];

	prints->id = row->id;
	prints->depth = row->depth;
	prints->period = BF_MAX(row->period, now);
	prints->count = 0;
	for (unsigned at = header_bytes(row->settings); at < row->tail;)
	{
		Set set = next_set(row, &at);
		unsigned age = set.age + passed;
		unsigned count = age < BF_AGES ? bf_read_set(set.bytes, set.shape, numbers) : 0;

		for (unsigned i = 0; i < count; i++)
			insert_entry(prints, make_entry(numbers[i], set.width, age));
	}
	for (unsigned at = row->tail; at < row->end && passed < BF_AGES;
		 at += tail_step(width))
		insert_entry(prints, make_entry(bf_low_bits(bf_load(row->bytes + at, 8), width),
										width, passed));
}

/* Appends a set of those entries, all of one width, that have this age. */
static bool
pack_set(BfRow *row, const uint64_t *entries, unsigned count, unsigned age)
{
	unsigned width = entry_width(entries[0]);
	uint8_t *header = row->bytes + row->end;
	uint64_t numbers[BF_MAX_PRINTS];
	unsigned chosen = 0;
	BfSetShape shape;

	for (unsigned i = 0; i < count; i++)
		if (entry_age(entries[i]) == age)
			numbers[chosen++] = entry_print(entries[i]);
	if (chosen == 0)
		return true;
	shape = bf_set_shape(chosen, width);
	row->end += SET_HEADER + bf_set_bytes(shape);
	if (row->end > row->settings->row_bytes)
		return false;
	header[0] = (uint8_t) (width << AGE_BITS | age);
	header[1] = (uint8_t) chosen;
	bf_write_set(header + SET_HEADER, shape, numbers);
	row->bytes[SETS_AT]++;
	return true;
}

bool
bf_pack_row(BfRow *row, const BfTableSettings *settings, const BfPrints *prints)
{
	const uint64_t *entries = prints->entries;

	start_row(row, settings, prints->id, prints->depth, prints->period);
	for (unsigned first = 0, next = 0; first < prints->count; first = next)
	{
		while (next < prints->count &&
			   entry_width(entries[next]) == entry_width(entries[first]))
			next++;
		for (unsigned age = 0; age < (settings->period > 0 ? BF_AGES : 1); age++)
			if (!pack_set(row, entries + first, next - first, age))
				return false;
	}
	row->tail = row->end;
	row->prints = prints->count;
	return has_room(row);
}

/* A fingerprint's first bit picks its half.  One with no bits left goes to both. */
void
bf_split_prints(const BfTableSettings *settings, BfPrints *prints, BfPrints *upper)
{
	unsigned count = prints->count;

	upper->depth = ++prints->depth;
	upper->id = prints->id + bf_row_points(settings, prints->depth);
	upper->period = prints->period;
	upper->count = prints->count = 0;
	for (unsigned i = 0; i < count; i++)
	{
		uint64_t entry = prints->entries[i];
		unsigned width = entry_width(entry);
		uint64_t print = entry_print(entry);

		if (width == 0)
		{
			insert_entry(prints, entry);
			insert_entry(upper, entry);
		}
		else
			insert_entry(
				print >> (width - 1) ? upper : prints,
				make_entry(bf_low_bits(print, width - 1), width - 1, entry_age(entry)));
	}
}

double
bf_prints_rate(const BfTableSettings *settings, const BfPrints *prints)
{
	double covered = 0;

	for (unsigned i = 0; i < prints->count; i++)
		covered += 1 / (double) (UINT64_C(1) << entry_width(prints->entries[i]));
	return ldexp(fmin(covered, 1), -(int) prints->depth) / (double) settings->homes;
}
