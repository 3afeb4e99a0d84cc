/*
 * build.c
 *		Building a map: one scan of the table, then one run of its pairs.
 */
#include "postgres.h"

#include "index/map/keys.h"
#include "index/map/method.h"
#include "index/map/replace.h"

#include "access/tableam.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"

enum
{
	PHASE_SCAN = PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1,
	PHASE_WRITE
};

typedef struct Build
{
	BfReplacement pairs;
	MemoryContext scratch;
	uint64 rows;
} Build;

char *
bf_map_build_phase(int64 phase)
{
	switch (phase)
	{
		case PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE:
			return "initializing";
		case PHASE_SCAN:
			return "scanning table";
		case PHASE_WRITE:
			return "writing entries";
		default:
			return NULL;
	}
}

/* A row that is dead may still be visible to others, so it goes in too. */
static void
take_row(Relation index, ItemPointer row, Datum *values, bool *nulls, bool alive,
		 void *state)
{
	Build *build = state;
	MemoryContext caller = MemoryContextSwitchTo(build->scratch);

	bf_take_row(ItemPointerGetBlockNumber(row), values, nulls, &build->pairs);
	build->rows++;
	MemoryContextSwitchTo(caller);
	if (!build->scratch->isReset)
		MemoryContextReset(build->scratch);
}

static void
report_progress(uint64 pairs_done, uint64 pairs)
{
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_TOTAL, (int64) pairs);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, (int64) pairs_done);
}

IndexBuildResult *
bf_map_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "bloommap build", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Build build = {.pairs = {.map = bf_get_map(index), .after_step = report_progress}};

	if (table->rd_tableam != GetHeapamTableAmRoutine())
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot create a bloommap index on table \"%s\"",
					   RelationGetRelationName(table)),
				errdetail("Its access method is not heap."));
	bf_create_map(index, MAIN_FORKNUM, bf_map_hash_version(build.pairs.map));
	build.pairs.sorter = bf_new_sorter((Size) maintenance_work_mem * 1024);
	build.scratch =
		AllocSetContextCreate(context, "bloommap build row", ALLOCSET_DEFAULT_SIZES);

	/* A scan from the first page gives pairs that are already sorted by page. */
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_SCAN);
	result->heap_tuples =
		table_index_build_scan(table, index, info, false, true, take_row, &build, NULL);
	result->index_tuples = (double) build.rows;

	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_WRITE);
	bf_replace_sealed_runs(&build.pairs);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return result;
}

/* What a crash resets an unlogged index to. */
void
bf_map_build_empty(Relation index)
{
	bf_create_map(index, INIT_FORKNUM, bf_map_hash_version(bf_get_map(index)));
}
