/*
 * inspect.c
 *		bloom_index_info, bloom_index_snapshot, and the rows of bloom_indexes.
 */
#include "postgres.h"

#include "core/combine.h"
#include "index/index.h"
#include "index/live.h"
#include "index/page.h"
#include "index/router.h"
#include "index/sample.h"
#include "type/inspect.h"
#include "type/memory.h"
#include "type/report.h"
#include "type/value.h"

#include "access/genam.h"
#include "funcapi.h"
#include "storage/predicate.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

/* Opens a filter of a target to read all of it. */
static Relation
open_filter(Oid filter, BfMeta *meta)
{
	Relation index = index_open(filter, NoLock);

	PredicateLockRelation(index, GetActiveSnapshot());
	*meta = *bf_read_meta(index);
	return index;
}

/* With no layer yet.  The target is that of the options until a filter has its own. */
static void
describe_filter(BfFilter *filter, const BfTarget *target)
{
	Relation index = index_open(target->index, NoLock);

	bf_init(filter, &bf_blocked_kind, bf_index_options(index).error_rate);
	filter->key_type = target->key.type;
	index_close(index, NoLock);
}

/* Over partitions, the first layers count as one, and so do the second. */
static void
sum_layers(BfFilter *sum, const BfMeta *meta)
{
	sum->target = sum->layer_count == 0 ? meta->target : Max(sum->target, meta->target);
	for (int i = 0; i < meta->layer_count; i++)
	{
		if (i == sum->layer_count)
			sum->layers[sum->layer_count++] = meta->layers[i];
		else
		{
			sum->layers[i].capacity += meta->layers[i].capacity;
			sum->layers[i].bits += meta->layers[i].bits;
		}
	}
}

/* The figures of filters that a key is probed in together. */
static BfStats
measure_filters(const BfFilters *filters, BfFilter *sum, int64 *bytes)
{
	BfStats total = {.error_rate = filters->uncovered};
	const BfLayer unscreened = {0};
	ListCell *cell;

	foreach(cell, filters->indexes)
	{
		BfMeta meta;
		Relation index = open_filter(lfirst_oid(cell), &meta);

		sum_layers(sum, &meta);
		bf_sum_stats(&total, &unscreened,
					 bf_sample_index(index, &meta, MaxBlockNumber));
		if (!bf_live_is_complete(index))
			total.error_rate = 1;
		*bytes += (int64) RelationGetNumberOfBlocks(index) * BLCKSZ;
		index_close(index, NoLock);
	}
	return total;
}

BF_SQL_FUNCTION(bf_sql_index_info);
Datum
bf_sql_index_info(PG_FUNCTION_ARGS)
{
	const BfTarget *target = bf_target(PG_GETARG_OID(0));
	const BfFilters *routes;
	int route_count = bf_routes(target, &routes);
	BfStats total = {0};
	int64 bytes = 0;
	BfFilter sum;

	describe_filter(&sum, target);
	for (int i = 0; i < route_count; i++)
	{
		BfStats route = measure_filters(&routes[i], &sum, &bytes);

		total.bits_set += route.bits_set;
		total.keys += route.keys;
		total.error_rate = Max(total.error_rate, route.error_rate);
	}
	return bf_info_row(fcinfo, &sum, total, bytes);
}

static void
refuse_snapshot(const BfTarget *target)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("bloomfilter index \"%s\" does not cover all rows of its table",
			   get_rel_name(target->index)),
		errdetail(
			"It is invalid or newer than this transaction can use, or a partition or child has no such index."),
		errhint("Build the filter from the rows with bloom_agg."));
}

/* Gives a filter with no layers a copy of an index's. */
static void
copy_layers(BfFilter *copy, const BfTarget *target, Oid filter, const BfHost *host)
{
	BfMeta meta;
	Relation index = open_filter(filter, &meta);

	if (!bf_live_is_complete(index))
		refuse_snapshot(target);
	copy->target = meta.target;
	for (int i = 0; i < meta.layer_count; i++)
	{
		BfStatus status = bf_append_layer(copy, &meta.layers[i], host);

		if (status == BF_TOO_LARGE)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("bloomfilter index \"%s\" is too large for a bloom value",
						   RelationGetRelationName(index)),
					errdetail("A value is at most %d MB.", BF_MAX_MEGABYTES));
		bf_check(status);
		for (BlockNumber page = 0; page < bf_layer_pages(&meta.layers[i]); page++)
			bf_read_page(index, &meta.layers[i], page, NULL,
						 copy->layers[i].data + page * BF_PAGE_BYTES);
	}
	index_close(index, NoLock);
}

BF_SQL_FUNCTION(bf_sql_index_snapshot);
Datum
bf_sql_index_snapshot(PG_FUNCTION_ARGS)
{
	const BfTarget *target = bf_target(PG_GETARG_OID(0));
	BfHost host = bf_host(CurrentMemoryContext);
	BfFilter all;
	BfUnion united;
	Datum value;

	if (target->filters.uncovered)
		refuse_snapshot(target);
	describe_filter(&all, target);
	if (target->filters.indexes != NIL)
		copy_layers(&all, target, linitial_oid(target->filters.indexes), &host);

	bf_union_init(&united, &all, &host);
	for (int i = 1; i < list_length(target->filters.indexes); i++)
	{
		BfFilter partition;

		describe_filter(&partition, target);
		copy_layers(&partition, target, list_nth_oid(target->filters.indexes, i),
					&host);
		bf_check(bf_unite(&united, &partition));
		bf_release(&partition, &host);
	}
	if (list_length(target->filters.indexes) > 1)
		bf_warn_if_over_target(&all, bf_union_error_rate(&united));

	value = bf_value_make(&all);
	bf_release(&all, &host);
	return value;
}

/* Whether the index itself is of no use until it is rebuilt. */
static bool
is_broken(const BfTarget *target)
{
	if (get_rel_relkind(target->index) == RELKIND_PARTITIONED_INDEX)
		return false;
	return !list_member_oid(target->filters.indexes, target->index);
}

/* A row if the user may probe the index, and otherwise none. */
BF_SQL_FUNCTION(bf_sql_index_upkeep);
Datum
bf_sql_index_upkeep(PG_FUNCTION_ARGS)
{
	const BfTarget *target = bf_resolve_target(PG_GETARG_OID(0), DEBUG1);
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	double all_keys = 0;
	double stale_keys = 0;
	bool would_pay;
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	if (target == NULL)
		return (Datum) 0;

	would_pay = is_broken(target);
	foreach(cell, target->filters.indexes)
	{
		BfMeta meta;
		Relation index = open_filter(lfirst_oid(cell), &meta);
		BfStats survey = bf_sample_index(index, &meta, BF_SURVEY_PAGES);

		all_keys += survey.keys;
		stale_keys += meta.stale_keys;
		would_pay |= bf_reason_to_reindex(index, &meta, survey) != NULL;
		index_close(index, NoLock);
	}
	tuplestore_putvalues(result->setResult, result->setDesc,
						 (Datum[]){ObjectIdGetDatum(target->index),
								   Float8GetDatum(stale_keys / Max(all_keys, 1)),
								   BoolGetDatum(would_pay)},
						 (bool[3]){0});
	return (Datum) 0;
}
