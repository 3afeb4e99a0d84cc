/*
 * lookahead.c
 *		Guessing the keys that a probe will be given next.
 */
#include "postgres.h"

#include "type/probe/lookahead.h"

#include "access/heapam.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "storage/bufmgr.h"

/* Fewer probes than this would not pay for searching the plan. */
#define PROBES_BEFORE_SEARCH 1024

/* Looking ahead pays if at least one row in this many gets as far as the probe. */
#define ROWS_PER_PROBE 8

typedef struct Search
{
	const Node *call;
	PlanState *found;
} Search;

static ExecutorRun_hook_type previous_run_hook;

/* The server gives a function no way to the plan that calls it. */
static QueryDesc *running_query;

static void
run_query(BF_EXECUTOR_RUN_PARAMETERS)
{
	QueryDesc *outer = running_query;

	running_query = query;
	PG_TRY();
	{
		(previous_run_hook ? previous_run_hook
						   : standard_ExecutorRun)(BF_EXECUTOR_RUN_ARGUMENTS);
	}
	PG_FINALLY();
	{
		running_query = outer;
	}
	PG_END_TRY();
}

void
bf_lookahead_install(void)
{
	previous_run_hook = ExecutorRun_hook;
	ExecutorRun_hook = run_query;
}

static bool
contains_call(Node *node, Search *search)
{
	return node == search->call || expression_tree_walker(node, contains_call, search);
}

static bool
find_caller(PlanState *state, Search *search)
{
	Plan *plan = state->plan;

	if (contains_call((Node *) plan->qual, search) ||
		contains_call((Node *) plan->targetlist, search) ||
		(IsA(plan, NestLoop) &&
		 contains_call((Node *) ((Join *) plan)->joinqual, search)))
	{
		search->found = state;
		return true;
	}
	return planstate_tree_walker(state, find_caller, search);
}

/* Follows a key down the plan, as long as it is a column that is passed up as it is. */
static void
trace_column(BfLookahead *ahead, const PlanState *state, const Expr *key)
{
	const Var *var = (const Var *) key;

	if (IsA(key, RelabelType))
		trace_column(ahead, state, ((const RelabelType *) key)->arg);
	else if (!IsA(key, Var) || var->varattno <= 0)
		return;
	else if (IsA(state, SeqScanState))
	{
		const ScanState *scan = (const ScanState *) state;

		if (scan->ss_currentRelation->rd_tableam == GetHeapamTableAmRoutine())
			*ahead = (BfLookahead){.scan = scan, .column = var->varattno};
	}
	else if (var->varno == OUTER_VAR || var->varno == INNER_VAR)
	{
		state = var->varno == OUTER_VAR ? outerPlanState(state) : innerPlanState(state);
		if (state != NULL && var->varattno <= list_length(state->plan->targetlist))
			trace_column(
				ahead, state,
				list_nth_node(TargetEntry, state->plan->targetlist, var->varattno - 1)
					->expr);
	}
}

static void
find_scan(BfLookahead *ahead, const FmgrInfo *call, int key_position)
{
	Search search = {.call = call->fn_expr};
	const List *args;

	/* The scan must last as long as the call's own state does. */
	if (running_query == NULL || running_query->estate->es_query_cxt != call->fn_mcxt)
		return;
	if (IsA(search.call, OpExpr))
		args = ((const OpExpr *) search.call)->args;
	else if (IsA(search.call, FuncExpr))
		args = ((const FuncExpr *) search.call)->args;
	else
		return;
	if (find_caller(running_query->planstate, &search))
		trace_column(ahead, search.found, list_nth(args, key_position));
}

/* The scan has the page pinned, and has listed its visible rows. */
static pg_noinline void
prefetch_page(const HeapScanDescData *heap, AttrNumber column, BfKeyReader *reader,
			  const BfFilter *filter)
{
	TupleDesc row_type = RelationGetDescr(heap->rs_base.rs_rd);
	bool is_varlena = TupleDescAttr(row_type, column - 1)->attlen == -1;
	Page page = BufferGetPage(heap->rs_cbuf);
	int rows = Min((int) heap->rs_ntuples, BF_BATCH);
	BfWidth width = bf_reader_width(reader);
	BfHashBuffer buffer;
	size_t count = 0;

	for (int i = (int) heap->rs_cindex; i < rows; i++)
	{
		ItemId item = PageGetItemId(page, heap->rs_vistuples[i]);
		HeapTupleData row = {.t_data = (HeapTupleHeader) PageGetItem(page, item)};
		bool isnull;
		Datum key = heap_getattr(&row, column, row_type, &isnull);

		if (!isnull && !(is_varlena && (VARATT_IS_COMPRESSED(DatumGetPointer(key)) ||
										VARATT_IS_EXTERNAL(DatumGetPointer(key)))))
			bf_put_hash(&buffer, width, count++, bf_read_hash(reader, key));
	}
	bf_prefetch(filter, bf_hashes(buffer.words, count, width));
}

void
bf_look_ahead(BfLookahead *ahead, const FmgrInfo *call, int key_position,
			  BfKeyReader *reader, const BfFilter *filter)
{
	const HeapScanDescData *heap;
	uint64 probes = ++ahead->probes;

	if (ahead->scan == NULL)
	{
		if (probes == PROBES_BEFORE_SEARCH)
			find_scan(ahead, call, key_position);
		return;
	}
	heap = (const HeapScanDescData *) ahead->scan->ss_currentScanDesc;
	if (heap == NULL || heap->rs_cblock == ahead->page)
		return;
	ahead->page = heap->rs_cblock;
	ahead->probes = 0;

	/*
	 * The query may hide some of these rows, so reading them must not raise an error.
	 */
	if (!reader->never_fails || !BufferIsValid(heap->rs_cbuf) ||
		!(heap->rs_base.rs_flags & SO_ALLOW_PAGEMODE) ||
		probes * ROWS_PER_PROBE < (uint64) heap->rs_ntuples)
		return;
	prefetch_page(heap, ahead->column, reader, filter);
}
