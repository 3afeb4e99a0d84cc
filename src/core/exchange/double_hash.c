/*
 * double_hash.c
 *		The textbook bit array as Guava, Spark and RedisBloom address it.
 */
#include "core/exchange/double_hash.h"

#include "core/kinds/sizing.h"

#include <math.h>

/*
 * About half of a full layer's bits are set, so each bit that is tested rules out half
 * of the absent keys.  After this many, only one in eight needs its other bits read.
 */
#define FIRST_BITS 3

BF_INLINE uint64_t
flip_if_negative(int64_t sum)
{
	return (uint64_t) (sum < 0 ? ~sum : sum);
}

BF_INLINE uint64_t
walk(const BfLayer *layer, BfHash hash, int round, BfWalk how)
{
	int64_t start = (int32_t) hash.first;
	int64_t step = (int32_t) (hash.first >> 32);
	uint64_t sum = hash.first + (uint64_t) round * hash.second;

	switch (how)
	{
		case BF_WALK_31:
			return (uint32_t) flip_if_negative((int32_t) (start + (round + 1) * step)) %
				   (uint32_t) layer->bits;
		case BF_WALK_SPARK:
			return flip_if_negative(start * INT32_MAX + (round + 1) * step) %
				   layer->bits;
		case BF_WALK_63:
			return (sum & INT64_MAX) % layer->bits;
		default:
			return (sum & UINT64_MAX >> (-(layer->layout >> 8) & 63)) % layer->bits;
	}
}

BF_INLINE uint64_t
bit_of(const BfLayer *layer, BfHash hash, int round)
{
	return walk(layer, hash, round, layer->layout & UINT8_MAX);
}

BF_INLINE uint64_t
next_bit(const BfLayer *layer, uint64_t *state, int round)
{
	return bit_of(layer, (BfHash){state[0], state[1]}, round);
}

/*
 * The error rate when this share of the bits is set.  It is above the textbook rate,
 * most of all in a small array: a key's step can be 0 modulo the size, or equal another
 * key's, and the key then has few bits of its own.
 */
static double
rate_at(const BfLayer *layer, double fill)
{
	double repeats = layer->hashes > 1 ? 3 * fill / (double) layer->bits : 0;

	return fmin(1, bf_power(fill, layer->hashes) + repeats);
}

static double
unlucky_rate(const BfLayer *layer, const void *context)
{
	return rate_at(layer, bf_unlucky_fill(layer));
}

void
bf_double_hash_plan(BfLayer *layer)
{
	layer->hashes = bf_best_hashes(layer);
	bf_fit_bits(layer, 64, unlucky_rate, NULL);
}

BfStats
bf_double_hash_stats(const BfLayer *layer, const BfTally *tally)
{
	BfStats stats = bf_bit_stats(layer, tally);

	stats.error_rate = rate_at(layer, (double) tally->bits_set / (double) layer->bits);
	return stats;
}

const char *
bf_double_hash_shape(BfFilter *filter, BfWalk walk, int32_t hashes, int32_t words)
{
	if (hashes < 1 || hashes > BF_MAX_POSITIONS)
		return "The number of hashes must be from 1 to 64.";
	if (words < 1)
		return "The number of words must be at least 1.";
	filter->layers[filter->layer_count++] = (BfLayer){
		.bits = (uint64_t) words * 64, .hashes = (uint8_t) hashes, .layout = walk};
	return NULL;
}

bool
bf_double_hash_valid(const BfLayer *layer, unsigned unit)
{
	return layer->bits % unit == 0 && layer->hashes >= 1 &&
		   layer->hashes <= BF_MAX_POSITIONS && layer->blocks == 0;
}

bool
bf_double_hash_add_one(const BfLayer *layer, BfHash hash)
{
	uint64_t bits[BF_MAX_POSITIONS];
	int count = bf_list_bits(layer, hash, bits, next_bit);
	uint8_t *data = layer->data;
	bool all_set = true;

	for (int i = 0; i < count; i++)
	{
		all_set &= bf_bit_is_set(data, bits[i]);
		data[bits[i] / 8] |= (uint8_t) (1 << (bits[i] % 8));
	}
	return !all_set;
}

void
bf_double_hash_add(const BfLayer *layer, BfHashes hashes)
{
	bf_set_bits(layer, hashes, BF_TWO_WORDS, next_bit);
}

void
bf_double_hash_probe(const BfLayer *layer, BfHashes hashes, uint8_t *found)
{
	bf_test_bits(layer, hashes, BF_TWO_WORDS, found, next_bit);
}

/* The first bits are read with no branch, so that their cache misses overlap. */
BF_INLINE bool
test_key(const BfLayer *layer, BfHash hash, BfWalk how)
{
	bool found = true;

	for (int round = 0; round < layer->hashes; round++)
	{
		if (round == FIRST_BITS && !found)
			break;
		found &= bf_bit_is_set(layer->data, walk(layer, hash, round, how));
	}
	return found;
}

bool
bf_double_hash_probe_one(const BfLayer *layer, BfHash hash)
{
	switch (layer->layout & UINT8_MAX)
	{
		case BF_WALK_31:
			return test_key(layer, hash, BF_WALK_31);
		case BF_WALK_63:
			return test_key(layer, hash, BF_WALK_63);
		case BF_WALK_SPARK:
			return test_key(layer, hash, BF_WALK_SPARK);
		default:
			return test_key(layer, hash, BF_WALK_64);
	}
}

/*
 * Prefetches the first bits of every key, and the other bits only for keys whose first
 * bits are all set.
 */
void
bf_double_hash_prefetch(const BfLayer *layer, BfHashes hashes)
{
	int first = BF_MIN(layer->hashes, FIRST_BITS);
	uint32_t bits[FIRST_BITS][BF_BATCH];
	uint16_t passed[BF_BATCH];
	size_t left = 0;

	BF_ASSERT(hashes.count <= BF_BATCH && layer->bits <= UINT32_MAX);
	for (size_t i = 0; i < hashes.count; i++)
		for (int round = 0; round < first; round++)
		{
			bits[round][i] = (uint32_t) bit_of(layer, bf_get_hash(hashes, i), round);
			__builtin_prefetch(layer->data + bits[round][i] / 8);
		}
	for (size_t i = 0; i < hashes.count; i++)
	{
		bool found = true;

		for (int round = 0; round < first; round++)
			found &= bf_bit_is_set(layer->data, bits[round][i]);
		passed[left] = (uint16_t) i;
		left += found;
	}
	for (size_t i = 0; i < left; i++)
		for (int round = first; round < layer->hashes; round++)
			__builtin_prefetch(
				layer->data + bit_of(layer, bf_get_hash(hashes, passed[i]), round) / 8);
}

bool
bf_double_hash_probe_stored(const BfLayer *layer, BfHash hash, BfFetch fetch,
							void *source)
{
	return bf_test_stored_bits(layer, hash, fetch, source, next_bit);
}

int
bf_double_hash_positions(const BfLayer *layer, BfHash hash, uint64_t *positions)
{
	return bf_list_bits(layer, hash, positions, next_bit);
}
