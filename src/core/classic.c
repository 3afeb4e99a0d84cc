/*
 * classic.c
 *		The textbook Bloom filter: each of a key's bits can lie anywhere.
 */
#include "core/bitwise.h"
#include "core/hash.h"
#include "core/kernel.h"
#include "core/sizing.h"

#include <math.h>

/* Keys between the prefetch of a byte and its use. */
#define AHEAD 32

/*
 * Steps a key's hash to its next position.  Double hashing would be cheaper
 * still, but repeats positions often enough to miss the rate in a small array.
 */
BF_INLINE uint64_t
next_position(uint64_t *state, uint64_t bits)
{
	*state = *state * UINT64_C(0xd1342543de82ef95) + 1;
	return bf_scale(*state, bits);
}

/* The error rate at capacity, with headroom for an unlucky set of keys. */
static double
unlucky_rate(const BfLayer *layer)
{
	uint64_t throws = bf_planned_keys(layer) * layer->hashes;
	double bits = (double) layer->bits;
	double fill = bf_chance_of_any(1 / bits, throws);
	double empty = 1 - fill;
	double variance = empty * (fill - empty * (double) throws / bits) / bits;

	return bf_power(fmin(1, fill + BF_HEADROOM * sqrt(fmax(variance, 0))),
					layer->hashes);
}

static void
classic_plan(BfLayer *layer)
{
	int exponent;

	/* The best number of hashes is -log2 of the rate, rounded. */
	frexp(layer->limit * sqrt(0.5), &exponent);
	layer->hashes = (uint8_t) BF_MAX(1, -exponent);
	bf_fit_bits(layer, 64, unlucky_rate);
}

static bool
classic_valid_shape(const BfLayer *layer)
{
	return layer->hashes >= 1 && layer->hashes <= BF_MAX_POSITIONS &&
		   layer->blocks == 0 && layer->seed == 0;
}

/* One position of every key in a batch, with the first few prefetched. */
static void
next_positions(const BfLayer *layer, uint64_t *states, size_t count,
			   uint64_t *positions)
{
	for (size_t i = 0; i < count; i++)
		positions[i] = next_position(&states[i], layer->bits);
	memset(positions + count, 0, AHEAD * sizeof(uint64_t));
	for (size_t i = 0; i < BF_MIN(count, AHEAD); i++)
		__builtin_prefetch(layer->data + positions[i] / 8);
}

static void
classic_add(const BfLayer *layer, const uint64_t *hashes, size_t count)
{
	uint8_t *data = layer->data;
	uint64_t states[BF_BATCH];
	uint64_t positions[BF_BATCH + AHEAD];

	memcpy(states, hashes, count * sizeof(uint64_t));
	for (int round = 0; round < layer->hashes; round++)
	{
		next_positions(layer, states, count, positions);
		for (size_t i = 0; i < count; i++)
		{
			__builtin_prefetch(data + positions[i + AHEAD] / 8);
			data[positions[i] / 8] |= (uint8_t) (1 << (positions[i] % 8));
		}
	}
}

/* Each round drops the keys that it finds absent: about half of those left. */
static void
classic_probe(const BfLayer *layer, const uint64_t *hashes, size_t count,
			  uint8_t *found)
{
	uint64_t states[BF_BATCH];
	uint64_t positions[BF_BATCH + AHEAD];
	uint16_t places[BF_BATCH];

	memset(found, 0, count);
	memcpy(states, hashes, count * sizeof(uint64_t));
	for (size_t i = 0; i < count; i++)
		places[i] = (uint16_t) i;
	/* NOLINTBEGIN(clang-analyzer-core.uninitialized.*): count only shrinks */
	for (int round = 0; round < layer->hashes; round++)
	{
		size_t left = 0;

		next_positions(layer, states, count, positions);
		for (size_t i = 0; i < count; i++)
		{
			__builtin_prefetch(layer->data + positions[i + AHEAD] / 8);
			states[left] = states[i];
			places[left] = places[i];
			left += bf_bit_is_set(layer->data, positions[i]);
		}
		count = left;
	}
	for (size_t i = 0; i < count; i++)
		found[places[i]] = 1;
	/* NOLINTEND(clang-analyzer-core.uninitialized.*) */
}

/* No early exit, so that the cache misses overlap. */
static bool
classic_probe_one(const BfLayer *layer, uint64_t hash)
{
	bool found = true;

	for (int round = 0; round < layer->hashes; round++)
		found &= bf_bit_is_set(layer->data, next_position(&hash, layer->bits));
	return found;
}

static bool
classic_probe_stored(const BfLayer *layer, uint64_t hash, BfFetch fetch, void *source)
{
	for (int round = 0; round < layer->hashes; round++)
	{
		uint64_t bit = next_position(&hash, layer->bits);

		if (!bf_bit_is_set(fetch(source, layer->offset + (size_t) (bit / 8), 1),
						   bit % 8))
			return false;
	}
	return true;
}

static int
classic_positions(const BfLayer *layer, uint64_t hash, uint64_t *positions)
{
	for (int round = 0; round < layer->hashes; round++)
		positions[round] = next_position(&hash, layer->bits);
	return layer->hashes;
}

static void
classic_tally(const BfLayer *layer, const uint8_t *piece, size_t length, BfTally *tally)
{
	tally->bits_set += bf_kernel->count_bits(piece, length);
}

static BfStats
classic_stats(const BfLayer *layer, const BfTally *tally)
{
	double fill = (double) tally->bits_set / (double) layer->bits;

	return (BfStats){.bits_set = tally->bits_set,
					 .error_rate = bf_power(fill, layer->hashes),
					 .keys = bf_keys_from_bits(layer, tally->bits_set)};
}

static void
classic_fold(const BfLayer *into, const BfLayer *from, size_t start, size_t length)
{
	uint64_t factor = from->bits / into->bits;

	for (size_t at = start; at < start + length; at++)
		for (unsigned byte = from->data[at]; byte != 0; byte &= byte - 1)
		{
			uint64_t bit =
				((uint64_t) at * 8 + (unsigned) __builtin_ctz(byte)) / factor;

			into->data[bit / 8] |= (uint8_t) (1 << (bit % 8));
		}
}

const BfKind bf_classic_kind = {
	.code = 2,
	.name = "classic",
	.plan = classic_plan,
	.valid_shape = classic_valid_shape,
	.add = classic_add,
	.probe = classic_probe,
	.probe_one = classic_probe_one,
	.probe_stored = classic_probe_stored,
	.positions = classic_positions,
	.tally = classic_tally,
	.stats = classic_stats,
	.unite = bf_bitwise_or,
	.intersect = bf_bitwise_and,
	.fold = classic_fold,
};
