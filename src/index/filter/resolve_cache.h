/*
 * resolve_cache.h
 *		Resolved indexes and their filters, cached and locked as a probe needs them.
 */
#ifndef BF_RESOLVE_CACHE_H
#define BF_RESOLVE_CACHE_H

#include "index/filter/resolve.h"

/* The indexes with pages that together answer for some tables. */
typedef struct BfFilters
{
	List *indexes;
	bool uncovered; /* some rows have none, so that any key may be present */
} BfFilters;

/*
 * A resolved index whose keys the user may read, or an error.  It lasts until the next
 * call.
 */
extern BfResolvedIndex *bf_resolve_cached(Oid named);

/*
 * Locks and returns the filters of one route (see router.h) of the resolved index that
 * bf_resolve_cached() has just given.  Returns NULL if the catalogs changed while it
 * did so.  The caller then starts again from bf_resolve_cached().  `attempt` is how
 * often it has done so.
 */
extern const BfFilters *bf_lock_route(BfResolvedIndex *resolved, int route,
									  int attempt);

#endif
