/*
 * evaluate_once.c
 *		Making the planner compute a filter argument once for a whole statement.
 */
#include "postgres.h"

#include "pg/compat.h"
#include "type/probe/evaluate_once.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "optimizer/optimizer.h"
#include "optimizer/subselect.h"

/* A smaller constant costs less to copy than a subquery costs to plan. */
#define LARGE_CONSTANT_BYTES 1024

/*
 * Whether the planner is preparing a query's own expressions.  Later it only simplifies
 * copies, for estimates and proofs.  Earlier it simplifies the lateral functions of a
 * subquery that it is merging, and drops any subplan made meanwhile.
 */
static bool
can_add_subplan(const PlannerInfo *root)
{
	ListCell *cell;

	if (root == NULL || root->parse == NULL || root->simple_rel_array != NULL)
		return false;
	foreach(cell, root->parse->rtable)
		if (lfirst_node(RangeTblEntry, cell)->lateral && !root->hasLateralRTEs)
			return false;
	return true;
}

/* True for all but constants, the statement's parameters, and calls on those. */
static bool
may_vary(Node *node, void *context)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Param:
			return ((Param *) node)->paramkind != PARAM_EXTERN;
		case T_Const:
		case T_List:
		case T_FuncExpr:
		case T_OpExpr:
		case T_RelabelType:
		case T_CoerceViaIO:
		case T_CoalesceExpr:
		case T_ArrayExpr:
			return expression_tree_walker(node, may_vary, context);
		default:
			return true;
	}
}

static bool
is_worth_a_subplan(Node *filter)
{
	if (IsA(filter, Const))
		return !((Const *) filter)->constisnull &&
			   VARSIZE_ANY(DatumGetPointer(((Const *) filter)->constvalue)) >
				   LARGE_CONSTANT_BYTES;
	return !IsA(filter, Param) && !may_vary(filter, NULL) &&
		   !expression_returns_set(filter) && !contain_volatile_functions(filter);
}

static Node *
scalar_subquery(Node *value)
{
	Query *query = makeNode(Query);
	SubLink *link = makeNode(SubLink);

	query->commandType = CMD_SELECT;
	query->jointree = makeFromExpr(NIL, NULL);
	query->targetList = list_make1(makeTargetEntry((Expr *) value, 1, NULL, false));
	link->subLinkType = EXPR_SUBLINK;
	link->subselect = (Node *) query;
	link->location = -1;
	return (Node *) link;
}

/*
 * Returns the parameter that stands for the value.  The subplan goes to the outermost
 * query, since an inner one that has a subplan cannot run in a parallel worker.
 */
static Node *
plan_subquery(PlannerInfo *root, Node *value)
{
	List *wanted_by_inner_query;
	Node *parameter;

	while (root->parent_root != NULL)
		root = root->parent_root;
	wanted_by_inner_query = root->plan_params;
	root->plan_params = NIL;
	parameter = SS_process_sublinks(root, scalar_subquery(value), false);
	root->plan_params = wanted_by_inner_query;

	/*
	 * Workers are sent the subplan's value in any case.  Marking it unsafe keeps them
	 * from also being sent the plan, with the constant printed as text.
	 */
	llast_node(SubPlan, root->init_plans)->parallel_safe = false;
	((Plan *) llast(root->glob->subplans))->parallel_safe = false;
	return parameter;
}

Node *
bf_evaluate_once(const SupportRequestSimplify *request, Oid filter_type)
{
	FuncExpr *call = NULL;
	ListCell *cell;

	/* A call that reads no column is not made for each row. */
	if (!can_add_subplan(request->root) ||
		!contain_var_clause((Node *) request->fcall->args))
		return NULL;
	foreach(cell, request->fcall->args)
	{
		if (exprType(lfirst(cell)) != filter_type || !is_worth_a_subplan(lfirst(cell)))
			continue;
		if (call == NULL)
		{
			call = makeNode(FuncExpr);
			*call = *request->fcall;
			call->args = list_copy(call->args);
		}
		lfirst(list_nth_cell(call->args, foreach_current_index(cell))) =
			plan_subquery(request->root, lfirst(cell));
	}
	return (Node *) call;
}
