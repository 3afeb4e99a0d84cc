/*
 * hashes.h
 *		The hash of a key, alone or in a batch.
 *
 * The core never sees keys, only their hashes.  Our own kinds hash a key to one 64-bit
 * word.  The kinds of other systems need two words, since they must hash as Guava or
 * Redis does.  A batch carries its width, so that it cannot be read at the wrong one.
 *
 * To make a batch, declare a BfHashBuffer, call bf_put_hash() for each key, and then
 * bf_hashes().  Work on a batch is faster than on single hashes, because the waits for
 * memory overlap.
 */
#ifndef BF_HASHES_H
#define BF_HASHES_H

#include "core/base.h"

/* The most hashes that a kind or a kernel is given in one call. */
#define BF_BATCH 1024

/* The number of words in a hash. */
typedef enum BfWidth
{
	BF_ONE_WORD = 1,
	BF_TWO_WORDS = 2
} BfWidth;

/* A hash of either width.  It is passed by value. */
typedef struct BfHash
{
	uint64_t first;
	uint64_t second; /* 0 in a hash of one word */
} BfHash;

/* Hashes of one width, end to end.  It is passed by value, and does not own them. */
typedef struct BfHashes
{
	const uint64_t *words;
	uint32_t count; /* of hashes, not words */
	BfWidth width;
} BfHashes;

/* Room for a batch of either width. */
typedef struct BfHashBuffer
{
	uint64_t words[BF_BATCH * BF_TWO_WORDS];
} BfHashBuffer;

BF_INLINE BfHash
bf_one_word(uint64_t word)
{
	BfHash hash = {word, 0};

	return hash;
}

BF_INLINE BfHashes
bf_hashes(const uint64_t *words, size_t count, BfWidth width)
{
	BfHashes hashes = {words, (uint32_t) count, width};

	BF_ASSERT(hashes.count == count);
	return hashes;
}

/* The words of a batch, for code that works at one width only. */
BF_INLINE const uint64_t *
bf_words(BfHashes hashes, BfWidth width)
{
	BF_ASSERT(hashes.width == width);
	return hashes.words;
}

BF_INLINE size_t
bf_hashes_bytes(BfHashes hashes)
{
	return (size_t) hashes.count * hashes.width * sizeof(uint64_t);
}

BF_INLINE BfHash
bf_get_hash(BfHashes hashes, size_t i)
{
	const uint64_t *words = hashes.words + i * hashes.width;
	BfHash hash = {words[0], hashes.width == BF_TWO_WORDS ? words[1] : 0};

	BF_ASSERT(i < hashes.count);
	return hash;
}

/*
 * The words are volatile so that they are stored one by one.  gcc would otherwise join
 * them on the stack, which stalls the processor for each key.
 */
BF_INLINE void
bf_put_hash(BfHashBuffer *buffer, BfWidth width, size_t i, BfHash hash)
{
	volatile uint64_t *words = buffer->words + i * width;

	BF_ASSERT(i < BF_BATCH && (width == BF_TWO_WORDS || hash.second == 0));
	words[0] = hash.first;
	if (width == BF_TWO_WORDS)
		words[1] = hash.second;
}

#endif
