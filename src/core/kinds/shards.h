/*
 * shards.h
 *		Sorting hashes into shards that each fit the processor's cache.
 */
#ifndef BF_SHARDS_H
#define BF_SHARDS_H

#include "core/self_size.h"

/* Takes the distinct hashes of a shard, in no order.  Returns whether to go on. */
typedef bool (*BfShardVisitor)(void *state, const uint64_t *hashes, size_t count);

BF_INLINE uint32_t
bf_shard_of(uint64_t hash, uint32_t shards)
{
	return (uint32_t) (((hash >> 32) * shards) >> 32);
}

/*
 * Visits every shard in order, and returns whether the visitor let it finish.
 * `keys` is about how many of the hashes are distinct.  Many are read in several
 * passes, so that only some are in memory at a time.
 */
extern bool bf_visit_shards(const BfHashSource *source, uint64_t keys, uint32_t shards,
							BfShardVisitor visit, void *state, const BfHost *host);

#endif
