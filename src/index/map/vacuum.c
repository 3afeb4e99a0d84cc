/*
 * vacuum.c
 *		Shedding the pairs of deleted and updated rows.  See index/rebuild.h.
 */
#include "postgres.h"

#include "index/map/hash_version.h"
#include "index/map/keys.h"
#include "index/map/list.h"
#include "index/map/merge.h"
#include "index/map/method.h"
#include "index/map/replace.h"
#include "index/map/run_reader.h"
#include "index/map/staleness.h"
#include "index/rebuild.h"
#include "pg/compat.h"

#include "commands/vacuum.h"

/* A rebuild then reads at most three live pairs for each that it removes. */
#define STALE_SHARE_TO_REBUILD 0.25

#define MERGE_STEP_PAGES 128

/*
 * Only notes that rows were deleted.  A concurrent build also asks this for the rows
 * held, hears of none, and so offers them all again.
 */
IndexBulkDeleteResult *
bf_map_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *result,
				   IndexBulkDeleteCallback callback, void *state)
{
	return result != NULL ? result : palloc0(sizeof(IndexBulkDeleteResult));
}

/* Undoes the seal of a rebuild that was abandoned, and does the merges that are due. */
static void
tidy(const IndexVacuumInfo *vacuum)
{
	BfMap *map = bf_get_map(vacuum->index);
	BfUpkeep *upkeep = bf_begin_upkeep(map, true);
	bool was_sealed = false;
	BfPair *pending;

	for (uint32 place = 0; place < upkeep->draft.run_count; place++)
	{
		was_sealed |= upkeep->draft.runs[place].role != BF_RUN_ORDINARY;
		upkeep->draft.runs[place].role = BF_RUN_ORDINARY;
	}
	if (was_sealed)
		bf_commit_upkeep(upkeep);
	if (bf_read_pending(map, NULL, &pending) > 0)
		bf_empty_pending(upkeep);

	while (bf_merge_runs(upkeep, MERGE_STEP_PAGES))
	{
		bf_end_upkeep(upkeep);
		bf_vacuum_delay_point();
		upkeep = bf_begin_upkeep(map, true);
	}
	bf_end_upkeep(upkeep);
}

/* A merge that is under way stops where it is, since its runs are all sealed. */
static void
seal(BfMap *map, uint64 hash_version)
{
	BfUpkeep *upkeep = bf_begin_upkeep(map, true);
	BfMapMeta *draft = &upkeep->draft;

	/* Before the list is emptied, so that inserts which come after it see this. */
	if (!bf_has_hash_version(draft, hash_version))
	{
		draft->hash_version = hash_version;
		bf_leave_uniform_state(upkeep, BF_HASHES_MENDING);
	}
	bf_empty_pending(upkeep);
	for (uint32 place = 0; place < draft->run_count; place++)
	{
		draft->runs[place].role = BF_RUN_SEALED;
		draft->runs[place].merging_into = 0;
	}
	bf_commit_upkeep(upkeep);
	bf_end_upkeep(upkeep);
}

/*
 * A bit for each heap page that a sealed run names.  No other page has a row to find,
 * so a small partial index does not cost a scan of its whole table.  The map's copy of
 * the metapage is from the seal, and nobody else changes those runs.
 */
static uint8 *
find_sealed_pages(BfMap *map, uint64 *page_count)
{
	uint8 *is_named;

	*page_count = 0;
	for (uint32 run = 0; run < map->meta.run_count; run++)
		*page_count =
			Max(*page_count, map->meta.runs[run].heap_pages.last + UINT64_C(1));
	is_named = palloc0(*page_count / 8 + 1);

	for (int run = 0; run < (int) map->meta.run_count; run++)
	{
		BfRunReader reader;
		BfPairStream *stream = bf_read_run(&reader, map, run, 0, PG_UINT32_MAX);

		Assert(map->meta.runs[run].role == BF_RUN_SEALED);
		for (; bf_stream_has_pair(stream); bf_vacuum_delay_point())
			for (; stream->next < stream->end; stream->next++)
			{
				BlockNumber page = bf_pair_page(*stream->next);

				if (unlikely(page >= *page_count))
					bf_damaged_page(map->index, BF_META_PAGE);
				is_named[page / 8] |= 1 << (page % 8);
			}
	}
	if (map->outdated != 0)
		bf_damaged_page(map->index, map->outdated);
	return is_named;
}

/*
 * A mending that was abandoned has given up the low hashes of the old version, and not
 * written the high ones of the new.  So rows may be on pages that no run names.
 */
static void
read_rows(BfReplacement *replacement, const IndexVacuumInfo *vacuum)
{
	bool reads_all = replacement->map->meta.hash_state != BF_HASHES_UNIFORM;
	uint64 page_count;
	uint8 *is_named = find_sealed_pages(replacement->map, &page_count);
	BfTableReader *table = bf_open_table_reader(vacuum);

	for (BlockNumber page = 0; page < bf_pages_to_read(table); page++)
		if (reads_all || (page < page_count && is_named[page / 8] >> (page % 8) & 1))
			bf_read_table_page(table, page, bf_take_row, replacement);
	replacement->horizon = bf_close_table_reader(table);
}

static void
pause_after_step(uint64 pairs_done, uint64 pairs)
{
	bf_vacuum_delay_point();
}

static void
rebuild(BfMap *map, const IndexVacuumInfo *vacuum, uint64 hash_version)
{
	BfReplacement replacement = {.map = map,
								 .sorter = bf_new_sorter(bf_rebuild_memory()),
								 .after_step = pause_after_step};

	seal(map, hash_version);
	read_rows(&replacement, vacuum);

	/* ALTER TYPE waits for no lock of ours. */
	if (bf_map_hash_version(map) != hash_version)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("a type of the index was altered during the rebuild"));
	bf_replace_sealed_runs(&replacement);
	bf_report_rebuild(vacuum);
}

static void
record_staleness(BfMap *map, double share)
{
	BfUpkeep *upkeep = bf_begin_upkeep(map, true);

	if (upkeep->draft.stale_share != (float4) share)
	{
		upkeep->draft.stale_share = (float4) share;
		bf_commit_upkeep(upkeep);
	}
	bf_end_upkeep(upkeep);
}

static void
shed(const IndexVacuumInfo *vacuum)
{
	BfMap *map = bf_get_map(vacuum->index);
	uint64 hash_version = bf_map_hash_version(map);

	bf_read_map_meta(map, NULL);
	if (bf_has_hash_version(&map->meta, hash_version))
	{
		double share = bf_sample_staleness(map, vacuum);

		record_staleness(map, share);
		if (share < STALE_SHARE_TO_REBUILD)
			return;
	}
	rebuild(map, vacuum, hash_version);
}

IndexBulkDeleteResult *
bf_map_vacuum(IndexVacuumInfo *info, IndexBulkDeleteResult *result)
{
	if (bf_is_time_for_upkeep(info) && bf_try_in_vacuum(info, tidy) &&
		!bf_try_in_vacuum(info, shed))
		bf_try_in_vacuum(info, tidy);
	return bf_end_index_vacuum(info, result);
}
