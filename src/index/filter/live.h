/*
 * live.h
 *		The layers of one index as a filter, which many backends use at once.
 */
#ifndef BF_LIVE_H
#define BF_LIVE_H

#include "index/filter/meta.h"

/* Whether the index is sure to hold the key of every row that this backend can see. */
extern bool bf_live_is_complete(Relation index);

/* Whether the index was built from keys hashed as this says.  It must be complete. */
static inline bool
bf_live_hashes_as(Relation index, const BfIndexKey *key)
{
	return bf_same_index_key(&bf_cached_meta(index)->key, key);
}

/* Worth calling some keys ahead, when there are many. */
extern void bf_live_prefetch(Relation index, uint64 hash);

/* Both do what SERIALIZABLE needs. */
extern bool bf_live_probe(Relation index, uint64 hash);
extern void bf_live_add(Relation index, uint64 hash);

#endif
