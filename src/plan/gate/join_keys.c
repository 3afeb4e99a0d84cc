/*
 * join_keys.c
 *		The node that tells gates the keys of a join's small side.
 */
#include "postgres.h"

#include "plan/gate/gate.h"
#include "plan/gate/join_keys.h"
#include "plan/node.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/tuplestore.h"

/* The keys' values are held in memory, so long ones are given up on too. */
#define MOST_KEY_BYTES ((Size) 1024 * 1024)

typedef struct JoinKeys
{
	CustomScanState base;
	ParamExecData
		*slot; /* its value is this node, and `isnull` says that it is wanted */
	bool has_started;
	bool has_all_rows;
	Tuplestorestate *rows; /* those that were read ahead, or NULL */
	TupleTableSlot *kept_row;
	BfJoinValues *values; /* NULL unless they are of all rows */
	Size key_bytes;
} JoinKeys;

static CustomScan *
plan_of(const JoinKeys *node)
{
	return (CustomScan *) node->base.ss.ps.plan;
}

static void
take_keys(JoinKeys *node, List *keys, TupleTableSlot *row, BfJoinValues *values)
{
	ExprContext *context = node->base.ss.ps.ps_ExprContext;
	ListCell *cell;

	ResetExprContext(context);
	context->ecxt_scantuple = row;
	foreach(cell, keys)
	{
		ExprState *key = lfirst(cell);
		BfJoinValues *of_key = &values[foreach_current_index(cell)];
		bool isnull;
		Datum value = ExecEvalExprSwitchContext(key, context, &isnull);
		int16 length;
		bool by_value;

		if (isnull)
			continue;
		get_typlenbyval(exprType((Node *) key->expr), &length, &by_value);
		of_key->datums[of_key->count++] = datumCopy(value, by_value, length);
		node->key_bytes += datumGetSize(value, by_value, length);
	}
}

static void
read_ahead(JoinKeys *node)
{
	PlanState *state = &node->base.ss.ps;
	MemoryContext caller = MemoryContextSwitchTo(state->state->es_query_cxt);

	/* With this node as their parent they would count on a virtual slot. */
	List *keys = ExecInitExprList(plan_of(node)->custom_exprs, NULL);
	BfJoinValues *values = palloc0(list_length(keys) * sizeof(BfJoinValues));

	for (int i = 0; i < list_length(keys); i++)
		values[i].datums = palloc(BF_MOST_JOIN_ROWS * sizeof(Datum));
	node->rows = tuplestore_begin_heap(false, false, work_mem);
	node->kept_row = ExecInitExtraTupleSlot(
		state->state, ExecGetResultType(outerPlanState(state)), &TTSOpsMinimalTuple);
	for (int count = 0; count < BF_MOST_JOIN_ROWS && node->key_bytes < MOST_KEY_BYTES;
		 count++)
	{
		TupleTableSlot *row = ExecProcNode(outerPlanState(state));

		if (TupIsNull(row))
		{
			node->has_all_rows = true;
			node->values = values;
			break;
		}
		tuplestore_puttupleslot(node->rows, row);
		take_keys(node, keys, row, values);
	}
	MemoryContextSwitchTo(caller);
}

static inline void
start(JoinKeys *node)
{
	if (unlikely(!node->has_started) && node->slot != NULL && node->slot->isnull)
		read_ahead(node);
	node->has_started = true;
}

void
bf_want_join_keys(EState *estate, int slot)
{
	estate->es_param_exec_vals[slot].isnull = true;
}

const BfJoinValues *
bf_get_join_keys(EState *estate, int slot)
{
	JoinKeys *node =
		(JoinKeys *) DatumGetPointer(estate->es_param_exec_vals[slot].value);

	if (node == NULL)
		return NULL;
	start(node);
	return node->values;
}

/*
 * Rows that depend on a parameter can change, and a node above a gate might keep what
 * it got under the old keys.  But the outermost query's scans have only parameters that
 * stay, such as the one which each scan of an UPDATE has for its rechecks.
 */
static bool
has_lasting_rows(const CustomScan *plan)
{
	bool is_in_outermost_query = lsecond_int(plan->custom_private);

	return is_in_outermost_query || bms_is_empty(plan->scan.plan.allParam);
}

/* A recheck of an updated row is given its own rows. */
static void
begin(CustomScanState *state, EState *estate, int flags)
{
	JoinKeys *node = (JoinKeys *) state;
	CustomScan *plan = plan_of(node);

	bf_begin_buffer(state, estate, flags);
	if (has_lasting_rows(plan) && estate->es_epq_active == NULL)
	{
		node->slot = &estate->es_param_exec_vals[linitial_int(plan->custom_private)];
		node->slot->value = PointerGetDatum(node);
	}
}

static TupleTableSlot *
execute(CustomScanState *state)
{
	JoinKeys *node = (JoinKeys *) state;

	start(node);
	if (node->rows != NULL &&
		tuplestore_gettupleslot(node->rows, true, false, node->kept_row))
		return node->kept_row;
	return node->has_all_rows ? NULL : ExecProcNode(outerPlanState(state));
}

static void
forget_rows(JoinKeys *node)
{
	if (node->rows == NULL)
		return;
	ExecClearTuple(node->kept_row);
	tuplestore_end(node->rows);
	node->rows = NULL;
}

static void
restart(CustomScanState *state)
{
	JoinKeys *node = (JoinKeys *) state;

	if (node->has_all_rows)
		tuplestore_rescan(node->rows);
	else
	{
		forget_rows(node);
		bf_restart_relay(state);
	}
}

static void
end(CustomScanState *state)
{
	forget_rows((JoinKeys *) state);
	bf_end_relay(state);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = "Bloom Keys",
											  .BeginCustomScan = begin,
											  .ExecCustomScan = execute,
											  .EndCustomScan = end,
											  .ReScanCustomScan = restart};

	return bf_new_custom_state(sizeof(JoinKeys), &methods);
}

const CustomScanMethods bf_join_keys_methods = {.CustomName = "Bloom Keys",
												.CreateCustomScanState = create_state};
