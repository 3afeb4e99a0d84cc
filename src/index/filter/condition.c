/*
 * condition.c
 *		What is wrong with an index, as far as its own pages tell.
 */
#include "postgres.h"

#include "core/budget.h"
#include "index/filter/condition.h"
#include "index/filter/index.h"
#include "index/filter/sample.h"

#include "access/table.h"

/*
 * A survey's error rate can be some percent off, so between these multiples of the
 * target every page is read.
 */
#define CLEARLY_UNDER 0.8
#define CLEARLY_OVER 1.5

bool
bf_has_wrong_rate(Relation index, const BfMeta *meta, BfStats survey)
{
	BfMeta latest;

	if (bf_index_rebuild_rate(index, meta->target) != meta->target)
		return true;
	if (survey.error_rate >= meta->target * CLEARLY_UNDER &&
		survey.error_rate <= meta->target * CLEARLY_OVER)
		survey = bf_sample_index(index, &latest, MaxBlockNumber);
	return bf_misses_target(survey.error_rate, meta->target);
}

static bool
has_more_keys_than_rows(Relation index, double keys)
{
	Relation table = table_open(index->rd_index->indrelid, NoLock);
	double rows = table->rd_rel->reltuples;

	table_close(table, NoLock);
	return rows >= 0 && keys * (1 - BF_STALE_SHARE) > rows;
}

const char *
bf_reason_to_reindex(Relation index, const BfMeta *meta, BfStats survey)
{
	if (meta->state != BF_INDEX_COMPLETE)
		return "It lacks the keys of some rows, and so matches every key.";
	if (meta->is_format_1 &&
		(meta->layer_count > 1 || has_more_keys_than_rows(index, survey.keys) ||
		 bf_has_wrong_rate(index, meta, survey)))
		return "VACUUM cannot rebuild an index of release 0.1.0 that ALTER EXTENSION "
			   "UPDATE has not converted.";
	return NULL;
}
