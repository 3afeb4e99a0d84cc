/*
 * tree.c
 *		Questions about a finished plan.
 */
#include "postgres.h"

#include "plan/batch/scan.h"
#include "plan/join/tree.h"

#include "miscadmin.h"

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
	CHECK_FOR_INTERRUPTS();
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
