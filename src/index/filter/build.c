/*
 * build.c
 *		Building an index: one scan of the table, then one layer that fits its keys.
 */
#include "postgres.h"

#include "core/distinct.h"
#include "core/kernels/kernel.h"
#include "index/filter/grow.h"
#include "index/filter/index.h"
#include "index/filter/layer_page.h"
#include "index/filter/spool.h"
#include "pg/memory.h"

#include "access/tableam.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "pgstat.h"
#include "utils/memutils.h"

/* Without a capacity, the first layer has room for this many times the table's keys. */
#define ROOM_TO_GROW 1.25

/* Counts the keys to within about 1%, in 256 kB. */
#define DISTINCT_SAMPLE 16384

enum
{
	PHASE_SCAN = PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1,
	PHASE_WRITE
};

typedef struct Build
{
	BfColumnHasher *hasher;
	MemoryContext scratch;
	int blocks_per_key;
	BfDistinct distinct;
	BfBuildSpool *spool;
	uint64 rows;
	size_t batched;
	uint64_t batch[BF_BATCH];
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

static Size
memory_share(int divisor)
{
	return (Size) maintenance_work_mem * 1024 / divisor;
}

/* A key that takes several blocks is spooled once for each, remixed each time. */
static void
spool_batch(Build *build)
{
	bf_distinct_add(&build->distinct, build->batch, build->batched);
	for (int round = 0; round < build->blocks_per_key; round++)
	{
		if (round > 0)
			bf_kernel->mix(build->batch, build->batched, build->batch);
		bf_build_spool_add(build->spool, build->batch, build->batched);
	}
	build->rows += build->batched;
	build->batched = 0;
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
		build->batch[build->batched++] = hash;
	MemoryContextSwitchTo(caller);
	if (!build->scratch->isReset)
		MemoryContextReset(build->scratch);
	if (build->batched == BF_BATCH)
		spool_batch(build);
}

static void
begin_fork(Relation index, ForkNumber fork, BfMeta *meta, uint64 capacity)
{
	meta->layers[0] = bf_plan_index_layer(meta, capacity);
	meta->layer_count = 1;
	bf_create_meta(index, fork, meta);
}

static uint64
first_capacity(uint64 given, uint64 keys)
{
	if (given > 0 && keys <= given + given / 50) /* the count is an estimate */
		return Max(given, keys);
	return Max((uint64) ((double) keys * ROOM_TO_GROW), BF_STARTING_CAPACITY);
}

/* Fills and writes the layer a window of pages at a time, to stay within memory. */
static void
write_layer(Relation index, const BfIndexLayer *layer, Build *build)
{
	BlockNumber pages = bf_layer_pages(layer);
	BlockNumber window =
		(BlockNumber) Min(pages, Max(memory_share(4) / BF_PAGE_BYTES, 1));
	uint8 *blocks = bf_alloc_large(CurrentMemoryContext, window * BF_PAGE_BYTES);

	Assert(build->batched == 0);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_WRITE);
	pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_DONE, 0);
	pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_TOTAL, pages);
	for (BlockNumber done = 0; done < pages; done += window)
	{
		window = Min(window, pages - done);
		for (BlockNumber page = 0; page < window; page++)
		{
			CHECK_FOR_INTERRUPTS();
			memset(blocks + page * BF_PAGE_BYTES, 0, BF_PAGE_BYTES);
		}
		bf_build_spool_fill(build->spool, &layer->base, done * BF_PAGE_BLOCKS,
							window * BF_PAGE_BLOCKS, blocks);
		bf_write_layer_pages(index, MAIN_FORKNUM, layer, done, window, blocks);
		pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_DONE, done + window);
	}
}

IndexBuildResult *
bf_index_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "bloomfilter build", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	BfHost host = bf_host(context);
	Build build = {.hasher = bf_column_hasher(index, NULL),
				   .spool = bf_build_spool_create(memory_share(2))};
	BfMeta meta = {.key = build.hasher->key, .target = bf_index_build_rate(index)};

	/* The error rate alone decides how many blocks a key takes. */
	build.blocks_per_key = bf_plan_index_layer(&meta, 1).base.blocks;
	build.scratch =
		AllocSetContextCreate(context, "bloomfilter build key", ALLOCSET_DEFAULT_SIZES);
	bf_distinct_init(&build.distinct, DISTINCT_SAMPLE, &host);

	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_SCAN);
	result->heap_tuples =
		table_index_build_scan(table, index, info, true, true, take_row, &build, NULL);
	spool_batch(&build);
	result->index_tuples = (double) build.rows;

	begin_fork(
		index, MAIN_FORKNUM, &meta,
		first_capacity(bf_index_capacity(index), bf_distinct_count(&build.distinct)));
	write_layer(index, &meta.layers[0], &build);

	bf_build_spool_close(build.spool);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return result;
}

/*
 * Writes the small, empty index that a crash resets an unlogged one to.  If the
 * capacity option is larger, the first growth makes up for it.
 */
void
bf_index_build_empty(Relation index)
{
	BfMeta meta = {.target = bf_index_build_rate(index)};

	bf_describe_index_key(&meta.key, index);
	begin_fork(index, INIT_FORKNUM, &meta, BF_STARTING_CAPACITY);
	bf_write_layer_pages(index, INIT_FORKNUM, &meta.layers[0], 0,
						 bf_layer_pages(&meta.layers[0]), NULL);
}
