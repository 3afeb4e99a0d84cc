/*
 * generation.c
 *		Rebuilding an index inside VACUUM.  See the README, and index/rebuild.h.
 *
 * Only one VACUUM or ANALYZE runs on a table at a time, and nothing else starts or
 * drops a generation.  Inserts may add layers at any moment.
 */
#include "postgres.h"

#include <math.h>

#include "index/filter/collect.h"
#include "index/filter/generation.h"
#include "index/filter/grow.h"
#include "index/filter/index.h"
#include "index/filter/layer_plan.h"
#include "index/filter/live.h"
#include "index/filter/sample.h"
#include "index/rebuild.h"

#include "commands/vacuum.h"
#include "utils/memutils.h"

/*
 * More than a build leaves, for two reasons.  Keys are not stale enough to shed until
 * there are a third too many.  And a layer that is this empty adds next to nothing to
 * the error rate while the sealed ones are still in use.
 */
#define ROOM_TO_GROW 1.6

/* A count of keys may be this far off. */
#define COUNT_ERROR 0.03

/* Each further attempt at one rebuild is for keys that came during the last. */
#define MOST_ATTEMPTS 3

typedef struct KeyScan
{
	Relation index;
	BfColumnHasher *hasher;
	bool skips_known_keys;
	BfCollector collector;
	FullTransactionId horizon;
} KeyScan;

static void
take_row(BlockNumber page, Datum *values, bool *nulls, void *state)
{
	KeyScan *scan = state;
	uint64 hash;

	if (bf_hash_columns(scan->hasher, values, nulls, &hash) &&
		!(scan->skips_known_keys && bf_newest_generation_has(scan->index, hash)))
		bf_collect(&scan->collector, hash);
}

/* ALTER TYPE waits for no lock of ours. */
static void
require_same_hashing(Relation index)
{
	BfIndexKey key;

	bf_describe_index_key(&key, index);
	if (!bf_live_hashes_as(index, &key))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the keys of the index no longer hash as they did"));
}

/* Returns the number of keys.  The caller ends the collector. */
static double
scan_table(KeyScan *scan, const IndexVacuumInfo *vacuum, int blocks_per_key)
{
	BfTableReader *table = bf_open_table_reader(vacuum);

	scan->index = vacuum->index;
	scan->hasher = bf_column_hasher(vacuum->index, NULL);
	require_same_hashing(vacuum->index);
	bf_begin_collector(&scan->collector, blocks_per_key, bf_rebuild_memory());
	for (BlockNumber page = 0; page < bf_pages_to_read(table); page++)
		bf_read_table_page(table, page, take_row, scan);
	scan->horizon = bf_close_table_reader(table);
	require_same_hashing(vacuum->index);
	return (double) bf_collected_keys(&scan->collector);
}

void
bf_count_table_keys(const IndexVacuumInfo *vacuum, BfKeyCount *count)
{
	KeyScan scan = {0};

	count->table_keys = scan_table(&scan, vacuum, 0);
	bf_end_collector(&scan.collector);
}

static uint64
rebuilt_capacity(Relation index, double keys)
{
	return Max((uint64) fmin(keys * ROOM_TO_GROW, BF_MAX_LAYER_CAPACITY),
			   bf_index_capacity(index));
}

/*
 * The table's keys as they are now, for which those that the filter has gained stand.
 */
static double
keys_by_now(Relation index, const BfKeyCount *count)
{
	BfMeta meta;
	double filter_keys = bf_sample_index(index, &meta, BF_SURVEY_PAGES).keys;

	return count->table_keys + fmax(filter_keys - count->filter_keys, 0);
}

/* Inserts that find their layer full take some of the steps. */
static void
finish_prepared_layer(Relation index)
{
	BfMeta meta;

	do
	{
		bf_vacuum_delay_point();
		bf_lock_meta(index, &meta);
		if (meta.prepared_pages > 0)
			bf_take_growth_step(index, &meta);
		bf_unlock_meta(index);
	} while (meta.prepared_pages > 0);
}

static void
start_generation(Relation index, double keys, double target)
{
	BfIndexLayer first = bf_shape_first_layer(target, rebuilt_capacity(index, keys));
	BfMeta meta;

	bf_lock_meta(index, &meta);
	if (meta.layer_count == BF_MAX_LAYERS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the index already has %d layers", BF_MAX_LAYERS));
	meta.newest_target = target;
	/* Even for few keys, the layer must stay nearly empty beside the sealed ones. */
	meta.awaited_keys =
		fmax(keys, (double) first.base.capacity / ROOM_TO_GROW) * (1 + COUNT_ERROR);
	bf_prepare_layer(&meta, first);
	bf_take_growth_step(index, &meta);
	bf_unlock_meta(index);
	finish_prepared_layer(index);
}

/* After this, no insert that starts relies on a generation before the newest. */
static void
seal(Relation index, const BfMeta *meta)
{
	for (int i = 0; i < bf_newest_generation(meta); i++)
	{
		const BfIndexLayer *layer = &meta->layers[i];
		BlockNumber pages = layer->starts_generation ? bf_layer_pages(layer) : 0;

		for (BlockNumber page = 0; page < pages; page++)
		{
			bf_vacuum_delay_point();
			if (!bf_raise_mark(index, layer, page, BF_MARK_SEALED))
				bf_damaged_page(index, BF_META_PAGE);
		}
	}
}

/* Keys went on coming to the sealed layers until the seal was complete. */
static void
reserve_room(Relation index, const BfKeyCount *count)
{
	double keys = keys_by_now(index, count);
	BfMeta meta;

	bf_lock_meta(index, &meta);
	keys -= bf_sample_layers(index, &meta, bf_newest_generation(&meta), BF_SURVEY_PAGES)
				.keys;
	meta.awaited_keys = fmax(meta.awaited_keys, keys * (1 + COUNT_ERROR));
	bf_write_meta(index, &meta);
	bf_unlock_meta(index);
}

static void
unite_pages(Relation index, const BfIndexLayer *layer, BlockNumber first,
			BlockNumber count, const uint8 *blocks)
{
	for (BlockNumber i = 0; i < count; i++)
	{
		bf_vacuum_delay_point();
		bf_unite_layer_page(index, layer, first + i, blocks + i * BF_PAGE_BYTES);
	}
}

static void
drop_sealed_layers(BfMeta *meta, FullTransactionId horizon)
{
	int sealed = bf_newest_generation(meta);

	memmove(meta->layers, meta->layers + sealed,
			(BF_MAX_LAYERS - sealed) * sizeof(BfIndexLayer));
	meta->layer_count -= sealed;
	meta->horizon = FullTransactionIdNewer(meta->horizon, horizon);
	meta->target = meta->newest_target;
	meta->awaited_keys = meta->stale_keys = 0;
}

/*
 * Growth adds the awaited keys to those that it finds in the gauge pages.  So that it
 * counts none twice, those pages get their keys last, under the lock that ends the
 * wait.  If the keys would not fit the layer, this changes nothing and returns false.
 */
static bool
replace_sealed_layers(KeyScan *scan, const BfIndexLayer *layer, BfLastCount count)
{
	Relation index = scan->index;
	BlockNumber gauge_pages = Min(bf_layer_pages(layer), BF_GAUGE_PAGES);
	uint8 *gauge = palloc(gauge_pages * BF_PAGE_BYTES);
	BfMeta meta;

	bf_make_pages(&scan->collector, layer, 0, gauge_pages, gauge);
	if (bf_keys_if_united(index, layer, gauge_pages, gauge) >
		bf_most_keys(layer->base.capacity))
		return false;
	bf_write_collected(&scan->collector, index, layer, gauge_pages, unite_pages);

	bf_lock_meta(index, &meta);
	for (BlockNumber page = 0; page < gauge_pages; page++)
		bf_unite_layer_page(index, layer, page, gauge + page * BF_PAGE_BYTES);
	drop_sealed_layers(&meta, scan->horizon);
	meta.last_count = count;
	bf_write_meta(index, &meta);
	bf_unlock_meta(index);

	/* An old list gives no wrong answer, but it matches the keys that were shed. */
	bf_announce_meta(index);
	return true;
}

/*
 * Reads the table into the newest generation, and drops the others.  If its keys would
 * not fit, this changes nothing and returns false, with a count to start again from.
 */
static bool
fill_newest_generation(const IndexVacuumInfo *vacuum, BfKeyCount *count, bool resumes)
{
	Relation index = vacuum->index;
	BfMeta meta = *bf_read_meta(index);
	BfIndexLayer layer = meta.layers[bf_newest_generation(&meta)];
	KeyScan scan = {.skips_known_keys = resumes};
	double keys = scan_table(&scan, vacuum, layer.base.blocks);
	BfLastCount last = {.table_rows = count->table_rows, .filter_keys = keys};
	bool fits;

	/* A generation from an earlier VACUUM may hold the keys of rows removed since. */
	if (resumes)
		last.rows_removed_since = meta.last_count.rows_removed_since;
	fits = replace_sealed_layers(&scan, &layer, last);
	if (fits)
		bf_report_rebuild(vacuum);
	else
	{
		count->filter_keys = bf_sample_index(index, &meta, BF_SURVEY_PAGES).keys;
		count->table_keys =
			keys +
			bf_sample_layers(index, &meta, bf_newest_generation(&meta), BF_SURVEY_PAGES)
				.keys;
	}
	bf_end_collector(&scan.collector);
	return fits;
}

void
bf_rebuild_filter(const IndexVacuumInfo *vacuum, BfKeyCount count, double target)
{
	Relation index = vacuum->index;

	for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++)
	{
		BfMeta meta;

		start_generation(index, keys_by_now(index, &count), target);
		meta = *bf_read_meta(index);
		seal(index, &meta);
		reserve_room(index, &count);
		if (fill_newest_generation(vacuum, &count, false))
			return;
	}
}

void
bf_resume_rebuild(const IndexVacuumInfo *vacuum, double table_rows)
{
	BfKeyCount count = {.table_rows = table_rows};
	BfMeta meta;

	/* It may start a generation, and none must start while the table is read. */
	finish_prepared_layer(vacuum->index);
	meta = *bf_read_meta(vacuum->index);
	seal(vacuum->index, &meta);
	if (!fill_newest_generation(vacuum, &count, true))
		bf_rebuild_filter(vacuum, count, meta.newest_target);
}
