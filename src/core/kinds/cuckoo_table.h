/*
 * cuckoo_table.h
 *		The buckets of a cuckoo layer.
 *
 * A bucket is four slots, packed bit to bit, and a slot is a fingerprint or 0.
 * Fingerprints keep to the low slots, so a bucket is full when its last slot is
 * in use.  Where bytes from outside break that rule, only space is lost.
 *
 * A table that follows another refines their common root: its fingerprints and
 * bucket numbers are the root's, with more bits at the low end.  So keys that it
 * cannot tell apart, no table before it can.
 */
#ifndef BF_CUCKOO_TABLE_H
#define BF_CUCKOO_TABLE_H

#include "core/hash.h"
#include "core/kind.h"

#define SLOTS 4

/* Up to this width of fingerprint, a whole bucket comes in one load. */
#define NARROW 16

/* After the last bucket, so that any slot can be loaded as eight bytes. */
#define PADDING_BITS 64

/*
 * The low bits of a layer's layout are the number of buckets in the root.  The high
 * bits say how many more bits its fingerprints have than the root's.
 */
#define ROOT_BITS 27
#define MAX_EXTRA 31

typedef struct Table
{
	uint8_t *data;
	uint32_t buckets;   /* an even number */
	unsigned width;     /* of a fingerprint, in bits */
	unsigned extra;     /* bits of a fingerprint that the root's lacks */
	unsigned doublings; /* the same for a bucket's number */
	uint64_t mask;
	uint64_t ones; /* the lowest bit of each slot, if narrow */
} Table;

/* A fingerprint in one of its two buckets. */
typedef struct Entry
{
	uint64_t print;
	uint32_t bucket;
} Entry;

BF_INLINE uint32_t
root_buckets(const BfLayer *layer)
{
	return layer->layout % (1U << ROOT_BITS);
}

BF_INLINE Table
table_of(const BfLayer *layer)
{
	unsigned width = layer->hashes;
	unsigned extra = layer->layout >> ROOT_BITS;
	unsigned doublings = 0;
	uint64_t two = 1 + (UINT64_C(1) << width);

	if (extra > 0)
		doublings = (unsigned) (__builtin_ctzll(layer->bits - PADDING_BITS) -
								__builtin_ctzll((uint64_t) root_buckets(layer) * SLOTS *
												width)) %
					32;
	return (Table){.data = layer->data,
				   .buckets = root_buckets(layer) << doublings,
				   .width = width,
				   .extra = extra,
				   .doublings = doublings,
				   .mask = two - 2,
				   .ones = two + (two << (2 * width % 64))};
}

/* How many fingerprints there are.  The root's part of one is never 0. */
BF_INLINE uint64_t
print_count(unsigned width, unsigned extra)
{
	return (UINT64_C(1) << width) - (UINT64_C(1) << extra);
}

/* The multiplication frees the fingerprint from the bucket, however wide it is. */
BF_INLINE Entry
entry_of(const Table *table, uint64_t hash)
{
	return (Entry){
		.print = bf_scale(hash * BF_GOLDEN, print_count(table->width, table->extra)) +
				 (UINT64_C(1) << table->extra),
		.bucket = (uint32_t) (((hash >> 32) * table->buckets) >> 32)};
}

/*
 * In the root, a fingerprint's two buckets sum to an odd number, modulo an even one.
 * So they differ, and each leads to the other.
 */
BF_INLINE uint32_t
other_in_root(uint64_t spread, uint32_t bucket, uint32_t buckets)
{
	uint32_t sum = (uint32_t) (((spread >> 32) * buckets) >> 32) | 1;

	return sum - bucket + (buckets & -(uint32_t) (sum < bucket));
}

/*
 * The bits that a bucket's number has beyond the root's are flipped by the top bits of
 * one word.  Every table uses the same word, so a larger table agrees with a smaller
 * one.
 */
BF_INLINE uint32_t
other_bucket(const Table *table, Entry entry)
{
	unsigned further = table->doublings;
	uint64_t spread = (entry.print >> table->extra) * BF_GOLDEN;
	uint32_t flips;

	spread = (spread ^ spread >> 32) * BF_GOLDEN;
	if (further == 0)
		return other_in_root(spread, entry.bucket, table->buckets);
	flips = (uint32_t) spread >> (32 - further);
	return other_in_root(spread, entry.bucket >> further, table->buckets >> further)
			   << further |
		   (entry.bucket ^ flips) % (1U << further);
}

BF_INLINE uint64_t
slot_bit(const Table *table, uint32_t bucket, unsigned slot)
{
	BF_ASSERT(bucket < table->buckets && slot < SLOTS);
	return ((uint64_t) bucket * SLOTS + slot) * table->width;
}

BF_INLINE void
prefetch_bucket(const Table *table, uint32_t bucket)
{
	__builtin_prefetch(table->data + slot_bit(table, bucket, 0) / 8);
	__builtin_prefetch(table->data + slot_bit(table, bucket, SLOTS - 1) / 8 + 4);
}

BF_INLINE uint64_t
bits_from(const uint8_t *data, uint64_t bit)
{
	return bf_load(data + bit / 8, 8) >> (bit % 8);
}

BF_INLINE void
flip_bits(uint8_t *data, uint64_t bit, uint64_t flips)
{
	bf_store(data + bit / 8, 8, bf_load(data + bit / 8, 8) ^ flips << (bit % 8));
}

BF_INLINE uint64_t
get_slot(const Table *table, uint32_t bucket, unsigned slot)
{
	return bits_from(table->data, slot_bit(table, bucket, slot)) & table->mask;
}

BF_INLINE void
set_slot(const Table *table, uint32_t bucket, unsigned slot, uint64_t print)
{
	flip_bits(table->data, slot_bit(table, bucket, slot),
			  get_slot(table, bucket, slot) ^ print);
}

BF_INLINE bool
is_full(const Table *table, uint32_t bucket)
{
	return get_slot(table, bucket, SLOTS - 1) != 0;
}

BF_INLINE uint64_t
narrow_bucket(const Table *table, uint32_t bucket)
{
	return bits_from(table->data, slot_bit(table, bucket, 0)) &
		   table->ones * table->mask;
}

/* The copies of a fingerprint in the bucket that starts at this bit of the data. */
BF_INLINE unsigned
copies_at(const Table *table, const uint8_t *data, uint64_t bit, uint64_t print)
{
	unsigned copies = 0;

	if (table->width <= NARROW)
	{
		/*
		 * Adding `lower` sets the top bit of each slot that differs in a lower bit.
		 * The multiplication then sums the matching slots into the last one.
		 */
		uint64_t tops = table->ones << (table->width - 1);
		uint64_t lower = tops - table->ones;
		uint64_t difference = bits_from(data, bit) ^ print * table->ones;
		uint64_t same = ~(((difference & lower) + lower) | difference) & tops;
		uint64_t sums = (same >> (table->width - 1)) * table->ones;

		return (unsigned) (sums >> ((SLOTS - 1) * table->width) & table->mask);
	}
	for (unsigned slot = 0; slot < SLOTS; slot++)
		copies += (bits_from(data, bit + slot * table->width) & table->mask) == print;
	return copies;
}

/* The same for a bucket of the table.  The fingerprint 0 counts free slots. */
BF_INLINE unsigned
copies_in(const Table *table, uint32_t bucket, uint64_t print)
{
	return copies_at(table, table->data, slot_bit(table, bucket, 0), print);
}

/*
 * Not 0 if the bucket has the fingerprint.  A matching slot becomes 0 by the XOR, and
 * subtracting 1 from every slot then sets its top bit.
 */
BF_INLINE uint64_t
bucket_has(const Table *table, uint32_t bucket, uint64_t print)
{
	uint64_t difference;

	if (table->width > NARROW)
		return copies_in(table, bucket, print);
	difference =
		bits_from(table->data, slot_bit(table, bucket, 0)) ^ print * table->ones;
	return (difference - table->ones) & ~difference & table->ones << (table->width - 1);
}

/* Puts a fingerprint first in a bucket that is not full. */
BF_INLINE void
push(const Table *table, uint32_t bucket, uint64_t print)
{
	BF_ASSERT(!is_full(table, bucket));
	for (unsigned slot = SLOTS - 1; slot > 0; slot--)
		set_slot(table, bucket, slot, get_slot(table, bucket, slot - 1));
	set_slot(table, bucket, 0, print);
}

/* Takes one copy of a fingerprint out of a bucket, if it has one. */
BF_INLINE bool
pull(const Table *table, uint32_t bucket, uint64_t print)
{
	bool found = false;

	for (unsigned slot = 0; slot < SLOTS; slot++)
	{
		found |= get_slot(table, bucket, slot) == print;
		if (found)
			set_slot(table, bucket, slot,
					 slot + 1 < SLOTS ? get_slot(table, bucket, slot + 1) : 0);
	}
	return found;
}

/* Puts a fingerprint in the emptier of two buckets, unless both are full. */
BF_INLINE bool
push_to_emptier(const Table *table, uint32_t first, uint32_t second, uint64_t print)
{
	uint32_t bucket;

	if (table->width <= NARROW)
	{
		/* As a number, a bucket with more in it is the greater. */
		uint64_t in_first = narrow_bucket(table, first);
		uint64_t in_second = narrow_bucket(table, second);
		uint64_t held = BF_MIN(in_first, in_second);
		bool fits = held >> ((SLOTS - 1) * table->width) == 0;

		bucket = first ^ ((first ^ second) & -(uint32_t) (in_second < in_first));
		flip_bits(table->data, slot_bit(table, bucket, 0),
				  (held ^ (held << table->width | print)) & -(uint64_t) fits);
		return fits;
	}
	bucket = copies_in(table, second, 0) > copies_in(table, first, 0) ? second : first;
	if (is_full(table, bucket))
		bucket ^= first ^ second;
	if (is_full(table, bucket))
		return false;
	push(table, bucket, print);
	return true;
}

#endif
