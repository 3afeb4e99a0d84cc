/*
 * target_cache.h
 *		Targets and their filters as a probe needs them: cached, and locked to the end
 *		of the transaction.
 */
#ifndef BF_TARGET_CACHE_H
#define BF_TARGET_CACHE_H

#include "index/filter/target.h"

/* The indexes with pages that together answer for some tables. */
typedef struct BfFilters
{
	List *indexes;
	bool uncovered; /* some rows have none, so that any key may be present */
} BfFilters;

/* A target whose keys the user may read, or an error.  It lasts until the next call. */
extern BfTarget *bf_target(Oid named);

/*
 * Locks and returns the filters of one route (see router.h) of the target that
 * bf_target() has just given.  Returns NULL if the catalogs changed while it did so.
 * The caller then starts again from bf_target(), and counts its attempts from 0.
 */
extern const BfFilters *bf_lock_route(BfTarget *target, int route, int attempt);

#endif
