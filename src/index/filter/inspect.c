/*
 * inspect.c
 *		bloom_index_info, bloom_index_snapshot, and the rows of bloom_indexes.
 *
 * Each reads one partition's filter at a time, and keeps no lock afterwards.  So a
 * query of bloom_indexes fits in the lock table, however many indexes there are.
 */
#include "postgres.h"

#include <math.h>

#include "core/combine.h"
#include "index/filter/condition.h"
#include "index/filter/index.h"
#include "index/filter/live.h"
#include "index/filter/layer_page.h"
#include "index/filter/router.h"
#include "index/filter/sample.h"
#include "index/filter/walk.h"
#include "pg/memory.h"
#include "pg/report.h"
#include "type/inspect.h"
#include "type/value.h"

#include "access/genam.h"
#include "funcapi.h"
#include "storage/predicate.h"
#include "utils/builtins.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

/* What has been measured of a resolved index's filters. */
typedef struct Figures
{
	const BfResolvedIndex *resolved;
	BfFilter sum; /* the layers, with no data */
	BfStats total;
	BfStats route; /* of the filters that a key is probed in together */
	int64 bytes;
	int64 asked;
	int64 closed;

	/* VACUUM counts stale keys from a sample, so their share is of the same sample. */
	double sampled_keys;
	double stale_keys;
	bool own_filter_works;
	bool reindex_would_pay;
} Figures;

/* The union of a resolved index's filters so far. */
typedef struct Copy
{
	const BfResolvedIndex *resolved;
	BfHost host;
	BfFilter all;
	BfUnion united;
	int filters;
} Copy;

/* Under SERIALIZABLE, a reader of the whole filter conflicts with every insert. */
static void
lock_all_keys(Relation index)
{
	PredicateLockRelation(index, GetActiveSnapshot());
}

/* Starts a filter with no layers, and with the error rate of the index's options. */
static void
describe_filter(BfFilter *filter, const BfResolvedIndex *resolved)
{
	Relation index = index_open(resolved->index, NoLock);

	bf_init(filter, &bf_blocked_kind, bf_index_options(index).error_rate);
	filter->key_type = resolved->key.type;
	index_close(index, NoLock);
}

/*
 * The partitions' first layers are shown as one layer, their second as one, and so on.
 */
static void
sum_layers(BfFilter *sum, const BfMeta *meta)
{
	sum->target = sum->layer_count == 0 ? meta->target : Max(sum->target, meta->target);
	for (int i = 0; i < meta->layer_count; i++)
	{
		if (i == sum->layer_count)
			sum->layers[sum->layer_count++] = meta->layers[i].base;
		else
		{
			sum->layers[i].capacity += meta->layers[i].base.capacity;
			sum->layers[i].bits += meta->layers[i].base.bits;
		}
	}
}

static int64
statistic(PGFunction function, Relation index)
{
	return DatumGetInt64(
		DirectFunctionCall1(function, ObjectIdGetDatum(RelationGetRelid(index))));
}

static void
measure_filter(Relation index, void *state)
{
	const BfLayer unscreened = {0};
	Figures *figures = state;
	BfMeta meta;
	BfStats survey;

	if (index == NULL)
	{
		figures->route.error_rate = 1;
		return;
	}
	lock_all_keys(index);
	bf_sum_stats(&figures->route, &unscreened,
				 bf_sample_index(index, &meta, MaxBlockNumber));
	sum_layers(&figures->sum, &meta);
	if (!bf_live_is_complete(index) || bf_predates_layers(&meta))
		figures->route.error_rate = 1;
	figures->bytes += (int64) RelationGetNumberOfBlocks(index) * BLCKSZ;
	figures->asked += statistic(pg_stat_get_numscans, index);
	figures->closed += statistic(pg_stat_get_tuples_returned, index);

	survey = bf_sample_index(index, &meta, BF_SURVEY_PAGES);
	figures->sampled_keys += survey.keys;
	figures->stale_keys += meta.stale_keys;
	figures->own_filter_works |= RelationGetRelid(index) == figures->resolved->index;
	figures->reindex_would_pay |= bf_reason_to_reindex(index, &meta, survey) != NULL;
}

/* A key takes one route, so the error rate is that of the worst. */
static bool
measure_route(BfWalk *walk, int route)
{
	Figures *figures = walk->state;

	figures->route = (BfStats){0};
	if (!bf_walk_route(walk, route))
		return false;
	figures->total.bits_set += figures->route.bits_set;
	figures->total.keys += figures->route.keys;
	figures->total.error_rate =
		Max(figures->total.error_rate, figures->route.error_rate);
	return true;
}

/* Returns false after a refusal below ERROR. */
static bool
measure(Figures *figures, BfResolvedIndex *resolved, Oid named, int level)
{
	BfWalk walk = {.resolved = resolved,
				   .level = level,
				   .visit = measure_filter,
				   .state = figures};
	bool readable = true;

	if (!bf_resolve_index(resolved, named, BF_READ_FIGURES, level))
		return false;
	*figures = (Figures){.resolved = resolved};
	describe_filter(&figures->sum, resolved);

	if (resolved->router == NULL)
		readable = measure_route(&walk, BF_WHOLE_TABLE);
	for (int route = 0; readable && route < bf_partition_routes(resolved); route++)
		readable = measure_route(&walk, route);

	/*
	 * An index that cannot answer needs a rebuild, unless it is just a partitioned one.
	 */
	figures->reindex_would_pay |=
		!figures->own_filter_works && get_rel_relkind(resolved->index) == RELKIND_INDEX;
	bf_unlock_resolved(resolved);
	return readable;
}

BF_SQL_FUNCTION(bf_sql_index_info);
Datum
bf_sql_index_info(PG_FUNCTION_ARGS)
{
	BfResolvedIndex resolved = {0};
	Figures figures;

	if (!measure(&figures, &resolved, PG_GETARG_OID(0), ERROR))
		pg_unreachable();
	return bf_info_row(fcinfo, &figures.sum, figures.total, figures.bytes);
}

static int64
total_capacity(const BfFilter *filter)
{
	uint64 capacity = 0;

	for (int i = 0; i < filter->layer_count; i++)
		capacity += filter->layers[i].capacity;
	return (int64) capacity;
}

/* The catalog of 0.1.0 declares just the first three columns, and gets just those. */
static void
put_upkeep_row(const ReturnSetInfo *result, const Figures *figures)
{
	Datum values[] = {
		ObjectIdGetDatum(figures->resolved->index),
		Float8GetDatum(figures->stale_keys / Max(figures->sampled_keys, 1)),
		BoolGetDatum(figures->reindex_would_pay),
		CStringGetTextDatum(bf_key_type_name(figures->sum.key_type.codes)),
		Int64GetDatum(total_capacity(&figures->sum)),
		Int64GetDatum(llround(figures->total.keys)),
		Float8GetDatum(figures->sum.target),
		Float8GetDatum(figures->total.error_rate),
		Int32GetDatum(figures->sum.layer_count),
		Int64GetDatum(figures->bytes),
		Int64GetDatum(figures->asked),
		Int64GetDatum(figures->closed)};
	bool nulls[lengthof(values)] = {0};

	Assert(result->setDesc->natts <= (int) lengthof(values));
	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* A row if the index is still there and the user may see its figures, or else none. */
BF_SQL_FUNCTION(bf_sql_index_upkeep);
Datum
bf_sql_index_upkeep(PG_FUNCTION_ARGS)
{
	BfResolvedIndex resolved = {0};
	Figures figures;

	InitMaterializedSRF(fcinfo, 0);
	if (measure(&figures, &resolved, PG_GETARG_OID(0), DEBUG1))
		put_upkeep_row((ReturnSetInfo *) fcinfo->resultinfo, &figures);
	return (Datum) 0;
}

static void
refuse_snapshot(const BfResolvedIndex *resolved)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("bloomfilter index \"%s\" does not cover all rows of its table",
			   get_rel_name(resolved->index)),
		errdetail(
			"It is invalid or newer than this transaction can use, or a partition or child has no such index."),
		errhint("Build the filter from the rows with bloom_agg."));
}

/* Returns false if one of the layers is gone. */
static bool
try_to_copy(BfFilter *copy, Relation index, const BfMeta *meta, const BfHost *host)
{
	Assert(copy->layer_count == 0);
	copy->target = meta->target;
	for (int i = 0; i < meta->layer_count; i++)
	{
		BfStatus status = bf_append_layer(copy, &meta->layers[i].base, host);

		if (status == BF_TOO_LARGE)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("bloomfilter index \"%s\" is too large for a bloom value",
						   RelationGetRelationName(index)),
					errdetail("A value is at most %d MB.", BF_MAX_MEGABYTES));
		bf_check(status);
		for (BlockNumber page = 0; page < bf_layer_pages(&meta->layers[i]); page++)
			if (!bf_read_layer_page(index, &meta->layers[i], page, NULL,
									copy->layers[i].data + page * BF_PAGE_BYTES))
				return false;
	}
	return true;
}

/* Gives a filter with no layers a copy of an index's. */
static void
copy_layers(BfFilter *filter, Relation index, const Copy *copy)
{
	BfMeta meta;

	lock_all_keys(index);
	for (;;)
	{
		meta = *bf_read_meta(index);
		if (try_to_copy(filter, index, &meta, &copy->host))
			break;
		bf_release(filter, &copy->host);
	}
	if (bf_predates_layers(&meta))
		refuse_snapshot(copy->resolved);
}

static void
copy_filter(Relation index, void *state)
{
	Copy *copy = state;
	BfFilter partition;

	if (index == NULL || !bf_live_is_complete(index))
		refuse_snapshot(copy->resolved);
	if (copy->filters++ == 0)
	{
		copy_layers(&copy->all, index, copy);
		bf_union_init(&copy->united, &copy->all, &copy->host);
		return;
	}
	describe_filter(&partition, copy->resolved);
	copy_layers(&partition, index, copy);
	bf_check(bf_unite(&copy->united, &partition));
	bf_release(&partition, &copy->host);
}

BF_SQL_FUNCTION(bf_sql_index_snapshot);
Datum
bf_sql_index_snapshot(PG_FUNCTION_ARGS)
{
	BfResolvedIndex resolved = {0};
	Copy copy = {.resolved = &resolved, .host = bf_host(CurrentMemoryContext)};
	BfWalk walk = {
		.resolved = &resolved, .level = ERROR, .visit = copy_filter, .state = &copy};
	Datum value;

	bf_resolve_index(&resolved, PG_GETARG_OID(0), BF_READ_KEYS, ERROR);
	describe_filter(&copy.all, &resolved);
	bf_walk_route(&walk, BF_WHOLE_TABLE);
	bf_unlock_resolved(&resolved);
	if (copy.filters > 1)
		bf_warn_if_over_target(&copy.all, bf_union_error_rate(&copy.united));

	value = bf_value_make(&copy.all);
	bf_release(&copy.all, &copy.host);
	return value;
}
