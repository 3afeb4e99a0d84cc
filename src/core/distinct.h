/*
 * distinct.h
 *		Counting distinct hashes in bounded memory.
 *
 * This is a set that, whenever it passes its limit, keeps only the half of all
 * hashes that have one more leading zero.  So the count is exact up to the
 * limit, and never depends on the order of the hashes or on repeats.
 */
#ifndef BF_DISTINCT_H
#define BF_DISTINCT_H

#include "core/hashes.h"

typedef struct BfDistinct
{
	const BfHost *host;
	uint64_t *slots; /* open addressing; 0 is a free slot */
	size_t mask;
	size_t limit;
	size_t held;
	int halvings;
	bool has_zero;
} BfDistinct;

extern void bf_distinct_init(BfDistinct *set, size_t limit, const BfHost *host);

/* Both take any number of hashes: the first of one word, the second of either width. */
extern void bf_distinct_add(BfDistinct *set, const uint64_t *hashes, size_t count);
extern void bf_distinct_add_hashes(BfDistinct *set, BfHashes hashes);

extern uint64_t bf_distinct_count(const BfDistinct *set);
extern void bf_distinct_release(BfDistinct *set);

/*
 * Keeps at most this many copies of each of `count` hashes, in their order, and returns
 * how many hashes are left.  For hashes of two words, `copies` must be 1.
 */
extern size_t bf_drop_repeats(uint64_t *words, size_t count, BfWidth width,
							  unsigned copies, const BfHost *host);

#endif
