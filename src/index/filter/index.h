/*
 * index.h
 *		The bloomfilter access method: its callbacks and options.
 *
 * Such an index is a Bloom filter of a table's keys, kept in pages.  It can tell that a
 * key is certainly not in the table, but not where a key is, so the server never scans
 * it.  The server calls the functions here to build it and keep it up to date.  The
 * bloom_index_* functions and the planner's gate read it, through live.h.  The README
 * has the layout of the pages, and the rules for locks and WAL.
 */
#ifndef BF_INDEX_H
#define BF_INDEX_H

#include "index/filter/meta.h"
#include "pg/compat.h"
#include "type/options.h"

#include "access/amapi.h"
#include "utils/rel.h"

/* The operator class's one support function, which nothing calls. */
#define BF_GATE_PROCEDURE 1

/* Keeps the number of blocks in a layer within 32 bits at any error rate. */
#define BF_MAX_LAYER_CAPACITY UINT64_C(20000000000)

/* handler.c.  Finding a default error rate reads the catalogs. */
extern BfOptions bf_index_options(Relation index);
extern double bf_index_build_rate(Relation index);
extern double bf_index_rebuild_rate(Relation index, double present);
extern uint64 bf_index_capacity(Relation index); /* 0 if not given */
extern void bf_index_cost(struct PlannerInfo *root, struct IndexPath *path,
						  double loop_count, Cost *startup_cost, Cost *total_cost,
						  Selectivity *selectivity, double *correlation, double *pages);

/* build.c */
extern IndexBuildResult *bf_index_build(Relation table, Relation index,
										struct IndexInfo *info);
extern void bf_index_build_empty(Relation index);
extern char *bf_index_build_phase(int64 phase);

/* insert.c */
extern bool bf_index_insert(Relation index, Datum *values, bool *nulls, ItemPointer row,
							Relation table, IndexUniqueCheck unique, bool unchanged,
							struct IndexInfo *info);

/* vacuum.c */
extern IndexBulkDeleteResult *bf_index_bulk_delete(IndexVacuumInfo *info,
												   IndexBulkDeleteResult *result,
												   IndexBulkDeleteCallback callback,
												   void *state);
extern IndexBulkDeleteResult *bf_index_vacuum(IndexVacuumInfo *info,
											  IndexBulkDeleteResult *result);

#endif
