/*
 * vacuum.c
 *		Deciding when VACUUM counts the table's keys, and when it rebuilds the index.
 *
 * A filter cannot list its keys, so only a scan of the table tells how many are stale.
 * Each removed row makes at most one key stale, and the metapage adds those rows up.
 * The table is scanned when the sum says that a rebuild may pay, and enough has changed
 * since the last scan.  So upkeep costs a constant for each row that changes.
 */
#include "postgres.h"

#include <math.h>

#include "index/catalog.h"
#include "index/filter/condition.h"
#include "index/filter/generation.h"
#include "index/filter/index.h"
#include "index/filter/sample.h"
#include "index/filter/shrink.h"
#include "index/filter/table_sample.h"
#include "index/rebuild.h"

#include "access/xact.h"
#include "miscadmin.h"

/* For each row that changes, upkeep may do the work of reading this many. */
#define WORK_PER_CHANGE 10

/* Writing a page of a layer takes as long as reading about this many rows. */
#define WORK_PER_PAGE 100

/* A rebuild is followed by another if the index has had to grow meanwhile. */
#define MOST_ROUNDS 3

/* Only a heap can be read as a rebuild must, and nobody uses an invalid index. */
static bool
gets_upkeep(Relation index)
{
	return bf_is_heap(index->rd_index->indrelid) && index->rd_index->indisvalid;
}

static void
note_removed_rows(const IndexVacuumInfo *vacuum)
{
	double rows = bf_sample_table(vacuum).dead_rows;
	BfMeta meta;

	bf_lock_meta(vacuum->index, &meta);
	meta.last_count.rows_removed_since += rows;
	if (rows > 0 && !meta.is_format_1)
		bf_write_meta(vacuum->index, &meta);
	bf_unlock_meta(vacuum->index);
}

/*
 * There are no row pointers to delete.  A concurrent build calls this to list the rows
 * that the index holds.  It hears of none, and so inserts them all again, which is
 * harmless.
 */
IndexBulkDeleteResult *
bf_index_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *result,
					 IndexBulkDeleteCallback callback, void *state)
{
	if (!gets_upkeep(info->index))
		return result;
	if (BF_CAN_CATCH_ERRORS())
		bf_try_in_vacuum(info, note_removed_rows);
	else
		note_removed_rows(info);
	return result != NULL ? result : palloc0(sizeof(IndexBulkDeleteResult));
}

static bool
is_stale(double stale_keys, double keys)
{
	return stale_keys >= fmax(keys * BF_STALE_SHARE, 1);
}

/* New rows may fill the space of old ones, and may repeat keys, so both are counted. */
static bool
has_changed_enough(Relation index, const BfMeta *meta, const BfTableSample *table,
				   double filter_keys)
{
	const BfLastCount *last = &meta->last_count;
	const BfIndexLayer *layer = &meta->layers[0];
	double added =
		fmax(table->rows - last->table_rows, filter_keys - last->filter_keys);
	double layer_pages = (double) bf_layer_pages(layer) *
						 fmax((double) bf_index_capacity(index), 1) /
						 (double) layer->base.capacity;

	return (last->rows_removed_since + fmax(added, 0)) * WORK_PER_CHANGE >=
		   table->rows + table->pages + fmax(layer_pages, 1) * WORK_PER_PAGE;
}

static void
record_count(Relation index, const BfKeyCount *count)
{
	BfMeta meta;

	bf_lock_meta(index, &meta);
	meta.stale_keys = fmax(count->filter_keys - count->table_keys, 0);
	meta.last_count = (BfLastCount){.table_rows = count->table_rows,
									.filter_keys = count->filter_keys};
	bf_write_meta(index, &meta);
	bf_unlock_meta(index);
}

/* Returns whether it did. */
static bool
rebuild_if_due(const IndexVacuumInfo *vacuum, const BfMeta *meta, BfStats survey)
{
	Relation index = vacuum->index;
	bool has_wrong_rate = bf_has_wrong_rate(index, meta, survey);
	bool has_grown = meta->layer_count > 1;
	BfKeyCount count = {.filter_keys = survey.keys};
	BfTableSample table;

	if (!has_wrong_rate && !has_grown &&
		!is_stale(meta->stale_keys + meta->last_count.rows_removed_since, survey.keys))
		return false;
	table = bf_sample_table(vacuum);
	if (!has_wrong_rate && !has_changed_enough(index, meta, &table, survey.keys))
		return false;

	count.table_rows = table.rows;
	bf_count_table_keys(vacuum, &count);
	if (count.table_keys > (double) BF_MAX_LAYER_CAPACITY ||
		(!has_wrong_rate && !has_grown &&
		 !is_stale(survey.keys - count.table_keys, survey.keys)))
	{
		record_count(index, &count);
		return false;
	}
	bf_rebuild_filter(vacuum, count, bf_index_rebuild_rate(index, meta->target));
	return true;
}

/*
 * This follows a rebuild that freed most of the file, so it is paid for by that one's
 * changes.
 */
static void
give_back_space(const IndexVacuumInfo *vacuum, BfMeta meta, double keys)
{
	if (bf_should_move_forward(vacuum->index, &meta))
	{
		bf_rebuild_filter(vacuum,
						  (BfKeyCount){bf_sample_table(vacuum).rows, keys, keys},
						  meta.target);
		meta = *bf_read_meta(vacuum->index);
	}
	bf_shrink_file(vacuum->index, &meta);
}

static void
advise_reindex(Relation index, const char *reason)
{
	if (reason != NULL)
		ereport(MyBackendType == B_AUTOVAC_WORKER ? LOG : NOTICE,
				errmsg("bloomfilter index \"%s\" should be rebuilt",
					   RelationGetRelationName(index)),
				errdetail("%s", reason),
				errhint("Run REINDEX INDEX CONCURRENTLY on it."));
}

static void
look_after(const IndexVacuumInfo *vacuum)
{
	for (int round = 0; round < MOST_ROUNDS; round++)
	{
		BfMeta meta;
		BfStats survey = bf_sample_index(vacuum->index, &meta, BF_SURVEY_PAGES);

		if (meta.is_format_1 || meta.state != BF_INDEX_COMPLETE)
		{
			advise_reindex(vacuum->index,
						   bf_reason_to_reindex(vacuum->index, &meta, survey));
			return;
		}
		if (bf_is_being_rebuilt(&meta))
			bf_resume_rebuild(vacuum, bf_sample_table(vacuum).rows);
		else if (!rebuild_if_due(vacuum, &meta, survey))
		{
			give_back_space(vacuum, meta, survey.keys);
			return;
		}
	}
}

IndexBulkDeleteResult *
bf_index_vacuum(IndexVacuumInfo *info, IndexBulkDeleteResult *result)
{
	if (bf_is_time_for_upkeep(info) && gets_upkeep(info->index))
		bf_try_in_vacuum(info, look_after);
	return bf_end_index_vacuum(info, result);
}
