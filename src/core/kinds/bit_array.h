/*
 * bit_array.h
 *		The textbook Bloom filter's loops, for any way to find a key's bits.
 */
#ifndef BF_BIT_ARRAY_H
#define BF_BIT_ARRAY_H

#include "core/kind.h"

/* Keys between the prefetch of a byte and its use. */
#define BF_BITS_AHEAD 32

/*
 * The position of a key's bit in this round.  The state starts as the words of the
 * key's hash, and the function may change it for the next round.
 */
typedef uint64_t (*BfNextBit)(const BfLayer *layer, uint64_t *state, int round);

/* The best number of hashes for the layer's limit. */
extern uint8_t bf_best_hashes(const BfLayer *layer);

/* The share of bits that an unlucky set of keys sets, at the layer's capacity. */
extern double bf_unlucky_fill(const BfLayer *layer);

extern void bf_tally_bits(const BfLayer *layer, const uint8_t *piece, size_t length,
						  BfTally *tally);
extern BfStats bf_bit_stats(const BfLayer *layer, const BfTally *tally);

/* Finds this round's bit for every key of a batch, and prefetches the first few. */
BF_INLINE void
bf_next_bits(const BfLayer *layer, uint64_t *states, size_t count, BfWidth width,
			 int round, uint64_t *restrict bits, BfNextBit next)
{
	for (size_t i = 0; i < count; i++)
		bits[i] = next(layer, &states[i * width], round);
	memset(bits + count, 0, BF_BITS_AHEAD * sizeof(uint64_t));
	for (size_t i = 0; i < BF_MIN(count, BF_BITS_AHEAD); i++)
		__builtin_prefetch(layer->data + bits[i] / 8);
}

/* The width is that of the hashes.  It is passed apart so that it is a constant. */
BF_INLINE void
bf_set_bits(const BfLayer *layer, BfHashes hashes, BfWidth width, BfNextBit next)
{
	uint8_t *data = layer->data;
	size_t count = hashes.count;
	uint64_t states[BF_BATCH * BF_TWO_WORDS];
	uint64_t bits[BF_BATCH + BF_BITS_AHEAD];

	BF_ASSERT(count <= BF_BATCH);
	memcpy(states, bf_words(hashes, width), bf_hashes_bytes(hashes));
	for (int round = 0; round < layer->hashes; round++)
	{
		bf_next_bits(layer, states, count, width, round, bits, next);
		for (size_t i = 0; i < count; i++)
		{
			__builtin_prefetch(data + bits[i + BF_BITS_AHEAD] / 8);
			data[bits[i] / 8] |= (uint8_t) (1 << (bits[i] % 8));
		}
	}
}

/* Each round drops the keys that it finds absent: about half of those left. */
BF_INLINE void
bf_test_bits(const BfLayer *layer, BfHashes hashes, BfWidth width, uint8_t *found,
			 BfNextBit next)
{
	size_t count = hashes.count;
	uint64_t states[BF_BATCH * BF_TWO_WORDS];
	uint64_t bits[BF_BATCH + BF_BITS_AHEAD];
	uint16_t places[BF_BATCH];

	memset(found, 0, count);
	BF_ASSERT(count <= BF_BATCH);
	memcpy(states, bf_words(hashes, width), bf_hashes_bytes(hashes));
	for (size_t i = 0; i < count; i++)
		places[i] = (uint16_t) i;
	/* NOLINTBEGIN(clang-analyzer-core.uninitialized.*): count only shrinks */
	for (int round = 0; round < layer->hashes; round++)
	{
		size_t left = 0;

		bf_next_bits(layer, states, count, width, round, bits, next);
		for (size_t i = 0; i < count; i++)
		{
			__builtin_prefetch(layer->data + bits[i + BF_BITS_AHEAD] / 8);
			for (size_t word = 0; word < width; word++)
				states[left * width + word] = states[i * width + word];
			places[left] = places[i];
			left += bf_bit_is_set(layer->data, bits[i]);
		}
		count = left;
	}
	for (size_t i = 0; i < count; i++)
		found[places[i]] = 1;
	/* NOLINTEND(clang-analyzer-core.uninitialized.*) */
}

BF_INLINE bool
bf_test_stored_bits(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source,
					BfNextBit next)
{
	uint64_t state[] = {hash.first, hash.second};

	for (int round = 0; round < layer->hashes; round++)
	{
		uint64_t bit = next(layer, state, round);

		if (!bf_bit_is_set(bf_layer_range(layer, (size_t) (bit / 8), 1, fetch, source),
						   bit % 8))
			return false;
	}
	return true;
}

BF_INLINE int
bf_list_bits(const BfLayer *layer, BfHash hash, uint64_t *bits, BfNextBit next)
{
	uint64_t state[] = {hash.first, hash.second};

	for (int round = 0; round < layer->hashes; round++)
		bits[round] = next(layer, state, round);
	return layer->hashes;
}

#endif
