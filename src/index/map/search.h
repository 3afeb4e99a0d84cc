/*
 * search.h
 *		Finding the heap pages that have some hash of each of several groups.
 */
#ifndef BF_SEARCH_H
#define BF_SEARCH_H

#include "index/map/keys.h"

#include "nodes/tidbitmap.h"

typedef struct BfSearch
{
	BfMap *map;
	Snapshot snapshot; /* NULL for an estimate */
	uint64 hash_version;
	BlockNumber end; /* pages from this one on are left out */
	TIDBitmap *bitmap;
	int64 pages_found; /* a page may count more than once */
} BfSearch;

/*
 * Adds the pages to the bitmap.  There is a group, and none is empty.  Returns false if
 * the index cannot tell for this snapshot and version, and the caller must add them
 * all.
 */
extern bool bf_search(BfSearch *request, List *groups);

/*
 * For the planner: about how many pages a group has, or -1 if that is over the limit.
 */
extern int bf_count_pages(BfSearch *request, BfKeyList *group, int limit);

#endif
