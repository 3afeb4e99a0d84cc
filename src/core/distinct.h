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

#include "core/base.h"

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
extern void bf_distinct_add(BfDistinct *set, const uint64_t *hashes, size_t count);

/* The same for a list of digests that is this many words long. */
extern void bf_distinct_add_digests(BfDistinct *set, const uint64_t *words,
									size_t count);

extern uint64_t bf_distinct_count(const BfDistinct *set);
extern void bf_distinct_release(BfDistinct *set);

/* Keeps at most this many copies of each hash in the array, and returns its length. */
extern size_t bf_drop_repeats(uint64_t *hashes, size_t count, unsigned copies,
							  const BfHost *host);

extern size_t bf_drop_repeated_digests(uint64_t *words, size_t count,
									   const BfHost *host);

#endif
