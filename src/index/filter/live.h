/*
 * live.h
 *		The layers of one index as a filter, which many backends use at once.
 */
#ifndef BF_LIVE_H
#define BF_LIVE_H

#include "index/filter/meta.h"

#include "pgstat.h"

/* Whether the index is sure to hold the key of every row that this backend can see. */
extern bool bf_live_is_complete(Relation index);

/* Whether rows that the active snapshot sees may be missing from these layers. */
extern bool bf_predates_layers(const BfMeta *meta);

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

/* For a rebuild: whether the key will match once the sealed layers are dropped. */
extern bool bf_newest_generation_has(Relation index, uint64 hash);

/* In the server's statistics, a question is a scan and a "no" is an entry read. */
static inline void
bf_count_answer(Relation index, bool may_match)
{
	pgstat_count_index_scan(index);
	pgstat_count_index_tuples(index, !may_match);
}

#endif
