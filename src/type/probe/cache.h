/*
 * cache.h
 *		The filter that one place in a query is probing.
 *
 * A stored filter is read a slice at a time until the slices have cost as much
 * as the whole would.  Then it is loaded into the statement's pool.
 */
#ifndef BF_PROBE_CACHE_H
#define BF_PROBE_CACHE_H

#include "core/format.h"
#include "type/probe/pool.h"
#include "type/stored.h"

typedef struct BfProbeCache
{
	/*
	 * The selected filter, or NULL.  If it is read in slices, its layers have no data.
	 */
	const BfFilter *filter;
	bool in_slices;
	bool came_back; /* it was still in the pool from an earlier selection */

	/* What identifies the selected filter, if it is in memory: see bf_cache_holds(). */
	Size identity_size;
	const char *identity;
	bool is_inline;

	MemoryContext context;
	BfFilter *scratch; /* the head of a filter that is inline or read in slices */
	char *head;
	BfPool *pool;
	BfPoolEntry *entry;     /* of the selected filter, if it is out of line */
	dlist_node holder_node; /* in the pool's holders, while there is an entry */

	/* The last filter that was inline and compressed. */
	struct varlena *compressed;
	struct varlena *expanded;
} BfProbeCache;

extern void bf_cache_init(BfProbeCache *cache, MemoryContext context);

/* Selects a filter that is about to be probed for this many keys. */
extern void bf_cache_select(BfProbeCache *cache, Datum datum, int keys);

/* Probes the selected filter for at most BF_BATCH hashes. */
extern void bf_cache_probe(BfProbeCache *cache, BfHashes hashes, uint8_t *found);

/* bf_count() for the selected filter. */
extern uint64 bf_cache_count(BfProbeCache *cache, BfHash hash);

/*
 * Whether the datum is the selected filter, and that filter is in memory.  This runs
 * for each row.  An address alone proves nothing, since memory is reused.  So a stored
 * filter is known by its TOAST pointer, and an inline one by its address together with
 * its head.
 */
static inline bool
bf_cache_holds(const BfProbeCache *cache, Datum datum)
{
	const char *value = DatumGetPointer(datum);

	if (VARATT_IS_EXTERNAL_ONDISK(value))
		return cache->identity != NULL && !cache->is_inline &&
			   memcmp(VARDATA_EXTERNAL(value), cache->identity,
					  sizeof(struct varatt_external)) == 0;
	return cache->is_inline && value == cache->identity &&
		   VARSIZE_ANY(value) >= cache->identity_size &&
		   memcmp(value, cache->head, cache->identity_size) == 0;
}

#endif
