/*
 * probe.c
 *		Probing a bloom value for all the rows of a page.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "plan/batch/probe.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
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
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);

	/* With no parent it is not compiled, which would not pay for one evaluation. */
	probe->filter_expression =
		ExecInitExprWithParams(probe->call.filter, estate->es_param_list_info);
	probe->filter_context = CreateExprContext(estate);
	bf_prober_init(&probe->prober, exprType((Node *) probe->call.key),
				   probe->call.collation, estate->es_query_cxt);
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

static inline Datum
compute_key(const BfPageProbe *probe, BfPageRows *rows, int row, uint8 *has_key)
{
	ExprContext *context = probe->scan->ps_ExprContext;
	bool isnull;
	Datum key;

	CHECK_FOR_INTERRUPTS();
	bf_store_page_row(rows, row, context->ecxt_scantuple);
	key = ExecEvalExpr(probe->key_expression, context, &isnull);
	*has_key = !isnull;
	return key;
}

/* Hashes the keys that are not NULL, and says which rows have one. */
static BfHashes
hash_keys(BfPageProbe *probe, BfPageRows *rows, BfHashBuffer *buffer, uint8 *has_key)
{
	MemoryContext row_context = probe->scan->ps_ExprContext->ecxt_per_tuple_memory;
	bool is_column = probe->column.number != 0;
	Datum values[BF_PAGE_ROWS];
	BfKeyReader *reader = NULL;
	BfWidth width = BF_ONE_WORD;
	size_t count = 0;

	Assert(CurrentMemoryContext == row_context);
	if (is_column)
		bf_read_column(rows, probe->column, values, has_key);
	for (int row = 0; row < rows->count; row++)
	{
		Datum key;

		bf_drop_garbage(row_context);
		key = is_column ? values[row] : compute_key(probe, rows, row, &has_key[row]);
		if (!has_key[row])
			continue;
		if (unlikely(reader == NULL))
		{
			bf_prober_select(&probe->prober, probe->filter.value, 1, key);
			reader = probe->prober.selected->reader;
			width = bf_reader_width(reader);
		}
		bf_put_hash(buffer, width, count++, bf_read_hash(reader, key));
	}
	return bf_hashes(buffer->words, count, width);
}

void
bf_probe_page(BfPageProbe *probe, BfPageRows *rows, double least_share)
{
	int count = rows->count;
	BfHashBuffer buffer;
	uint8 keep[BF_PAGE_ROWS];
	uint8 found[BF_PAGE_ROWS];
	BfHashes hashes = hash_keys(probe, rows, &buffer, keep);
	int removed;

	if (hashes.count > 0)
	{
		bf_prober_probe_again(&probe->prober, probe->filter.value, hashes, found);
		bf_note_filter_size(&probe->meter,
							bf_image_size(probe->prober.selected->cache.filter));
		for (int row = 0, place = 0; row < count; row++)
		{
			uint8 has_key = keep[row];

			keep[row] = has_key && found[place] != probe->call.is_negated;
			place += has_key;
		}
	}
	removed = bf_keep_page_rows(rows, keep);
	bf_count_probes(&probe->meter, count, removed, least_share);
	InstrCountFiltered1(probe->scan, removed);
}

static bool
awaits_subquery(const BfPageProbe *probe)
{
	const Param *parameter = (const Param *) probe->call.filter;

	return IsA(parameter, Param) && parameter->paramkind == PARAM_EXEC &&
		   probe->scan->state->es_param_exec_vals[parameter->paramid].execPlan != NULL;
}

void
bf_prefetch_for_page(BfPageProbe *probe, BfPageRows *rows)
{
	const BfProbeCache *cache;
	BfHashBuffer buffer;
	uint8 has_key[BF_PAGE_ROWS];
	BfHashes hashes;

	Assert(IsA(probe->call.filter, Const) || IsA(probe->call.filter, Param));
	if (!probe->has_filter && !awaits_subquery(probe))
		bf_fetch_probe_filter(probe);
	if (!bf_can_probe_page(probe) || !bf_page_probe_never_fails(probe))
		return;
	cache = &probe->prober.selected->cache;
	if (cache->in_slices || bf_image_size(cache->filter) <= LARGE_FILTER_BYTES)
		return;
	hashes = hash_keys(probe, rows, &buffer, has_key);
	if (hashes.count > 0)
		bf_prefetch(cache->filter, hashes);
}
