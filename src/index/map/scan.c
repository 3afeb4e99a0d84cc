/*
 * scan.c
 *		The bitmap scan of a map, which gives whole heap pages.
 */
#include "postgres.h"

#include "index/map/method.h"
#include "index/map/search.h"
#include "index/rebuild.h"
#include "pg/compat.h"

#include "access/relscan.h"
#include "access/table.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

/* A scan's only state is a memory context. */
IndexScanDesc
bf_map_begin_scan(Relation index, int key_count, int order_count)
{
	IndexScanDesc scan = RelationGetIndexScan(index, key_count, order_count);

	scan->opaque = AllocSetContextCreate(CurrentMemoryContext, "bloommap scan",
										 ALLOCSET_DEFAULT_SIZES);
	return scan;
}

void
bf_map_rescan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
			  int order_count)
{
	if (keys != NULL && scan->numberOfKeys > 0)
		memmove(scan->keyData, keys, scan->numberOfKeys * sizeof(ScanKeyData));
}

void
bf_map_end_scan(IndexScanDesc scan)
{
	MemoryContextDelete(scan->opaque);
}

static BlockNumber
table_pages(Relation index)
{
	Relation table = table_open(index->rd_index->indrelid, NoLock);
	BlockNumber pages = RelationGetNumberOfBlocks(table);

	table_close(table, NoLock);
	return pages;
}

static int64
add_all_pages(IndexScanDesc scan, TIDBitmap *bitmap)
{
	BlockNumber pages;

	PredicateLockRelation(scan->indexRelation, scan->xs_snapshot);
	pages = table_pages(scan->indexRelation);
	for (BlockNumber page = 0; page < pages; page++)
	{
		CHECK_FOR_INTERRUPTS();
		tbm_add_page(bitmap, page);
	}
	return pages;
}

/*
 * A row that matches has a hash of every group, so locks on one group are enough.  They
 * come before the search: an insert that we miss then finds them.
 */
static void
lock_hashes(const BfSearch *search, const BfKeyList *group)
{
	for (size_t i = 0; i < group->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		PredicateLockPage(search->map->index, bf_map_lock_page(group->hashes[i]),
						  search->snapshot);
	}
}

static bool
has_empty_group(const List *groups)
{
	ListCell *cell;

	foreach(cell, groups)
		if (((BfKeyList *) lfirst(cell))->count == 0)
			return true;
	return false;
}

static int64
find_pages(IndexScanDesc scan, TIDBitmap *bitmap)
{
	BfSearch search = {.map = bf_get_map(scan->indexRelation),
					   .snapshot = scan->xs_snapshot,
					   .bitmap = bitmap};
	List *groups = NIL;

	search.hash_version = bf_map_hash_version(search.map);
	for (int i = 0; i < scan->numberOfKeys; i++)
		groups = bf_add_groups(search.map, groups, &scan->keyData[i]);
	if (groups == NIL || bf_predates_build(search.snapshot, scan->indexRelation))
		return add_all_pages(scan, bitmap);
	if (has_empty_group(groups))
		return 0;
	if (IsolationIsSerializable())
		lock_hashes(&search, linitial(groups));

	/* The server would try to read or prefetch a page that VACUUM has cut off. */
	search.end = table_pages(scan->indexRelation);
	return bf_search(&search, groups) ? search.pages_found
									  : add_all_pages(scan, bitmap);
}

/* The server takes the result for a number of rows, and only shows it. */
int64
bf_map_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->opaque);
	int64 pages = find_pages(scan, bitmap);

	pgstat_count_index_scan(scan->indexRelation);
	bf_count_index_search(scan);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scan->opaque);
	return pages;
}
