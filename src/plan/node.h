/*
 * node.h
 *		Small things that all our plan nodes need.
 */
#ifndef BF_NODE_H
#define BF_NODE_H

#include "executor/executor.h"
#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

/* A zeroed struct of this size that starts with a CustomScanState. */
static inline Node *
bf_new_custom_state(Size size, const CustomExecMethods *methods)
{
	CustomScanState *state = palloc0(size);

	NodeSetTag(state, T_CustomScanState);
	state->methods = methods;
	return (Node *) state;
}

/*
 * Call at the end of BeginCustomScan.  The server's own entry only checks for
 * interrupts and calls ours, which costs too much for a node that does so little for a
 * row.
 */
static inline void
bf_take_rows_directly(CustomScanState *state)
{
	state->ss.ps.ExecProcNode = (ExecProcNodeMtd) state->methods->ExecCustomScan;
}

/* Begins a node that gives some of its outer plan's rows from slots of its own. */
static inline void
bf_begin_buffer(CustomScanState *node, EState *estate, int flags)
{
	outerPlanState(node) = ExecInitNode(outerPlan(node->ss.ps.plan), estate, flags);
	node->ss.ps.resultopsfixed = false;
	node->ss.ps.resultopsset = true;
}

/* Two callbacks for a node that hands on the rows of its outer plan. */
static inline void
bf_restart_relay(CustomScanState *node)
{
	if (outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
}

static inline void
bf_end_relay(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}

static inline bool
bf_is_custom_node(const Plan *plan, const CustomScanMethods *methods)
{
	return IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == methods;
}

/*
 * Only a TID scan can test WHERE CURRENT OF.  From 18 on, no cost keeps other paths
 * away from it, so we must offer none.
 */
static inline bool
bf_has_current_of(const RelOptInfo *table)
{
	ListCell *cell;

	foreach(cell, table->baserestrictinfo)
		if (IsA(lfirst_node(RestrictInfo, cell)->clause, CurrentOfExpr))
			return true;
	return false;
}

/* The column that an expression merely reads, or 0. */
static inline AttrNumber
bf_plain_column(const Expr *expression)
{
	while (IsA(expression, RelabelType))
		expression = ((const RelabelType *) expression)->arg;
	return IsA(expression, Var) ? Max(((const Var *) expression)->varattno, 0) : 0;
}

#endif
