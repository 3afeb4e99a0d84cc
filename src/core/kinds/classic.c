/*
 * classic.c
 *		The textbook Bloom filter: each of a key's bits can lie anywhere.
 */
#include "core/hash.h"
#include "core/kernels/kernel.h"
#include "core/kinds/bit_array.h"
#include "core/kinds/bitwise.h"
#include "core/kinds/sizing.h"

#include <math.h>

/*
 * Steps a key's hash to its next position.  Double hashing would be cheaper
 * still, but repeats positions often enough to miss the rate in a small array.
 */
BF_INLINE uint64_t
next_bit(const BfLayer *layer, uint64_t *state, int round)
{
	*state = *state * UINT64_C(0xd1342543de82ef95) + 1;
	return bf_scale(*state, layer->bits);
}

double
bf_unlucky_fill(const BfLayer *layer)
{
	uint64_t throws = bf_planned_keys(layer) * layer->hashes;
	double bits = (double) layer->bits;
	double fill = bf_chance_of_any(1 / bits, throws);
	double empty = 1 - fill;
	double variance = empty * (fill - empty * (double) throws / bits) / bits;

	return fmin(1, fill + BF_HEADROOM * sqrt(fmax(variance, 0)));
}

static double
unlucky_rate(const BfLayer *layer, const void *context)
{
	return bf_power(bf_unlucky_fill(layer), layer->hashes);
}

/* The best number of hashes is -log2 of the rate, rounded. */
uint8_t
bf_best_hashes(const BfLayer *layer)
{
	int exponent;

	frexp(layer->limit * sqrt(0.5), &exponent);
	return (uint8_t) BF_MAX(1, -exponent);
}

static void
classic_plan(BfLayer *layer)
{
	layer->hashes = bf_best_hashes(layer);
	bf_fit_bits(layer, 64, unlucky_rate, NULL);
}

static bool
classic_valid_shape(const BfLayer *layer)
{
	return layer->hashes >= 1 && layer->hashes <= BF_MAX_POSITIONS &&
		   layer->blocks == 0 && layer->layout == 0;
}

static void
classic_add(const BfLayer *layer, BfHashes hashes)
{
	bf_set_bits(layer, hashes, BF_ONE_WORD, next_bit);
}

static void
classic_probe(const BfLayer *layer, BfHashes hashes, uint8_t *found)
{
	bf_test_bits(layer, hashes, BF_ONE_WORD, found, next_bit);
}

/* No early exit, so that the cache misses overlap. */
static bool
classic_probe_one(const BfLayer *layer, BfHash hash)
{
	bool found = true;

	for (int round = 0; round < layer->hashes; round++)
		found &= bf_bit_is_set(layer->data, next_bit(layer, &hash.first, round));
	return found;
}

static bool
classic_probe_stored(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	return bf_test_stored_bits(layer, hash, fetch, source, next_bit);
}

static int
classic_positions(const BfLayer *layer, BfHash hash, uint64_t *positions)
{
	return bf_list_bits(layer, hash, positions, next_bit);
}

void
bf_tally_bits(const BfLayer *layer, const uint8_t *piece, size_t length, BfTally *tally)
{
	tally->bits_set += bf_kernel->count_bits(piece, length);
}

BfStats
bf_bit_stats(const BfLayer *layer, const BfTally *tally)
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

	BF_ASSERT(from->bits % into->bits == 0);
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
	.width = BF_ONE_WORD,
	.plan = classic_plan,
	.valid_shape = classic_valid_shape,
	.add = classic_add,
	.probe = classic_probe,
	.probe_one = classic_probe_one,
	.probe_stored = classic_probe_stored,
	.positions = classic_positions,
	.tally = bf_tally_bits,
	.stats = bf_bit_stats,
	.unite = bf_bitwise_or,
	.intersect = bf_bitwise_and,
	.fold = classic_fold,
};
