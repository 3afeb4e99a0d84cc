/*
 * counting.c
 *		A multiset: a Bloom filter with a 4-bit counter in place of each bit.
 *
 * A cache line is a block of 128 counters in four lanes.  A key counts once in
 * each lane of a few blocks, each of which rules out about nine keys in ten.
 *
 * A counter that reaches 15 has lost count, so it stays there for good.
 */
#include "core/kernels/block.h"
#include "core/kernels/kernel.h"
#include "core/kinds/sizing.h"

#define COUNTER_BITS 4
#define SATURATED 15
#define LANES 4
#define BLOCK_COUNTERS (BF_BLOCK_BITS / COUNTER_BITS)
#define LANE_COUNTERS (BLOCK_COUNTERS / LANES)
#define MAX_BLOCKS_PER_KEY (BF_MAX_POSITIONS / LANES)

/*
 * A key gets one more block, and so one more cache miss, if each of its blocks would
 * otherwise need an error rate below this.
 */
#define LEAST_BLOCK_RATE 0.045

/* Keys between the prefetch of a block and its use. */
#define AHEAD 32

#define LOW_BITS UINT64_C(0x1111111111111111)

static void
counting_plan(BfLayer *layer)
{
	layer->hashes = LANES;
	layer->blocks = 1;
	while (layer->blocks < MAX_BLOCKS_PER_KEY &&
		   bf_power(LEAST_BLOCK_RATE, layer->blocks) > layer->limit)
		layer->blocks++;
	bf_fit_blocks(layer, BLOCK_COUNTERS);
}

static bool
counting_valid_shape(const BfLayer *layer)
{
	return layer->bits % BF_BLOCK_BITS == 0 && layer->layout == 0 &&
		   layer->hashes == LANES && layer->blocks >= 1 &&
		   layer->blocks <= MAX_BLOCKS_PER_KEY;
}

BF_INLINE size_t
block_offset(const BfLayer *layer, uint64_t hash)
{
	return (size_t) bf_block_of(hash, bf_block_count(layer)) * BF_BLOCK_BYTES;
}

/* Where the key's counter in this lane starts, in bits from the start of the block. */
BF_INLINE unsigned
counter_bit(uint64_t hash, unsigned lane)
{
	return (lane * LANE_COUNTERS + (unsigned) (hash >> (8 * lane)) % LANE_COUNTERS) *
		   COUNTER_BITS;
}

BF_INLINE unsigned
counter_at(const uint8_t *data, uint64_t bit)
{
	return (data[bit / 8] >> (bit % 8)) & SATURATED;
}

/*
 * Multiplying needs no branch, so the processor can go on while the counters are still
 * being read from memory.
 */
BF_INLINE bool
block_matches(const uint8_t *block, uint64_t hash)
{
	unsigned product = 1;

	for (unsigned lane = 0; lane < LANES; lane++)
		product *= counter_at(block, counter_bit(hash, lane));
	return product != 0;
}

/* Finds the block of every key in a batch, and prefetches the first few. */
static void
find_blocks(const BfLayer *layer, const uint64_t *hashes, size_t count, size_t *offsets)
{
	BF_ASSERT(count <= BF_BATCH);
	for (size_t i = 0; i < count; i++)
		offsets[i] = block_offset(layer, hashes[i]);
	memset(offsets + count, 0, AHEAD * sizeof(size_t));
	for (size_t i = 0; i < BF_MIN(count, AHEAD); i++)
		__builtin_prefetch(layer->data + offsets[i]);
}

static void
count_up(const BfLayer *layer, const uint64_t *hashes, size_t count)
{
	uint8_t *data = layer->data;
	size_t offsets[BF_BATCH + AHEAD];

	find_blocks(layer, hashes, count, offsets);
	for (size_t i = 0; i < count; i++)
	{
		uint8_t *block = data + offsets[i];
		uint64_t hash = hashes[i];

		__builtin_prefetch(data + offsets[i + AHEAD]);
		for (unsigned lane = 0; lane < LANES; lane++)
		{
			unsigned bit = counter_bit(hash, lane);

			if (counter_at(block, bit) != SATURATED)
				block[bit / 8] += (uint8_t) (1 << (bit % 8));
		}
	}
}

static void
test_blocks(const BfLayer *layer, const uint64_t *hashes, size_t count, uint8_t *found)
{
	const uint8_t *data = layer->data;
	size_t offsets[BF_BATCH + AHEAD];

	find_blocks(layer, hashes, count, offsets);
	for (size_t i = 0; i < count; i++)
	{
		__builtin_prefetch(data + offsets[i + AHEAD]);
		found[i] = block_matches(data + offsets[i], hashes[i]);
	}
}

static void
counting_add(const BfLayer *layer, BfHashes hashes)
{
	bf_add_to_blocks(layer, bf_words(hashes, BF_ONE_WORD), hashes.count, count_up);
}

static void
counting_probe(const BfLayer *layer, BfHashes hashes, uint8_t *found)
{
	bf_probe_blocks(layer, bf_words(hashes, BF_ONE_WORD), hashes.count, found,
					test_blocks);
}

/* Few absent keys get past two blocks. */
static void
counting_prefetch(const BfLayer *layer, BfHashes hashes)
{
	const uint64_t *words = bf_words(hashes, BF_ONE_WORD);

	for (size_t i = 0; i < hashes.count; i++)
	{
		__builtin_prefetch(layer->data + block_offset(layer, words[i]));
		if (layer->blocks > 1)
			__builtin_prefetch(layer->data + block_offset(layer, bf_mix(words[i])));
	}
}

static bool
counting_probe_one(const BfLayer *layer, BfHash hash)
{
	for (int round = 0; round < layer->blocks; round++, hash.first = bf_mix(hash.first))
		if (!block_matches(layer->data + block_offset(layer, hash.first), hash.first))
			return false;
	return true;
}

static uint64_t
counting_count(const BfLayer *layer, uint64_t hash, BfFetch fetch, void *source)
{
	unsigned least = SATURATED;

	for (int round = 0; round < layer->blocks && least > 0; round++)
	{
		const uint8_t *block = bf_layer_range(layer, block_offset(layer, hash),
											  BF_BLOCK_BYTES, fetch, source);

		for (unsigned lane = 0; lane < LANES; lane++)
			least = BF_MIN(least, counter_at(block, counter_bit(hash, lane)));
		hash = bf_mix(hash);
	}
	return least == SATURATED ? BF_COUNTLESS : least;
}

static bool
counting_probe_stored(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	return counting_count(layer, hash.first, fetch, source) > 0;
}

static int
counting_positions(const BfLayer *layer, BfHash hash, uint64_t *positions)
{
	int count = 0;

	for (int round = 0; round < layer->blocks; round++, hash.first = bf_mix(hash.first))
		for (unsigned lane = 0; lane < LANES; lane++)
			positions[count++] = (uint64_t) block_offset(layer, hash.first) * 8 +
								 counter_bit(hash.first, lane);
	return count;
}

static bool
counting_agrees(const BfLayer *layer, uint64_t hash, int index, uint64_t position)
{
	return counter_at(layer->data, position) != 0;
}

static void
counting_remove(const BfLayer *layer, uint64_t hash)
{
	uint64_t positions[BF_MAX_POSITIONS];
	int count = counting_positions(layer, bf_one_word(hash), positions);

	for (int i = 0; i < count; i++)
	{
		unsigned counter = counter_at(layer->data, positions[i]);

		/* A key that was never added can come to one counter twice, and find it 0. */
		if (counter != 0 && counter != SATURATED)
			layer->data[positions[i] / 8] -= (uint8_t) (1 << (positions[i] % 8));
	}
}

/* With one bit for each counter that is in use, a block tallies as a blocked one. */
static void
counting_tally(const BfLayer *layer, const uint8_t *piece, size_t length,
			   BfTally *tally)
{
	uint8_t in_use[BF_PIECE];

	BF_ASSERT(length % BF_BLOCK_BYTES == 0 && length <= BF_PIECE);
	for (size_t at = 0; at < length; at += 8)
	{
		uint64_t word = bf_load(piece + at, 8);

		word |= word >> 2;
		bf_store(in_use + at, 8, (word | word >> 1) & LOW_BITS);
	}
	bf_kernel->tally_blocks(in_use, length, LANES, tally);
}

static BfStats
counting_stats(const BfLayer *layer, const BfTally *tally)
{
	return bf_block_stats(layer, tally, BLOCK_COUNTERS);
}

static void
counting_unite(uint8_t *restrict into, const uint8_t *restrict from, size_t length)
{
	for (size_t i = 0; i < length; i++)
	{
		uint8_t low = (uint8_t) ((into[i] & 0x0f) + (from[i] & 0x0f));
		uint8_t high = (uint8_t) ((into[i] >> 4) + (from[i] >> 4));

		into[i] = (uint8_t) (BF_MIN(low, SATURATED) | BF_MIN(high, SATURATED) << 4);
	}
}

/* The lesser counter still covers the lesser number of copies of each key. */
static void
counting_intersect(uint8_t *restrict into, const uint8_t *restrict from, size_t length)
{
	for (size_t i = 0; i < length; i++)
		into[i] = (uint8_t) (BF_MIN(into[i] & 0x0f, from[i] & 0x0f) |
							 BF_MIN(into[i] & 0xf0, from[i] & 0xf0));
}

static void
counting_fold(const BfLayer *into, const BfLayer *from, size_t start, size_t length)
{
	bf_fold_blocks(into, from, start, length, counting_unite);
}

const BfKind bf_counting_kind = {
	.code = 3,
	.name = "counting",
	.width = BF_ONE_WORD,
	.most_copies = SATURATED,
	.plan = counting_plan,
	.valid_shape = counting_valid_shape,
	.add = counting_add,
	.remove = counting_remove,
	.count = counting_count,
	.probe = counting_probe,
	.prefetch = counting_prefetch,
	.probe_one = counting_probe_one,
	.probe_stored = counting_probe_stored,
	.positions = counting_positions,
	.agrees = counting_agrees,
	.tally = counting_tally,
	.stats = counting_stats,
	.unite = counting_unite,
	.intersect = counting_intersect,
	.fold = counting_fold,
};
