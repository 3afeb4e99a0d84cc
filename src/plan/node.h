/*
 * node.h
 *		Small things that all our plan nodes need.
 */
#ifndef BF_NODE_H
#define BF_NODE_H

#include "nodes/extensible.h"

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

static inline bool
bf_is_custom_node(const Plan *plan, const CustomScanMethods *methods)
{
	return IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == methods;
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
