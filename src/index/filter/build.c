/*
 * build.c
 *		Building an index: one scan of the table, then one layer that fits its keys.
 */
#include "postgres.h"

#include "index/filter/collect.h"
#include "index/filter/index.h"
#include "index/filter/layer_plan.h"

#include "access/tableam.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "pgstat.h"
#include "utils/memutils.h"

/* Without a capacity, the first layer has room for this many times the table's keys. */
#define ROOM_TO_GROW 1.25

enum
{
	PHASE_SCAN = PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1,
	PHASE_WRITE
};

typedef struct Build
{
	BfColumnHasher *hasher;
	MemoryContext scratch;
	BfCollector collector;
} Build;

char *
bf_index_build_phase(int64 phase)
{
	switch (phase)
	{
		case PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE:
			return "initializing";
		case PHASE_SCAN:
			return "scanning table";
		case PHASE_WRITE:
			return "writing filter";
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
	uint64 hash;

	if (bf_hash_columns(build->hasher, values, nulls, &hash))
		bf_collect(&build->collector, hash);
	MemoryContextSwitchTo(caller);
	if (!build->scratch->isReset)
		MemoryContextReset(build->scratch);
}

static void
begin_fork(Relation index, ForkNumber fork, BfMeta *meta, uint64 capacity)
{
	meta->newest_target = meta->target;
	bf_prepare_layer(meta, bf_shape_first_layer(meta->target, capacity));
	meta->layer_count = 1;
	bf_create_meta(index, fork, meta);
}

static uint64
first_capacity(uint64 given, uint64 keys)
{
	if (given > 0 && keys <= given + given / 50) /* the count is an estimate */
		return Max(given, keys);
	return (uint64) ((double) keys * ROOM_TO_GROW);
}

static void
write_pages(Relation index, const BfIndexLayer *layer, BlockNumber first,
			BlockNumber count, const uint8 *blocks)
{
	bf_write_layer_pages(index, MAIN_FORKNUM, layer, first, count, blocks);
	pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_DONE, first + count);
}

IndexBuildResult *
bf_index_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "bloomfilter build", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Build build = {.hasher = bf_column_hasher(index, NULL)};
	BfMeta meta = {.key = build.hasher->key, .target = bf_index_build_rate(index)};
	uint64 keys;

	/* The error rate alone decides how many blocks a key takes. */
	bf_begin_collector(&build.collector,
					   bf_shape_first_layer(meta.target, 1).base.blocks,
					   (Size) maintenance_work_mem * 1024);
	build.scratch =
		AllocSetContextCreate(context, "bloomfilter build key", ALLOCSET_DEFAULT_SIZES);

	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_SCAN);
	result->heap_tuples =
		table_index_build_scan(table, index, info, true, true, take_row, &build, NULL);
	keys = bf_collected_keys(&build.collector);
	result->index_tuples = (double) build.collector.hashes;

	meta.last_count =
		(BfLastCount){.table_rows = result->heap_tuples, .filter_keys = (double) keys};
	begin_fork(index, MAIN_FORKNUM, &meta,
			   first_capacity(bf_index_capacity(index), keys));
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_WRITE);
	pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_DONE, 0);
	pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_TOTAL,
								 bf_layer_pages(&meta.layers[0]));
	bf_write_collected(&build.collector, index, &meta.layers[0], 0, write_pages);

	bf_end_collector(&build.collector);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return result;
}

/*
 * Writes the small, empty index that a crash resets an unlogged one to.  If the
 * capacity option is larger, growth makes up for it.
 */
void
bf_index_build_empty(Relation index)
{
	BfMeta meta = {.target = bf_index_build_rate(index)};

	bf_describe_index_key(&meta.key, index);
	begin_fork(index, INIT_FORKNUM, &meta, BF_LEAST_CAPACITY);
	bf_write_layer_pages(index, INIT_FORKNUM, &meta.layers[0], 0,
						 bf_layer_pages(&meta.layers[0]), NULL);
}
