/*
 * inspect.c
 *		bloom_map_info.
 */
#include "postgres.h"

#include <math.h>

#include "index/catalog.h"
#include "index/map/hash_version.h"
#include "index/map/keys.h"
#include "index/map/list.h"
#include "index/map/method.h"
#include "pg/compat.h"
#include "type/value.h"

#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"

/* Summed over the partitions. */
typedef struct Figures
{
	int64 pages;
	int64 free_pages;
	double pairs; /* in runs */
	double stale_pairs;
	int64 pending_pairs;
	int32 runs;
	bool is_merging;
	bool narrows;
} Figures;

/* pg_monitor includes pg_stat_scan_tables. */
static void
require_map_and_rights(Oid index)
{
	const char *name = get_rel_name(index);

	if (name == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("index with OID %u does not exist", index));
	if (!bf_is_index_of(index, "bloommap"))
		ereport(
			ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("\"%s\" is not a bloommap index", name),
			errhint(
				"Name an index that was made with CREATE INDEX ... USING bloommap."));
	if (!has_privs_of_role(GetUserId(), ROLE_PG_STAT_SCAN_TABLES) &&
		pg_class_aclcheck(IndexGetRelation(index, false), GetUserId(), ACL_SELECT) !=
			ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for bloommap index \"%s\"", name),
				errdetail("It takes SELECT on the table, or the role pg_monitor."));
}

static void
measure(Figures *figures, Relation index)
{
	BfMap *map = bf_get_map(index);
	uint64 hash_version = bf_map_hash_version(map);
	BlockNumber pages;
	BlockNumber used;
	BfPair *pending;
	size_t pending_count;

	if (RELATION_IS_OTHER_TEMP(index))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary tables of other sessions"));
	if (!RelationIsPermanent(index) && RecoveryInProgress())
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot access temporary or unlogged relations during recovery"));

	bf_read_map_meta(map, NULL);
	do
	{
		pages = RelationGetNumberOfBlocks(index);
		pending_count = bf_read_pending(map, NULL, &pending);
		if (pending != NULL)
			pfree(pending);
		used = bf_count_used_pages(map, pages);
	} while (bf_catch_up(map, NULL));

	figures->pages += pages;
	figures->free_pages += pages - used;
	figures->pending_pairs += (int64) pending_count;
	figures->runs += (int32) map->meta.run_count;
	figures->narrows &= bf_has_hash_version(&map->meta, hash_version);
	for (uint32 run = 0; run < map->meta.run_count; run++)
	{
		figures->is_merging |= map->meta.runs[run].merging_into != 0;
		figures->pairs += bf_run_pairs(&map->meta.runs[run]);
		figures->stale_pairs +=
			bf_run_pairs(&map->meta.runs[run]) * map->meta.stale_share;
	}
}

static Datum
figures_row(FunctionCallInfo fcinfo, const Figures *figures)
{
	Datum values[] = {Int64GetDatum(figures->pages * BLCKSZ),
					  Int64GetDatum(llround(figures->pairs) + figures->pending_pairs),
					  Int32GetDatum(figures->runs),
					  Float8GetDatum(figures->stale_pairs / Max(figures->pairs, 1)),
					  Int64GetDatum(figures->pending_pairs),
					  Int64GetDatum(figures->free_pages * BLCKSZ),
					  BoolGetDatum(figures->is_merging),
					  BoolGetDatum(figures->narrows)};
	bool nulls[lengthof(values)] = {0};

	return bf_result_row(fcinfo, values, nulls);
}

/* It locks one partition's index at a time, so that any number fit the lock table. */
BF_SQL_FUNCTION(bf_sql_map_info);
Datum
bf_sql_map_info(PG_FUNCTION_ARGS)
{
	Figures figures = {.narrows = true};
	ListCell *cell;

	require_map_and_rights(PG_GETARG_OID(0));
	foreach(cell, find_all_inheritors(PG_GETARG_OID(0), NoLock, NULL))
	{
		Relation index = try_relation_open(lfirst_oid(cell), AccessShareLock);

		CHECK_FOR_INTERRUPTS();
		if (index == NULL)
			continue;
		figures.narrows &= index->rd_index->indisvalid;
		if (index->rd_rel->relkind == RELKIND_INDEX && index->rd_index->indisready &&
			!ReindexIsProcessingIndex(RelationGetRelid(index)))
			measure(&figures, index);
		relation_close(index, AccessShareLock);
	}
	return figures_row(fcinfo, &figures);
}
