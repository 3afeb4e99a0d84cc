/*
 * list.h
 *		The pending list, where new pairs wait until there are enough for a run.
 *
 * The list's pages are numbered without end, and use a ring of blocks in turn.  Inserts
 * append to the first page that is not closed.  Starting a page changes no other, so
 * the metapage is written only when closed pages become a run, which moves the list's
 * start.
 */
#ifndef BF_LIST_H
#define BF_LIST_H

#include "core/map/list_page.h"
#include "index/map/upkeep.h"

/* Adds a row's pairs, made under this version.  Now and then it does some upkeep. */
extern void bf_add_to_list(BfMap *map, uint64 hash_version, BlockNumber heap_page,
						   const uint32 *hashes, size_t count);

/*
 * The list's pairs of the wanted hashes, or all if that is NULL, in order.  *pairs is
 * allocated if there are any.  The read can be outdated: see map.h.
 */
extern size_t bf_read_pending(BfMap *map, const BfWantedHashes *wanted, BfPair **pairs);

/*
 * Moves all that the list holds to a run, and commits.  Every insert that ends later
 * goes to a new page, and reads the metapage first.
 */
extern void bf_empty_pending(BfUpkeep *upkeep);

#endif
