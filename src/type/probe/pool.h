/*
 * pool.h
 *		The stored filters that a statement has been probing.
 *
 * They are kept under their TOAST pointers: an UPDATE gives a value a new pointer,
 * so what is kept is never stale.  All of a statement's probes share one pool, as
 * a scan of a partitioned table has a probe for each partition.
 */
#ifndef BF_FILTER_POOL_H
#define BF_FILTER_POOL_H

#include "core/filter.h"
#include "pg/compat.h"
#include "pg/lru.h"

typedef struct BfPool BfPool;

typedef struct BfPoolEntry
{
	struct varatt_external pointer; /* the hash key */
	int users;
	int64 slices; /* read since the time `since` */
	uint64 since; /* on the pool's clock, as is last_used */
	uint64 last_used;

	/* If loaded.  The filter has only the layers that it needs. */
	BfFilter *filter;
	void *memory;
	BfLruNode idle_node; /* in the pool's idle list, while it has no users */
} BfPoolEntry;

/* The pool that lasts as long as this memory context. */
extern BfPool *bf_pool_of(MemoryContext context);

/* A list in which those who use entries can find each other. */
extern dlist_head *bf_pool_holders(BfPool *pool);

/* An entry, and its filter if it is loaded, stays until it is released. */
extern BfPoolEntry *bf_pool_use(BfPool *pool, const struct varatt_external *pointer);
extern void bf_pool_release(BfPool *pool, BfPoolEntry *entry);

/* Whether the entry may be loaded.  Unloads others as needed, or as far as it can. */
extern bool bf_pool_make_room(BfPool *pool, const BfPoolEntry *entry, bool must);

/* Takes over the memory, in the pool's context, in which the filter's layers lie. */
extern void bf_pool_keep(BfPool *pool, BfPoolEntry *entry, const BfFilter *filter,
						 void *memory);

#endif
