/*
 * probe.c
 *		Probing a bloom value for all the rows of a page.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "plan/batch/probe.h"

#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

/* A smaller filter stays in the processor's cache during a scan. */
#define LARGE_FILTER_BYTES ((size_t) 1024 * 1024)

BfPageProbe *
bf_new_page_probe(const BfProbeCall *call, PlanState *scan)
{
	BfPageProbe *probe = palloc0(sizeof(BfPageProbe));
	AttrNumber column = bf_plain_column(call->key);

	probe->call = *call;
	probe->scan = scan;
	if (column != 0)
		probe->column = bf_describe_column(
			RelationGetDescr(((ScanState *) scan)->ss_currentRelation), column);
	else
		probe->key_expression = ExecInitExpr(call->key, scan);
	return probe;
}

/* This waits for the first use, since many scans of partitions never run. */
static void
set_up(BfPageProbe *probe)
{
	EState *estate = probe->scan->state;
	Oid type = exprType((Node *) probe->call.key);
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);

	/* With no parent it is not compiled, which would not pay for one evaluation. */
	probe->filter_expression =
		ExecInitExprWithParams(probe->call.filter, estate->es_param_list_info);
	probe->filter_context = CreateExprContext(estate);
	if (probe->call.keys != BF_ONE_KEY)
	{
		type = get_base_element_type(type);
		get_typlenbyvalalign(type, &probe->elements.length, &probe->elements.by_value,
							 &probe->elements.alignment);
	}
	bf_prober_init(&probe->prober, type, probe->call.collation, estate->es_query_cxt);
	MemoryContextSwitchTo(caller);
}

void
bf_fetch_probe_filter(BfPageProbe *probe)
{
	if (probe->filter_expression == NULL)
		set_up(probe);
	ResetExprContext(probe->filter_context);
	probe->filter.value = ExecEvalExprSwitchContext(
		probe->filter_expression, probe->filter_context, &probe->filter.isnull);
	probe->has_filter = true;
}

void
bf_forget_probe_filter(BfPageProbe *probe)
{
	probe->has_filter = false;
}

bool
bf_page_probe_never_fails(BfPageProbe *probe)
{
	Assert(bf_can_probe_page(probe));
	return bf_prober_select_safely(&probe->prober, probe->filter.value, 1);
}

BfKeyReader *
bf_select_probe_filter(BfPageProbe *probe, Datum any_key)
{
	bf_prober_select(&probe->prober, probe->filter.value, 1, any_key);
	return probe->prober.selected->reader;
}

void
bf_probe_hashes(BfPageProbe *probe, BfHashes hashes, uint8 *found)
{
	bf_prober_probe_again(&probe->prober, probe->filter.value, hashes, found);
	bf_note_filter_size(&probe->meter,
						bf_image_size(probe->prober.selected->cache.filter));
}

/* Hashes the keys that are not NULL, and says which rows have one. */
static BfHashes
hash_keys(BfPageProbe *probe, BfPageRows *rows, BfHashBuffer *buffer, uint8 *has_key)
{
	Datum values[BF_PAGE_ROWS];
	BfKeyReader *reader = NULL;
	BfWidth width = BF_ONE_WORD;
	size_t count = 0;

	bf_start_page_keys(probe, rows, values, has_key);
	for (int row = 0; row < rows->count; row++)
	{
		Datum key = bf_page_key(probe, rows, row, values, has_key);

		if (!has_key[row])
			continue;
		if (unlikely(reader == NULL))
		{
			reader = bf_select_probe_filter(probe, key);
			width = bf_reader_width(reader);
		}
		bf_put_hash(buffer, width, count++, bf_read_hash(reader, key));
	}
	return bf_hashes(buffer->words, count, width);
}

static void
answer_for_keys(BfPageProbe *probe, BfPageRows *rows, uint8 *answers)
{
	BfHashBuffer buffer;
	uint8 found[BF_PAGE_ROWS];
	BfHashes hashes = hash_keys(probe, rows, &buffer, answers);

	if (hashes.count == 0)
		return;
	bf_probe_hashes(probe, hashes, found);
	for (int row = 0, place = 0; row < rows->count; row++)
	{
		uint8 has_key = answers[row];

		answers[row] = has_key && found[place] != probe->call.is_negated;
		place += has_key;
	}
}

void
bf_probe_page(BfPageProbe *probe, BfPageRows *rows, double least_share)
{
	int count = rows->count;
	uint8 answers[BF_PAGE_ROWS];
	int removed;

	if (probe->call.keys == BF_ONE_KEY)
		answer_for_keys(probe, rows, answers);
	else
		bf_answer_for_arrays(probe, rows, answers);
	removed = bf_keep_page_rows(rows, answers);
	bf_count_probes(&probe->meter, count, removed, least_share);
	InstrCountFiltered1(probe->scan, removed);
}

/*
 * A subquery may not have run yet, and a worker is sent only the results that it needs.
 */
static bool
is_at_hand(const BfPageProbe *probe)
{
	const Param *parameter = (const Param *) probe->call.filter;
	const ParamExecData *result;

	Assert(IsA(parameter, Const) || IsA(parameter, Param));
	if (!IsA(parameter, Param) || parameter->paramkind != PARAM_EXEC)
		return true;
	result = &probe->scan->state->es_param_exec_vals[parameter->paramid];
	return result->execPlan == NULL && DatumGetPointer(result->value) != NULL;
}

void
bf_prefetch_for_page(BfPageProbe *probe, BfPageRows *rows)
{
	const BfProbeCache *cache;
	BfHashBuffer buffer;
	uint8 has_key[BF_PAGE_ROWS];
	BfHashes hashes;

	if (!is_at_hand(probe))
		return;
	bf_fetch_probe_filter(probe);
	if (!bf_can_probe_page(probe) || !bf_page_probe_never_fails(probe))
		return;
	cache = &probe->prober.selected->cache;
	if (cache->in_slices || bf_image_size(cache->filter) <= LARGE_FILTER_BYTES ||
		!bf_column_is_narrow(rows, probe->column))
		return;
	hashes = hash_keys(probe, rows, &buffer, has_key);
	if (hashes.count > 0)
		bf_prefetch(cache->filter, hashes);
}
