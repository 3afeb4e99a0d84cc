/*
 * tree.c
 *		Questions about a finished plan.
 */
#include "postgres.h"

#include "plan/batch/scan.h"
#include "plan/join/tree.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

static List *
listed_children(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_Append:
			return ((const Append *) plan)->appendplans;
		case T_MergeAppend:
			return ((const MergeAppend *) plan)->mergeplans;
		case T_BitmapAnd:
			return ((const BitmapAnd *) plan)->bitmapplans;
		case T_BitmapOr:
			return ((const BitmapOr *) plan)->bitmapplans;
		case T_CustomScan:
			return ((const CustomScan *) plan)->custom_plans;
		default:
			return NIL;
	}
}

bool
bf_visit_children(Plan *plan, BfLinkVisitor visit, void *context)
{
	ListCell *cell;

	check_stack_depth();
	if (IsA(plan, SubqueryScan))
		return visit(&((SubqueryScan *) plan)->subplan, context);
	foreach(cell, listed_children(plan))
		if (visit((Plan **) &lfirst(cell), context))
			return true;
	return (plan->lefttree != NULL && visit(&plan->lefttree, context)) ||
		   (plan->righttree != NULL && visit(&plan->righttree, context));
}

static bool
note_node_id(Plan **link, void *last)
{
	*(int *) last = Max(*(int *) last, (*link)->plan_node_id);
	return bf_visit_children(*link, note_node_id, last);
}

int
bf_last_node_id(PlannedStmt *statement)
{
	int last = 0;
	ListCell *cell;

	note_node_id(&statement->planTree, &last);
	foreach(cell, statement->subplans)
		if (lfirst(cell) != NULL)
			note_node_id((Plan **) &lfirst(cell), &last);
	return last;
}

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

static bool
subplan_has_side_effects(PlannedStmt *statement, int id)
{
	Plan *plan = list_nth(statement->subplans, id - 1);

	return plan != NULL && bf_has_side_effects(statement, plan);
}

static bool
calls_subplan_with_side_effects(Node *node, PlannedStmt *statement)
{
	if (node == NULL)
		return false;
	if (IsA(node, SubPlan) &&
		subplan_has_side_effects(statement, ((SubPlan *) node)->plan_id))
		return true;
	return expression_tree_walker(node, calls_subplan_with_side_effects, statement);
}

bool
bf_expressions_have_side_effects(PlannedStmt *statement, List *expressions)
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
bf_has_side_effects(PlannedStmt *statement, Plan *plan)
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

int
bf_gather_workers(const Plan *plan)
{
	if (IsA(plan, Gather))
		return ((const Gather *) plan)->num_workers;
	return IsA(plan, GatherMerge) ? ((const GatherMerge *) plan)->num_workers : 0;
}

static bool
is_partial(const Plan *plan)
{
	if (IsA(plan, SubqueryScan))
		return is_partial(((const SubqueryScan *) plan)->subplan);
	if (listed_children(plan) != NIL)
		return plan->parallel_aware || is_partial(linitial(listed_children(plan)));
	if (plan->lefttree != NULL)
		return bf_gather_workers(plan) == 0 && is_partial(plan->lefttree);
	return plan->parallel_aware;
}

/*
 * The planner takes the leader to do 30% less of the work for each worker that it has.
 */
double
bf_total_rows(const Plan *plan, int workers)
{
	if (workers == 0 || !is_partial(plan))
		return plan->plan_rows;
	return plan->plan_rows * (workers + Max(1 - 0.3 * workers, 0));
}

List *
bf_scan_conditions(const Plan *scan)
{
	Assert(IsA(scan, SeqScan) || bf_is_batch_scan(scan));
	return IsA(scan, SeqScan) ? scan->qual
							  : bf_read_scan_plan((const CustomScan *) scan).conditions;
}
