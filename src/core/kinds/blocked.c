/*
 * blocked.c
 *		The default kind: a key's bits lie in one cache line, or in a few.
 */
#include "core/kernels/block.h"
#include "core/kernels/kernel.h"
#include "core/kinds/bitwise.h"
#include "core/kinds/sizing.h"

static bool
blocked_valid_shape(const BfLayer *layer)
{
	return layer->bits % BF_BLOCK_BITS == 0 && layer->layout == 0 &&
		   (layer->hashes == 2 || layer->hashes == 4 || layer->hashes == 8) &&
		   layer->blocks >= 1 && layer->blocks <= BF_MAX_BLOCKS_PER_KEY;
}

void
bf_add_to_blocks(const BfLayer *layer, const uint64_t *hashes, size_t count,
				 void (*add)(const BfLayer *, const uint64_t *, size_t))
{
	uint64_t remixed[BF_BATCH];

	BF_ASSERT(count <= BF_BATCH);
	add(layer, hashes, count);
	for (int round = 1; round < layer->blocks; round++)
	{
		bf_kernel->mix(hashes, count, remixed);
		hashes = remixed;
		add(layer, hashes, count);
	}
}

static void
blocked_add(const BfLayer *layer, BfHashes hashes)
{
	bf_add_to_blocks(layer, bf_words(hashes, BF_ONE_WORD), hashes.count,
					 bf_kernel->set_blocks);
}

/* Only keys that matched every block so far cost another cache miss. */
void
bf_probe_blocks(const BfLayer *layer, const uint64_t *hashes, size_t count,
				uint8_t *found,
				void (*test)(const BfLayer *, const uint64_t *, size_t, uint8_t *))
{
	uint64_t remixed[BF_BATCH];
	uint16_t places[BF_BATCH];
	uint8_t matched[BF_BATCH];

	BF_ASSERT(count <= BF_BATCH);
	test(layer, hashes, count, found);
	for (int round = 1; round < layer->blocks; round++)
	{
		size_t left = 0;

		for (size_t i = 0; i < count; i++)
		{
			uint16_t place = round == 1 ? (uint16_t) i : places[i];

			remixed[left] = hashes[i];
			places[left] = place;
			left += found[place];
		}
		hashes = remixed;
		count = left;
		bf_kernel->mix(remixed, count, remixed);
		test(layer, remixed, count, matched);
		for (size_t i = 0; i < count; i++)
			/* NOLINTNEXTLINE(clang-analyzer-core.*): count only shrinks */
			found[places[i]] = matched[i];
	}
}

static void
blocked_probe(const BfLayer *layer, BfHashes hashes, uint8_t *found)
{
	bf_probe_blocks(layer, bf_words(hashes, BF_ONE_WORD), hashes.count, found,
					bf_kernel->test_blocks);
}

BF_INLINE bool
probe_blocks(const BfLayer *layer, uint64_t hash, BfFetch fetch, void *source)
{
	for (int round = 1;; round++)
	{
		size_t at = (size_t) bf_block_of(hash, bf_block_count(layer)) * BF_BLOCK_BYTES;
		bool found = bf_kernel->test_block(
			bf_layer_range(layer, at, BF_BLOCK_BYTES, fetch, source), hash,
			layer->hashes);

		/*
		 * Returning the last block's answer needs no branch, so the processor can go on
		 * while that block is still being read from memory.
		 */
		if (round == layer->blocks)
			return found;
		if (!found)
			return false;
		hash = bf_mix(hash);
	}
}

static bool
blocked_probe_one(const BfLayer *layer, BfHash hash)
{
	return probe_blocks(layer, hash.first, NULL, NULL);
}

static bool
blocked_probe_stored(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	return probe_blocks(layer, hash.first, fetch, source);
}

static int
blocked_positions(const BfLayer *layer, BfHash hash, uint64_t *positions)
{
	int count = 0;

	for (int round = 0; round < layer->blocks; round++, hash.first = bf_mix(hash.first))
	{
		uint64_t first =
			(uint64_t) bf_block_of(hash.first, bf_block_count(layer)) * BF_BLOCK_BITS;

		for (unsigned lane = 0; lane < layer->hashes; lane++)
			positions[count++] =
				first + bf_bit_in_block(hash.first, layer->hashes, lane);
	}
	return count;
}

static void
blocked_tally(const BfLayer *layer, const uint8_t *piece, size_t length, BfTally *tally)
{
	BF_ASSERT(length % BF_BLOCK_BYTES == 0 && length <= BF_PIECE);
	bf_kernel->tally_blocks(piece, length, layer->hashes, tally);
}

/* The rate is exact: the share of all hashes that the cells match. */
BfStats
bf_block_stats(const BfLayer *layer, const BfTally *tally, unsigned cells)
{
	double patterns = bf_power((double) cells / layer->hashes, layer->hashes);
	double one_block = tally->weight / patterns / bf_block_count(layer);
	BfLayer in_cells = *layer;

	in_cells.bits = (uint64_t) bf_block_count(layer) * cells;
	return (BfStats){.bits_set = tally->bits_set,
					 .error_rate = bf_power(one_block, layer->blocks),
					 .keys = bf_keys_from_bits(&in_cells, tally->bits_set)};
}

static BfStats
blocked_stats(const BfLayer *layer, const BfTally *tally)
{
	return bf_block_stats(layer, tally, BF_BLOCK_BITS);
}

static void
blocked_fold(const BfLayer *into, const BfLayer *from, size_t start, size_t length)
{
	bf_fold_blocks(into, from, start, length, bf_bitwise_or);
}

const BfKind bf_blocked_kind = {
	.code = 1,
	.name = "blocked",
	.width = BF_ONE_WORD,
	.plan = bf_blocked_plan,
	.valid_shape = blocked_valid_shape,
	.add = blocked_add,
	.probe = blocked_probe,
	.probe_one = blocked_probe_one,
	.probe_stored = blocked_probe_stored,
	.positions = blocked_positions,
	.tally = blocked_tally,
	.stats = blocked_stats,
	.unite = bf_bitwise_or,
	.intersect = bf_bitwise_and,
	.fold = blocked_fold,
};
