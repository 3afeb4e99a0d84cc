/*
 * vacuum.c
 *		VACUUM removes no key.  It estimates how many are stale, and says when a
 *		rebuild would pay.
 */
#include "postgres.h"

#include "core/budget.h"
#include "index/filter/index.h"
#include "index/filter/sample.h"

#include "access/genam.h"
#include "access/table.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"

/* A rebuild pays from this share of stale keys, if they are more than a handful. */
#define STALE_SHARE 0.4
#define LEAST_STALE_KEYS 10000

/* Or from this many layers, since a probe for an absent key reads a page of each. */
#define MANY_LAYERS 3

/*
 * Or from an error rate over the target.  A survey's estimate can be some percent off,
 * so between these multiples of the target every page is read.
 */
#define CLEARLY_UNDER 0.8
#define CLEARLY_OVER 1.5

static bool
is_stale(double keys, double stale_keys)
{
	return stale_keys >= Max(keys * STALE_SHARE, LEAST_STALE_KEYS);
}

/* The error rate, measured as exactly as it takes to compare it with this target. */
static double
rate_to_compare(Relation index, const BfMeta *meta, BfStats survey, double target)
{
	if (survey.error_rate < target * CLEARLY_UNDER ||
		survey.error_rate > target * CLEARLY_OVER)
		return survey.error_rate;
	return bf_sample_index(index, meta, MaxBlockNumber).error_rate;
}

char *
bf_reason_to_reindex(Relation index, const BfMeta *meta, BfStats survey)
{
	/* The option may have been lowered since the build, or the table attached. */
	double target = Min(meta->target, bf_index_options(index).error_rate);
	double rate;

	if (meta->state != BF_INDEX_COMPLETE)
		return pstrdup("It lacks the keys of some rows, and so matches every key.");
	rate = rate_to_compare(index, meta, survey, target);
	if (bf_misses_target(rate, target))
		return psprintf("Its error rate is %.3g, and should be at most %g.", rate,
						target);
	if (is_stale(survey.keys, meta->stale_keys))
		return psprintf("An estimated %.0f%% of its keys are no longer in the table.",
						100 * meta->stale_keys / survey.keys);
	if (meta->layer_count >= MANY_LAYERS)
		return psprintf("It has grown to %d layers, and a probe reads a page of each.",
						meta->layer_count);
	return NULL;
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
advise_reindex(Relation index, const BfMeta *meta, BfStats survey)
{
	char *reason = bf_reason_to_reindex(index, meta, survey);

	if (reason != NULL)
		ereport(MyBackendType == B_AUTOVAC_WORKER ? LOG : NOTICE,
				errmsg("bloomfilter index \"%s\" should be rebuilt",
					   RelationGetRelationName(index)),
				errdetail("%s", reason),
				errhint("Run REINDEX INDEX CONCURRENTLY on it."));
}

IndexBulkDeleteResult *
bf_index_vacuum(IndexVacuumInfo *info, IndexBulkDeleteResult *result)
{
	Relation index = info->index;
	double stale_keys;
	BfStats survey;
	BfMeta meta;

	if (info->analyze_only || info->num_heap_tuples < 0)
		return NULL;
	result = palloc0(sizeof(IndexBulkDeleteResult));
	result->num_pages = RelationGetNumberOfBlocks(index);
	result->num_index_tuples = info->num_heap_tuples * indexed_share(index);

	/* A lower bound, since rows may share a key. */
	meta = *bf_read_meta(index);
	survey = bf_sample_index(index, &meta, BF_SURVEY_PAGES);
	stale_keys = Max(survey.keys - result->num_index_tuples, 0);

	bf_lock_meta(index, &meta);
	if (meta.stale_keys != stale_keys)
	{
		meta.stale_keys = stale_keys;
		bf_write_meta(index, &meta);
	}
	bf_unlock_meta(index);

	advise_reindex(index, &meta, survey);
	return result;
}
