/*
 * block.h
 *		Where a key lies in a blocked layer.
 *
 * A 512-bit block is cut into 2, 4 or 8 equal lanes, and a key sets one bit in
 * each: the i'th byte of its hash picks the bit in lane i.  A key that takes
 * several blocks remixes its hash for each further one.
 */
#ifndef BF_BLOCK_H
#define BF_BLOCK_H

#include "core/hash.h"
#include "core/kind.h"

#define BF_BLOCK_BYTES 64
#define BF_BLOCK_BITS 512
#define BF_BLOCK_WORDS 8
#define BF_MAX_BLOCKS_PER_KEY 4

BF_INLINE uint32_t
bf_block_count(const BfLayer *layer)
{
	return (uint32_t) (layer->bits / BF_BLOCK_BITS);
}

/* The multiplication frees the choice of block from the choice of bits. */
BF_INLINE uint32_t
bf_block_of(uint64_t hash, uint32_t blocks)
{
	return (uint32_t) ((((hash * BF_GOLDEN) >> 32) * blocks) >> 32);
}

BF_INLINE unsigned
bf_bit_in_block(uint64_t hash, unsigned lanes, unsigned lane)
{
	unsigned lane_bits = BF_BLOCK_BITS / lanes;

	return lane * lane_bits + ((unsigned) (hash >> (8 * lane)) & (lane_bits - 1));
}

/*
 * bf_bit_in_block() for SIMD kernels, by 64-bit word: the shift that brings the
 * word's byte of the hash down, and where the word starts in its lane.  XOR of
 * the two is a shift count below 64 in just the word that holds the bit.
 */
typedef struct BfWordLayout
{
	int64_t hash_shift[BF_BLOCK_WORDS];
	int64_t first_bit[BF_BLOCK_WORDS];
} BfWordLayout;

BF_INLINE const BfWordLayout *
bf_word_layout(unsigned lanes)
{
	static const BfWordLayout layouts[] = {
		{{0, 0, 0, 0, 8, 8, 8, 8}, {0, 64, 128, 192, 0, 64, 128, 192}},
		{{0, 0, 8, 8, 16, 16, 24, 24}, {0, 64, 0, 64, 0, 64, 0, 64}},
		{{0, 8, 16, 24, 32, 40, 48, 56}, {0}},
	};

	BF_ASSERT(lanes == 2 || lanes == 4 || lanes == 8);
	return &layouts[lanes / 4];
}

extern void bf_blocked_plan(BfLayer *layer);

/*
 * What any kind of 64-byte blocks shares with the blocked kind.  A block has this
 * many cells, which are bits or counters.
 */
extern void bf_fit_blocks(BfLayer *layer, unsigned cells);
extern BfStats bf_block_stats(const BfLayer *layer, const BfTally *tally,
							  unsigned cells);

/* These take a function that does the same for one block of each key. */
extern void bf_add_to_blocks(const BfLayer *layer, const uint64_t *hashes, size_t count,
							 void (*add)(const BfLayer *, const uint64_t *, size_t));
extern void bf_probe_blocks(const BfLayer *layer, const uint64_t *hashes, size_t count,
							uint8_t *found,
							void (*test)(const BfLayer *, const uint64_t *, size_t,
										 uint8_t *));

BF_INLINE void
bf_fold_blocks(const BfLayer *into, const BfLayer *from, size_t start, size_t length,
			   void (*unite)(uint8_t *, const uint8_t *, size_t))
{
	size_t factor = (size_t) (from->bits / into->bits);

	BF_ASSERT(from->bits % into->bits == 0 && start % BF_BLOCK_BYTES == 0);
	for (size_t at = start; at < start + length; at += BF_BLOCK_BYTES)
		unite(into->data + at / BF_BLOCK_BYTES / factor * BF_BLOCK_BYTES,
			  from->data + at, BF_BLOCK_BYTES);
}

#endif
