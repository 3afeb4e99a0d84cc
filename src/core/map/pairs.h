/*
 * pairs.h
 *		The entries of a map, and sorting and merging them.
 *
 * A map tells on which heap pages a key may be.  It is a set of pairs of a key's 32-bit
 * hash and a page number.  A pair is one 64-bit number with the hash in its upper half,
 * so in sorted order each key's pages are together.
 *
 * Sorted pairs are passed around as streams, which show a window of pairs at a time.
 */
#ifndef BF_PAIRS_H
#define BF_PAIRS_H

#include "core/base.h"

typedef uint64_t BfPair;

/* Greater than any pair, since no page has the highest number. */
#define BF_NO_PAIR UINT64_MAX

BF_INLINE BfPair
bf_pair(uint32_t hash, uint32_t page)
{
	return (uint64_t) hash << 32 | page;
}

BF_INLINE uint32_t
bf_pair_hash(BfPair pair)
{
	return (uint32_t) (pair >> 32);
}

BF_INLINE uint32_t
bf_pair_page(BfPair pair)
{
	return (uint32_t) pair;
}

/* The lowest and the highest of some heap pages. */
typedef struct BfPageRange
{
	uint32_t first;
	uint32_t last;
} BfPageRange;

#define BF_NO_PAGES ((BfPageRange){UINT32_MAX, 0})

BF_INLINE void
bf_widen_range(BfPageRange *range, uint32_t page)
{
	range->first = BF_MIN(range->first, page);
	range->last = BF_MAX(range->last, page);
}

/* How many of the sorted pairs are less than this one. */
BF_INLINE size_t
bf_pairs_below(const BfPair *pairs, size_t count, BfPair pair)
{
	size_t below = 0;

	while (count > 0)
	{
		size_t half = (count + 1) / 2;

		below += pairs[below + half - 1] < pair ? half : 0;
		count -= half;
	}
	return below;
}

/*
 * Sorts, drops repeats, and returns how many are left.  `spare` has room for as many.
 */
extern size_t bf_sort_pairs(BfPair *pairs, size_t count, BfPair *spare,
							const BfHost *host);

/*
 * Pairs in rising order, with no repeats.  A stream with more state starts with this.
 */
typedef struct BfPairStream
{
	const BfPair *next;
	const BfPair *end;

	/* Shows at least one more pair, or returns false at the end.  May be NULL. */
	bool (*refill)(struct BfPairStream *stream);
} BfPairStream;

/* Whether the stream has another pair, which is then at `next`. */
BF_INLINE bool
bf_stream_has_pair(BfPairStream *stream)
{
	if (stream->next == stream->end && stream->refill != NULL &&
		!stream->refill(stream))
		stream->refill = NULL;
	return stream->next < stream->end;
}

BF_INLINE BfPairStream
bf_array_stream(const BfPair *pairs, size_t count)
{
	return (BfPairStream){.next = pairs, .end = pairs + count};
}

/*
 * One stream of the pairs of one or more.  Its memory is never given back to the host.
 */
extern BfPairStream *bf_merge_streams(BfPairStream **streams, size_t count,
									  const BfHost *host);

#endif
