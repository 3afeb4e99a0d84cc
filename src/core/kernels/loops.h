/*
 * loops.h
 *		The loops that every kernel shares, compiled once for each.
 *
 * The including file defines KERNEL (the variable), KERNEL_NAME, KERNEL_TARGET
 * (function attributes), and available(), set_in_block() and test_in_block().
 */
#include "core/kernels/block.h"
#include "core/kernels/kernel.h"

/* Keys between the prefetch of a block and its use. */
#define AHEAD 192

/* Hashes in a cache line. */
#define GROUP 8

/* A layer up to this size is taken to be in cache, where prefetching only costs. */
#define CACHED_BITS (UINT64_C(8) * 256 * 1024)

/* Makes the number of lanes a constant in the statement, as LANES. */
#define WITH_LANES(lanes, statement)                                                   \
	do                                                                                 \
	{                                                                                  \
		if ((lanes) == 8)                                                              \
		{                                                                              \
			const unsigned LANES = 8;                                                  \
			statement;                                                                 \
		}                                                                              \
		else if ((lanes) == 4)                                                         \
		{                                                                              \
			const unsigned LANES = 4;                                                  \
			statement;                                                                 \
		}                                                                              \
		else                                                                           \
		{                                                                              \
			const unsigned LANES = 2;                                                  \
			statement;                                                                 \
		}                                                                              \
	} while (0)

/* A long array comes a batch at a time, so the next batch is fetched meanwhile. */
KERNEL_TARGET static void
mix(const uint64_t *values, size_t count, uint64_t *hashes)
{
	size_t i = 0;

	for (; i + GROUP <= count; i += GROUP)
	{
		uint64_t group[GROUP];

		__builtin_prefetch(
			(void *) ((uintptr_t) &values[i] + BF_BATCH * sizeof(*values)));
#pragma GCC unroll 1
		for (size_t j = 0; j < GROUP; j++)
			group[j] = bf_mix(values[i + j]);
		memcpy(&hashes[i], group, sizeof(group));
	}
	for (; i < count; i++)
		hashes[i] = bf_mix(values[i]);
}

/* A block of a value that is read in place can straddle two cache lines. */
BF_INLINE void
prefetch_block(const uint8_t *block, bool straddles)
{
	__builtin_prefetch(block);
	if (straddles)
		__builtin_prefetch(block + BF_BLOCK_BYTES - 1);
}

KERNEL_TARGET BF_INLINE void
visit_block(uint8_t *block, const uint64_t *hashes, size_t i, unsigned lanes, bool set,
			uint8_t *found)
{
	if (set)
		set_in_block(block, &hashes[i], lanes);
	else
		found[i] = test_in_block(block, &hashes[i], lanes);
}

/* Finds every block first, in a loop that vectorises, then sets or tests each. */
KERNEL_TARGET BF_INLINE void
visit_blocks(const BfLayer *layer, const uint64_t *hashes, size_t count, unsigned lanes,
			 bool set, uint8_t *found)
{
	uint8_t *data = layer->data;
	uint32_t blocks = bf_block_count(layer);
	size_t offsets[BF_BATCH];
	size_t i = 0;

	for (size_t j = 0; j < count; j++)
		offsets[j] = (size_t) bf_block_of(hashes[j], blocks) * BF_BLOCK_BYTES;

	if (layer->bits > CACHED_BITS)
	{
		bool straddles = (uintptr_t) data % BF_BLOCK_BYTES != 0;

		for (size_t j = 0; j < BF_MIN(count, AHEAD); j++)
			prefetch_block(data + offsets[j], straddles);
		for (; i + AHEAD + GROUP <= count; i += GROUP)
		{
			for (size_t j = i; j < i + GROUP; j++)
				prefetch_block(data + offsets[j + AHEAD], straddles);
			for (size_t j = i; j < i + GROUP; j++)
				visit_block(data + offsets[j], hashes, j, lanes, set, found);
		}
		for (size_t j = i + AHEAD; j < count; j++)
			prefetch_block(data + offsets[j], straddles);
	}
#pragma GCC unroll 4
	for (; i < count; i++)
		visit_block(data + offsets[i], hashes, i, lanes, set, found);
}

KERNEL_TARGET static void
set_blocks(const BfLayer *layer, const uint64_t *hashes, size_t count)
{
	WITH_LANES(layer->hashes, visit_blocks(layer, hashes, count, LANES, true, NULL));
}

KERNEL_TARGET static void
test_blocks(const BfLayer *layer, const uint64_t *hashes, size_t count, uint8_t *found)
{
	WITH_LANES(layer->hashes, visit_blocks(layer, hashes, count, LANES, false, found));
}

KERNEL_TARGET static bool
test_block(const uint8_t *block, uint64_t hash, unsigned lanes)
{
	bool found;

	WITH_LANES(lanes, found = test_in_block(block, &hash, LANES));
	return found;
}

KERNEL_TARGET BF_INLINE uint64_t
count_word_bits(const uint8_t *words, size_t count)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < count; i++)
		bits += (uint64_t) __builtin_popcountll(bf_load(words + 8 * i, 8));
	return bits;
}

KERNEL_TARGET BF_INLINE void
tally_lanes(const uint8_t *piece, size_t length, unsigned lanes, BfTally *tally)
{
	size_t lane_words = BF_BLOCK_WORDS / lanes;
	uint64_t bits_set = 0;
	uint64_t weight = 0; /* at most 2^48 a block, so a piece cannot overflow it */

	for (size_t at = 0; at < length; at += BF_BLOCK_BYTES)
	{
		uint64_t product = 1;

		for (size_t lane = 0; lane < lanes; lane++)
		{
			uint64_t bits =
				count_word_bits(piece + at + lane * lane_words * 8, lane_words);

			bits_set += bits;
			product *= bits;
		}
		weight += product;
	}
	tally->bits_set += bits_set;
	tally->weight += (double) weight;
}

KERNEL_TARGET static void
tally_blocks(const uint8_t *piece, size_t length, unsigned lanes, BfTally *tally)
{
	WITH_LANES(lanes, tally_lanes(piece, length, LANES, tally));
}

KERNEL_TARGET static uint64_t
count_bits(const uint8_t *piece, size_t length)
{
	uint64_t tail = bf_load(piece + length / 8 * 8, length % 8);

	return count_word_bits(piece, length / 8) + (uint64_t) __builtin_popcountll(tail);
}

KERNEL_TARGET static uint32_t
scan_words(const uint32_t *words, size_t count, uint32_t wanted, bool *seen)
{
	uint32_t sum = 0;
	uint32_t matches = 0;

	for (uint32_t i = 0; i < (uint32_t) count; i++)
	{
		sum += bf_weighted_word(words[i], i);
		matches += words[i] == wanted;
	}
	*seen |= matches > 0;
	return sum;
}

const BfKernel KERNEL = {
	.name = KERNEL_NAME,
	.available = available,
	.mix = mix,
	.set_blocks = set_blocks,
	.test_blocks = test_blocks,
	.test_block = test_block,
	.tally_blocks = tally_blocks,
	.count_bits = count_bits,
	.scan_words = scan_words,
};
