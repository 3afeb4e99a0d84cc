/*
 * live.h
 *		The layers of one index as a filter, which many backends use at once.
 */
#ifndef BF_LIVE_H
#define BF_LIVE_H

#include "index/filter/meta.h"

/* Whether the index is sure to hold the key of every row that this backend can see. */
extern bool bf_live_is_complete(Relation index);

/*
 * Whether the index's keys were hashed as this describes.  False if it is incomplete.
 */
static inline bool
bf_live_hashes_as(Relation index, const BfIndexKey *key)
{
	return bf_same_index_key(&bf_cached_meta(index)->key, key);
}

/* With many keys to probe, call this a few keys ahead, to overlap the cache misses. */
extern void bf_live_prefetch(Relation index, uint64 hash);

/*
 * Under SERIALIZABLE, a probe takes a predicate lock and an add checks for such locks.
 */
extern bool bf_live_probe(Relation index, uint64 hash);
extern void bf_live_add(Relation index, uint64 hash);

#endif
