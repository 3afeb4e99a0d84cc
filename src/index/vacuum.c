/*
 * vacuum.c
 *		VACUUM removes no key.  It estimates how many are stale, and says when a
 *		rebuild would pay.
 */
#include "postgres.h"

#include "index/index.h"
#include "index/sample.h"

#include "access/genam.h"
#include "access/table.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"

/* A rebuild pays from this share of stale keys, if they are more than a handful. */
#define STALE_SHARE 0.4
#define LEAST_STALE_KEYS 10000

/* Or from this many layers, since a probe for an absent key reads a page of each. */
#define MANY_LAYERS 3

static bool
is_stale(double keys, double stale_keys)
{
	return stale_keys >= Max(keys * STALE_SHARE, LEAST_STALE_KEYS);
}

bool
bf_reindex_would_pay(int layers, double keys, double stale_keys)
{
	return layers >= MANY_LAYERS || is_stale(keys, stale_keys);
}

/* A concurrent build also asks this for the rows held, and so adds them all again. */
IndexBulkDeleteResult *
bf_index_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *result,
					 IndexBulkDeleteCallback callback, void *state)
{
	return result;
}

/* A partial index has the share of the rows that the last ANALYZE or build found. */
static double
indexed_share(Relation index)
{
	Relation table;
	double rows;

	if (RelationGetIndexPredicate(index) == NIL)
		return 1;
	table = table_open(index->rd_index->indrelid, NoLock);
	rows = table->rd_rel->reltuples;
	table_close(table, NoLock);
	return rows > 0 ? Min(Max(index->rd_rel->reltuples, 0) / rows, 1) : 1;
}

static void
advise_reindex(Relation index, const BfMeta *meta, double keys)
{
	ereport(
		MyBackendType == B_AUTOVAC_WORKER ? LOG : NOTICE,
		errmsg("bloomfilter index \"%s\" would be smaller and faster if rebuilt",
			   RelationGetRelationName(index)),
		is_stale(keys, meta->stale_keys)
			? errdetail("An estimated %.0f%% of its keys are no longer in the table.",
						100 * meta->stale_keys / keys)
			: errdetail("It has grown to %d layers, and a probe reads a page of each.",
						meta->layer_count),
		errhint("Run REINDEX INDEX CONCURRENTLY on it."));
}

IndexBulkDeleteResult *
bf_index_vacuum(IndexVacuumInfo *info, IndexBulkDeleteResult *result)
{
	Relation index = info->index;
	double stale_keys;
	double keys;
	BfMeta meta;

	if (info->analyze_only || info->num_heap_tuples < 0)
		return NULL;
	result = palloc0(sizeof(IndexBulkDeleteResult));
	result->num_pages = RelationGetNumberOfBlocks(index);
	result->num_index_tuples = info->num_heap_tuples * indexed_share(index);

	/* A lower bound, since rows may share a key. */
	meta = *bf_read_meta(index);
	keys = bf_sample_index(index, &meta, BF_SURVEY_PAGES).keys;
	stale_keys = Max(keys - result->num_index_tuples, 0);

	bf_lock_meta(index, &meta);
	if (meta.stale_keys != stale_keys)
	{
		meta.stale_keys = stale_keys;
		bf_write_meta(index, &meta);
	}
	bf_unlock_meta(index);

	if (bf_reindex_would_pay(meta.layer_count, keys, stale_keys))
		advise_reindex(index, &meta, keys);
	return result;
}
