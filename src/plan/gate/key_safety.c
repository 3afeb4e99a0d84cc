/*
 * key_safety.c
 *		Which keys a gate may work out, though no row might have reached their clause.
 *
 * A key must raise no error that the query is otherwise sure to be spared.  Three kinds
 * can fail and are still taken, since the server itself works them out ahead of a scan:
 *
 * - What has no parameter, if the planner could simplify it for its estimates.
 * - A cast of a statement's parameter from text.  A custom plan does that cast first.
 * - The result of a subquery, which an index scan, a Gather and pruning all run first.
 */
#include "postgres.h"

#include "plan/gate/key_safety.h"
#include "plan/harmless.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

/* Any other run-time parameter stands for a subquery. */
static bool
is_from_outer_query(const PlannerInfo *root, const Param *parameter)
{
	ListCell *cell;

	for (root = root->parent_root; root != NULL; root = root->parent_root)
		foreach(cell, root->plan_params)
			if (lfirst_node(PlannerParamItem, cell)->paramId == parameter->paramid)
				return true;
	return false;
}

bool
bf_has_outer_value(Node *node, PlannerInfo *root)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind == PARAM_EXEC &&
			   is_from_outer_query(root, (Param *) node);
	return IsA(node, Var) || IsA(node, PlaceHolderVar) ||
		   expression_tree_walker(node, bf_has_outer_value, root);
}

static bool
has_variable(Node *node, void *context)
{
	return node != NULL &&
		   (IsA(node, Param) || IsA(node, Var) || IsA(node, PlaceHolderVar) ||
			expression_tree_walker(node, has_variable, context));
}

static bool
is_cast_of_parameter(const Node *node)
{
	const Expr *source = IsA(node, CoerceViaIO) ? ((const CoerceViaIO *) node)->arg
						 : IsA(node, ArrayCoerceExpr)
							 ? ((const ArrayCoerceExpr *) node)->arg
							 : NULL;

	while (source != NULL && IsA(source, RelabelType))
		source = ((const RelabelType *) source)->arg;
	return source != NULL && IsA(source, Param) &&
		   ((const Param *) source)->paramkind == PARAM_EXTERN;
}

/* Leaves only the calls whose arguments can change.  The rest become constants. */
static Node *
keep_varying_calls(Node *node, void *context)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, PlaceHolderVar) || is_cast_of_parameter(node) ||
		(!IsA(node, List) && !IsA(node, Const) && !IsA(node, CaseWhen) &&
		 !has_variable(node, NULL)))
		return (Node *) makeBoolConst(false, true);
	return expression_tree_mutator(node, keep_varying_calls, context);
}

/*
 * What the planner ran for its estimate did not fail.  We simplify the key as a whole,
 * as the planner does: a part on its own might fail, such as a COALESCE's unused
 * argument.
 */
static bool
has_unsimplified_part(Node *node, void *context)
{
	if (node == NULL || IsA(node, PlaceHolderVar))
		return false;
	if (!IsA(node, List) && !IsA(node, CaseWhen) && !has_variable(node, NULL))
		return !bf_is_harmless(node);
	return !is_cast_of_parameter(node) &&
		   expression_tree_walker(node, has_unsimplified_part, context);
}

bool
bf_gate_may_work_out(PlannerInfo *root, Node *key)
{
	if (bf_is_harmless_but_for_parameters(key))
		return true;
	return bf_is_harmless_but_for_parameters(keep_varying_calls(key, NULL)) &&
		   !has_unsimplified_part(estimate_expression_value(root, key), NULL);
}
