/*
 * side_effects.c
 *		Whether it could matter for how many rows a part of a plan is run.
 */
#include "postgres.h"

#include "plan/join/side_effects.h"
#include "plan/join/tree.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

/*
 * Those that may be volatile, beyond the node's columns and its qual.  The planner
 * takes a subquery for a key to search or join by, without looking inside it.
 */
static Node *
own_expressions(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_NestLoop:
			return (Node *) ((const Join *) plan)->joinqual;
		case T_MergeJoin:
			return (Node *) list_make2(((const Join *) plan)->joinqual,
									   ((const MergeJoin *) plan)->mergeclauses);
		case T_HashJoin:
			return (Node *) list_make2(((const Join *) plan)->joinqual,
									   ((const HashJoin *) plan)->hashclauses);
		case T_IndexScan:
			return (Node *) list_make2(((const IndexScan *) plan)->indexqual,
									   ((const IndexScan *) plan)->indexorderby);
		case T_IndexOnlyScan:
			return (Node *) list_make2(((const IndexOnlyScan *) plan)->indexqual,
									   ((const IndexOnlyScan *) plan)->indexorderby);
		case T_BitmapIndexScan:
			return (Node *) ((const BitmapIndexScan *) plan)->indexqual;
		case T_TidScan:
			return (Node *) ((const TidScan *) plan)->tidquals;
		case T_TidRangeScan:
			return (Node *) ((const TidRangeScan *) plan)->tidrangequals;
		case T_Memoize:
			return (Node *) ((const Memoize *) plan)->param_exprs;
		case T_WindowAgg:
			return (Node *) list_make2(((const WindowAgg *) plan)->startOffset,
									   ((const WindowAgg *) plan)->endOffset);
		case T_Result:
			return ((const Result *) plan)->resconstantqual;
		case T_Limit:
			return (Node *) list_make2(((const Limit *) plan)->limitOffset,
									   ((const Limit *) plan)->limitCount);
		case T_FunctionScan:
			return (Node *) ((const FunctionScan *) plan)->functions;
		case T_TableFuncScan:
			return (Node *) ((const TableFuncScan *) plan)->tablefunc;
		case T_ValuesScan:
			return (Node *) ((const ValuesScan *) plan)->values_lists;
		case T_SampleScan:
			return (Node *) ((const SampleScan *) plan)->tablesample;
		case T_ForeignScan:
			return (Node *) ((const ForeignScan *) plan)->fdw_exprs;
		case T_CustomScan:
			return (Node *) ((const CustomScan *) plan)->custom_exprs;
		default:
			return NULL;
	}
}

/*
 * The answer is kept, since each of a chain of CTEs may use the last one several times.
 */
static bool
subplan_has_side_effects(BfStatement *statement, int id)
{
	Plan *plan = list_nth(statement->plan->subplans, id - 1);

	if (bms_is_member(id, statement->judged_subplans))
		return bms_is_member(id, statement->subplans_with_side_effects);
	if (plan != NULL && bf_has_side_effects(statement, plan))
		statement->subplans_with_side_effects =
			bms_add_member(statement->subplans_with_side_effects, id);
	statement->judged_subplans = bms_add_member(statement->judged_subplans, id);
	return bms_is_member(id, statement->subplans_with_side_effects);
}

static bool
calls_subplan_with_side_effects(Node *node, BfStatement *statement)
{
	if (node == NULL)
		return false;
	if (IsA(node, SubPlan) &&
		subplan_has_side_effects(statement, ((SubPlan *) node)->plan_id))
		return true;
	return expression_tree_walker(node, calls_subplan_with_side_effects, statement);
}

bool
bf_expressions_have_side_effects(BfStatement *statement, List *expressions)
{
	return contain_volatile_functions((Node *) expressions) ||
		   calls_subplan_with_side_effects((Node *) expressions, statement);
}

static bool
child_has_side_effects(Plan **link, void *statement)
{
	return bf_has_side_effects(statement, *link);
}

bool
bf_has_side_effects(BfStatement *statement, Plan *plan)
{
	List *expressions =
		list_make4(plan->targetlist, plan->qual, own_expressions(plan), plan->initPlan);

	if (IsA(plan, LockRows) || IsA(plan, ModifyTable) ||
		(IsA(plan, CteScan) &&
		 subplan_has_side_effects(statement, ((CteScan *) plan)->ctePlanId)))
		return true;
	return bf_expressions_have_side_effects(statement, expressions) ||
		   bf_visit_children(plan, child_has_side_effects, statement);
}
