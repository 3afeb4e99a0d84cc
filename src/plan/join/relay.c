/*
 * relay.c
 *		What the nodes that hand on their child's rows have in common.
 */
#include "postgres.h"

#include "plan/join/relay.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"

/* A constant stays one, since an INSERT checks that a dropped column gets a NULL. */
static List *
refer_to_columns(List *columns, int input)
{
	List *references = NIL;
	ListCell *cell;

	foreach(cell, columns)
	{
		TargetEntry *column = flatCopyTargetEntry(lfirst(cell));

		if (!IsA(column->expr, Const))
			column->expr = (Expr *) makeVarFromTargetEntry(input, column);
		references = lappend(references, column);
	}
	return references;
}

CustomScan *
bf_insert_relay(Plan **link, const CustomScanMethods *methods, int node_id)
{
	Plan *child = *link;
	CustomScan *relay = makeNode(CustomScan);
	Plan *plan = &relay->scan.plan;

	plan->startup_cost = child->startup_cost;
	plan->total_cost = child->total_cost;
	plan->plan_rows = child->plan_rows;
	plan->plan_width = child->plan_width;
	plan->parallel_safe = child->parallel_safe;
	plan->plan_node_id = node_id;
	plan->extParam = bms_copy(child->extParam);
	plan->allParam = bms_copy(child->extParam);
	plan->lefttree = child;

	/* With these two lists alike, the server prepares no projection. */
	relay->custom_scan_tlist = refer_to_columns(child->targetlist, OUTER_VAR);
	plan->targetlist = refer_to_columns(child->targetlist, INDEX_VAR);
	relay->methods = methods;
	*link = plan;
	return relay;
}

void
bf_begin_relay(CustomScanState *node, EState *estate, int flags)
{
	PlanState *state = &node->ss.ps;

	Assert((flags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK)) == 0);
	outerPlanState(state) = ExecInitNode(outerPlan(state->plan), estate, flags);
	state->resultops =
		ExecGetResultSlotOps(outerPlanState(state), &state->resultopsfixed);
	state->resultopsset = true;
	bf_take_rows_directly(node);
}
