/*
 * method.h
 *		The callbacks of the bloommap access method.
 *
 * It is an ordinary index with bitmap scans.  For a key it gives the heap pages that
 * may hold it, and the server rechecks their rows.  Start with map.h for how it is
 * stored.
 */
#ifndef BF_MAP_METHOD_H
#define BF_MAP_METHOD_H

#include "access/amapi.h"
#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

/* build.c */
extern IndexBuildResult *bf_map_build(Relation table, Relation index, IndexInfo *info);
extern void bf_map_build_empty(Relation index);
extern char *bf_map_build_phase(int64 phase);

/* insert.c */
extern bool bf_map_insert(Relation index, Datum *values, bool *nulls, ItemPointer row,
						  Relation table, IndexUniqueCheck unique, bool unchanged,
						  IndexInfo *info);

/* scan.c */
extern IndexScanDesc bf_map_begin_scan(Relation index, int key_count, int order_count);
extern void bf_map_rescan(IndexScanDesc scan, ScanKey keys, int key_count,
						  ScanKey orders, int order_count);
extern int64 bf_map_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap);
extern void bf_map_end_scan(IndexScanDesc scan);

/* cost.c */
extern void bf_map_cost(PlannerInfo *root, IndexPath *path, double loop_count,
						Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
						double *correlation, double *pages);

/* vacuum.c */
extern IndexBulkDeleteResult *bf_map_bulk_delete(IndexVacuumInfo *info,
												 IndexBulkDeleteResult *result,
												 IndexBulkDeleteCallback callback,
												 void *state);
extern IndexBulkDeleteResult *bf_map_vacuum(IndexVacuumInfo *info,
											IndexBulkDeleteResult *result);

/* Predicate locks name a key by a page number that is made up, so merges keep them. */
static inline BlockNumber
bf_map_lock_page(uint32 hash)
{
	return hash >> 1;
}

#endif
