/*
 * scan.c
 *		Running a batch scan.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "plan/batch/conditions.h"
#include "plan/batch/own_pages.h"
#include "plan/explain.h"
#include "plan/join/buckets.h"
#include "plan/join/use.h"

#include "access/tableam.h"
#include "executor/executor.h"
#include "miscadmin.h"

/* Prefetching pays if at least one row in so many passes the conditions. */
#define ROWS_PER_LATER_PROBE 8
#define ROWS_PER_BUCKET_LOOK_UP 2

typedef struct BatchScan
{
	CustomScanState base;
	BfScanPlan plan;
	List *uses;
	List *uses_for_each_row; /* of this page */
	List *bucket_prefetches;
	BfConditions conditions;
	List *later_probes;

	int position;      /* among the page's rows */
	int rows_returned; /* of this page */
	BfPageRows rows;
	BfOwnPages own_pages;
} BatchScan;

static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	BatchScan *scan = (BatchScan *) node;
	Relation table = node->ss.ss_currentRelation;
	PlanState *state = &node->ss.ps;
	ListCell *cell;

	/*
	 * System columns, row locks and WHERE CURRENT OF need the table's own kind of slot.
	 */
	state->subPlan = NIL;
	ExecInitScanTupleSlot(estate, &node->ss, RelationGetDescr(table),
						  table_slot_callbacks(table));
	ExecAssignScanProjectionInfo(&node->ss);
	state->ps_ExprContext->ecxt_scantuple = node->ss.ss_ScanTupleSlot;

	scan->plan = bf_read_scan_plan((CustomScan *) state->plan);
	scan->uses = bf_init_uses(scan->plan.join_filters, &node->ss);
	scan->bucket_prefetches =
		bf_init_bucket_prefetches(scan->plan.bucket_prefetches, table);
	bf_take_rows_directly(node);
	bf_init_conditions(&scan->conditions, &scan->plan, state);
	foreach(cell, scan->plan.later_probes)
	{
		Expr *parameter =
			list_nth(scan->plan.later_parameters, foreach_current_index(cell));
		BfProbeCall call;

		if (!bf_is_probe_call(lfirst(cell), &call))
			elog(ERROR, "a batch scan's call is not a probe");
		if (parameter != NULL)
			call.filter = parameter;
		scan->later_probes =
			lappend(scan->later_probes, bf_new_page_probe(&call, state));
	}
}

static void
start_reading(BatchScan *scan, TableScanDesc heap)
{
	scan->base.ss.ss_currentScanDesc = heap;
	bf_start_page_rows(&scan->rows, heap);
}

static void
apply_join_filters(BatchScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->base.ss.ps.state->es_query_cxt);
	ListCell *cell;

	list_free(scan->uses_for_each_row);
	scan->uses_for_each_row = NIL;
	foreach(cell, scan->uses)
		if (!bf_filter_page(lfirst(cell), &scan->rows, scan->conditions.count > 0))
			scan->uses_for_each_row = lappend(scan->uses_for_each_row, lfirst(cell));
	MemoryContextSwitchTo(caller);
}

/* The share of the last page's rows that were returned is a guess at this page's. */
static void
narrow_page(BatchScan *scan, double share_returned)
{
	ExprContext *context = scan->base.ss.ps.ps_ExprContext;
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	ListCell *cell;

	bf_decide_for_page(&scan->conditions, &scan->rows);
	if (share_returned * ROWS_PER_LATER_PROBE >= 1 ||
		!scan->plan.probes_after_conditions)
		foreach(cell, scan->later_probes)
			bf_prefetch_for_page(lfirst(cell), &scan->rows);
	if (share_returned * ROWS_PER_BUCKET_LOOK_UP >= 1 && scan->rows.count > 1)
		foreach(cell, scan->bucket_prefetches)
			bf_prefetch_buckets(lfirst(cell), &scan->rows);
	MemoryContextSwitchTo(caller);
}

/* A parallel plan runs without shared memory when it cannot have workers. */
static bool
repeats_own_pages(const BatchScan *scan)
{
	TableScanDesc heap = scan->base.ss.ss_currentScanDesc;

	return scan->plan.repeats_own_pages && heap != NULL && heap->rs_parallel != NULL;
}

static bool
read_page(BatchScan *scan, ScanDirection direction)
{
	if (repeats_own_pages(scan))
		return bf_next_own_page(&scan->own_pages, &scan->rows,
								scan->base.ss.ps.state->es_query_cxt);
	return bf_next_page_rows(&scan->rows, direction);
}

/* Moves to the nearest row of the next page that has one left. */
static pg_noinline bool
next_page(BatchScan *scan, ScanDirection direction)
{
	ScanState *node = &scan->base.ss;
	double share_returned = (double) scan->rows_returned / Max(scan->rows.count, 1);

	if (node->ss_currentScanDesc == NULL)
		start_reading(scan, table_beginscan(node->ss_currentRelation,
											node->ps.state->es_snapshot, 0, NULL));
	scan->rows_returned = 0;
	do
	{
		if (!read_page(scan, direction))
			return false;
		apply_join_filters(scan);
		narrow_page(scan, share_returned);
	} while (scan->rows.count == 0);
	scan->position = ScanDirectionIsForward(direction) ? 0 : scan->rows.count - 1;
	return true;
}

static pg_attribute_always_inline TupleTableSlot *
next_row(ScanState *node)
{
	BatchScan *scan = (BatchScan *) node;
	ScanDirection direction = node->ps.state->es_direction;
	ExprContext *context = node->ps.ps_ExprContext;

	for (;;)
	{
		scan->position += direction;
		if ((scan->position < 0 || scan->position >= scan->rows.count) &&
			!next_page(scan, direction))
			return ExecClearTuple(node->ss_ScanTupleSlot);
		bf_store_page_row(&scan->rows, scan->position, node->ss_ScanTupleSlot);
		if (!bf_test_row(&scan->conditions))
			InstrCountFiltered1(node, 1);
		else if (bf_passes_filters(scan->uses_for_each_row, node->ss_ScanTupleSlot))
			break;
		CHECK_FOR_INTERRUPTS();
		bf_drop_garbage(context->ecxt_per_tuple_memory);
	}
	scan->rows_returned++;
	return node->ss_ScanTupleSlot;
}

static TupleTableSlot *
next_row_for_recheck(ScanState *node)
{
	return next_row(node);
}

/* For the new version of a row that another transaction has updated. */
static bool
recheck_row(ScanState *node, TupleTableSlot *slot)
{
	node->ps.ps_ExprContext->ecxt_scantuple = slot;
	return bf_test_row(&((BatchScan *) node)->conditions);
}

static TupleTableSlot *
execute_scan(CustomScanState *node)
{
	ProjectionInfo *projection = node->ss.ps.ps_ProjInfo;
	TupleTableSlot *slot;

	if (unlikely(node->ss.ps.state->es_epq_active != NULL))
		return ExecScan(&node->ss, next_row_for_recheck, recheck_row);
	CHECK_FOR_INTERRUPTS();
	bf_drop_garbage(node->ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	slot = next_row(&node->ss);
	if (projection == NULL)
		return slot;
	return TTS_EMPTY(slot) ? ExecClearTuple(node->ss.ps.ps_ResultTupleSlot)
						   : ExecProject(projection);
}

static void
restart_scan(CustomScanState *node)
{
	BatchScan *scan = (BatchScan *) node;
	TableScanDesc heap = node->ss.ss_currentScanDesc;

	if (repeats_own_pages(scan))
		bf_restart_own_pages(&scan->own_pages, &scan->rows);
	else if (heap != NULL)
	{
		table_rescan(heap, NULL);
		start_reading(scan, heap);
	}
	bf_restart_conditions(&scan->conditions);
	ExecScanReScan(&node->ss);
}

static void
end_scan(CustomScanState *node)
{
	bf_forget_own_pages(&((BatchScan *) node)->own_pages);
	if (node->ss.ss_currentScanDesc != NULL)
		table_endscan(node->ss.ss_currentScanDesc);
}

/* Shared memory has the counts of each probe, and then the server's parallel scan. */
static Size
counts_size(const CustomScanState *node)
{
	return MAXALIGN(list_length(((const BatchScan *) node)->conditions.probes) *
					sizeof(BfSharedCounts));
}

static ParallelTableScanDesc
shared_scan(const CustomScanState *node, void *shared)
{
	return (ParallelTableScanDesc) ((char *) shared + counts_size(node));
}

static Size
estimate_shared(CustomScanState *node, ParallelContext *context)
{
	return add_size(counts_size(node),
					table_parallelscan_estimate(node->ss.ss_currentRelation,
												node->ss.ps.state->es_snapshot));
}

static void
attach_shared(CustomScanState *node, shm_toc *toc, void *shared)
{
	BatchScan *scan = (BatchScan *) node;
	ListCell *cell;

	foreach(cell, scan->conditions.probes)
		((BfPageProbe *) lfirst(cell))->meter.shared =
			(BfSharedCounts *) shared + foreach_current_index(cell);
	start_reading(scan, table_beginscan_parallel(node->ss.ss_currentRelation,
												 shared_scan(node, shared)));
}

static void
initialize_shared(CustomScanState *node, ParallelContext *context, void *shared)
{
	for (int i = 0; i < list_length(((BatchScan *) node)->conditions.probes); i++)
		bf_init_shared_counts((BfSharedCounts *) shared + i);
	table_parallelscan_initialize(node->ss.ss_currentRelation,
								  shared_scan(node, shared),
								  node->ss.ps.state->es_snapshot);
	attach_shared(node, context->toc, shared);
}

/* A scan in a nested loop cannot tell this restart from the loop's own. */
static void
reinitialize_shared(CustomScanState *node, ParallelContext *context, void *shared)
{
	BatchScan *scan = (BatchScan *) node;

	table_parallelscan_reinitialize(node->ss.ss_currentRelation,
									shared_scan(node, shared));
	if (!repeats_own_pages(scan))
		return;
	bf_forget_own_pages(&scan->own_pages);
	table_rescan(node->ss.ss_currentScanDesc, NULL);
	start_reading(scan, node->ss.ss_currentScanDesc);
}

static void
detach_shared(CustomScanState *node)
{
	ListCell *cell;

	foreach(cell, ((BatchScan *) node)->conditions.probes)
		bf_unshare_meter(&((BfPageProbe *) lfirst(cell))->meter);
}

static List *
add_probe_lines(List *lines, List *probes, bool is_later)
{
	ListCell *cell;

	foreach(cell, probes)
	{
		const BfPageProbe *probe = lfirst(cell);

		lines = bf_add_filter_line(
			lines, (BfFilterLine){.action = is_later ? "Prefetch" : "Probe",
								  .keys = list_make1(probe->call.key),
								  .meter = is_later ? NULL : &probe->meter});
	}
	return lines;
}

static void
explain_scan(CustomScanState *node, List *ancestors, ExplainState *es)
{
	BatchScan *scan = (BatchScan *) node;
	List *lines = bf_use_lines(scan->uses);

	lines = add_probe_lines(lines, scan->conditions.probes, false);
	lines = add_probe_lines(lines, scan->later_probes, true);
	bf_explain_conditions(&node->ss.ps, scan->plan.conditions, ancestors, es);
	bf_explain_filters(&node->ss.ps, lines, ancestors, es);
	if (es->verbose)
		ExplainPropertyBool("Prefetches Hash Table", scan->bucket_prefetches != NIL,
							es);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		.CustomName = "Bloom Scan",
		.BeginCustomScan = begin_scan,
		.ExecCustomScan = execute_scan,
		.EndCustomScan = end_scan,
		.ReScanCustomScan = restart_scan,
		.EstimateDSMCustomScan = estimate_shared,
		.InitializeDSMCustomScan = initialize_shared,
		.ReInitializeDSMCustomScan = reinitialize_shared,
		.InitializeWorkerCustomScan = attach_shared,
		.ShutdownCustomScan = detach_shared,
		.ExplainCustomScan = explain_scan};

	return bf_new_custom_state(sizeof(BatchScan), &methods);
}

const CustomScanMethods bf_batch_scan_methods = {.CustomName = "Bloom Scan",
												 .CreateCustomScanState = create_state};

List *
bf_batch_scan_uses(PlanState *scan)
{
	Assert(bf_is_batch_scan(scan->plan));
	return ((BatchScan *) scan)->uses;
}

List *
bf_batch_scan_prefetches(PlanState *scan)
{
	Assert(bf_is_batch_scan(scan->plan));
	return ((BatchScan *) scan)->bucket_prefetches;
}
