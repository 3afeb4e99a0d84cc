/*
 * lookahead.c
 *		The node that hashes a nested loop's keys a few rows before its gate needs them.
 */
#include "postgres.h"

#include "plan/gate/lookahead.h"
#include "plan/node.h"

/*
 * Memory answers within about two rows' time.  One more place has the loop's own row.
 */
#define PLACES 4

typedef struct Lookahead
{
	CustomScanState base;
	BfLookahead shared;
	BfAsker *asker; /* NULL until it is first wanted */
	TupleTableSlot *rows[PLACES];
	BfHashedKey keys[PLACES];
	uint32 taken; /* from the child; the place of a row is its number modulo PLACES */
	uint32 given;
	bool has_ended;
} Lookahead;

static pg_noinline void
prepare(Lookahead *node)
{
	PlanState *state = &node->base.ss.ps;
	MemoryContext caller = MemoryContextSwitchTo(state->state->es_query_cxt);

	node->asker = bf_begin_asking(((CustomScan *) state->plan)->custom_exprs,
								  state->ps_ExprContext);
	for (int i = 0; i < PLACES; i++)
		node->rows[i] = ExecInitExtraTupleSlot(
			state->state, ExecGetResultType(outerPlanState(state)), &TTSOpsVirtual);
	MemoryContextSwitchTo(caller);
}

static void
take_row(Lookahead *node)
{
	ExprContext *context = node->base.ss.ps.ps_ExprContext;
	TupleTableSlot *row = ExecProcNode(outerPlanState(node));
	uint32 place = node->taken % PLACES;
	MemoryContext caller;

	if (TupIsNull(row))
	{
		node->has_ended = true;
		return;
	}
	if (unlikely(node->asker == NULL))
		prepare(node);
	ResetExprContext(context);
	context->ecxt_scantuple = row;
	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	node->keys[place] = bf_hash_ahead(node->asker);
	MemoryContextSwitchTo(caller);
	ExecCopySlot(node->rows[place], row);
	node->taken++;
}

static TupleTableSlot *
execute(CustomScanState *state)
{
	Lookahead *node = (Lookahead *) state;

	while (node->shared.is_wanted && !node->has_ended &&
		   node->taken - node->given < PLACES)
		take_row(node);
	if (node->given == node->taken)
	{
		node->shared.last_row.index = NULL;
		return node->has_ended ? NULL : ExecProcNode(outerPlanState(state));
	}
	node->shared.last_row = node->keys[node->given % PLACES];
	return node->rows[node->given++ % PLACES];
}

static void
begin(CustomScanState *state, EState *estate, int flags)
{
	const CustomScan *plan = (CustomScan *) state->ss.ps.plan;

	bf_begin_buffer(state, estate, flags);
	estate->es_param_exec_vals[linitial_int(plan->custom_private)].value =
		PointerGetDatum(&((Lookahead *) state)->shared);
}

static void
restart(CustomScanState *state)
{
	Lookahead *node = (Lookahead *) state;

	node->given = node->taken;
	node->has_ended = false;
	bf_restart_relay(state);
}

static void
end(CustomScanState *state)
{
	if (((Lookahead *) state)->asker != NULL)
		bf_end_asking(((Lookahead *) state)->asker);
	bf_end_relay(state);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = "Bloom Lookahead",
											  .BeginCustomScan = begin,
											  .ExecCustomScan = execute,
											  .EndCustomScan = end,
											  .ReScanCustomScan = restart};

	return bf_new_custom_state(sizeof(Lookahead), &methods);
}

const CustomScanMethods bf_lookahead_methods = {.CustomName = "Bloom Lookahead",
												.CreateCustomScanState = create_state};
