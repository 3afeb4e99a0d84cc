/*
 * rewrite.c
 *		Visiting the hash joins of a finished plan, from the top down.
 */
#include "postgres.h"

#include "plan/batch/scan.h"
#include "plan/join/choose.h"
#include "plan/join/relay.h"
#include "plan/join/rewrite.h"
#include "plan/join/tree.h"
#include "plan/meter.h"

#include "optimizer/planner.h"
#include "utils/guc.h"

static bool enable_join_filters;
static planner_hook_type previous_hook;

typedef struct Walk
{
	BfPosition position;
	Bitmapset **init_plans; /* the subplans that are not run for each row */
} Walk;

/* Another extension may count on finding its children as it left them. */
static bool
is_foreign(const Plan *plan)
{
	return IsA(plan, ForeignScan) || (IsA(plan, CustomScan) && !bf_is_relay(plan));
}

/* A node that takes its whole input first has all its cost at the start. */
static double
share_read_of_input(const Plan *plan, double share_read)
{
	const Plan *input = plan->lefttree;

	if (IsA(plan, Limit))
		return share_read * Min(plan->plan_rows / Max(input->plan_rows, 1), 1);
	return input != NULL && plan->startup_cost >= input->total_cost ? 1 : share_read;
}

static bool
visit(Plan **link, void *context)
{
	Walk walk = *(Walk *) context;
	Plan *plan = *link;
	ListCell *cell;

	foreach(cell, plan->initPlan)
		*walk.init_plans =
			bms_add_member(*walk.init_plans, lfirst_node(SubPlan, cell)->plan_id);
	if (is_foreign(plan))
		return false;

	walk.position.share_read = share_read_of_input(plan, walk.position.share_read);
	if (IsA(plan, HashJoin))
		bf_add_join_filters(link, &walk.position);
	else if (bf_is_custom_node(plan, &bf_host_methods))
		walk.position.host = (CustomScan *) plan;
	else if (bf_gather_workers(plan) > 0)
	{
		walk.position.workers = bf_gather_workers(plan);
		walk.position.host = NULL;
	}
	else if (IsA(plan, NestLoop) || IsA(plan, RecursiveUnion))
	{
		visit(&plan->lefttree, &walk);
		walk.position.may_be_rescanned = true;
		return visit(&plan->righttree, &walk);
	}
	return bf_visit_children(plan, visit, &walk);
}

static void
add_filters(PlannedStmt *plan)
{
	BfStatement statement = {.plan = plan};
	Bitmapset *init_plans = NULL;
	Walk walk = {.position = {.statement = &statement, .share_read = 1},
				 .init_plans = &init_plans};

	visit(&plan->planTree, &walk);

	/* A subplan is listed before the one that calls it. */
	for (int id = list_length(plan->subplans); id > 0; id--)
	{
		Plan **link = (Plan **) &lfirst(list_nth_cell(plan->subplans, id - 1));

		if (*link == NULL)
			continue;
		walk.position.may_be_rescanned =
			!bms_is_member(id, init_plans) || !bms_is_empty((*link)->extParam);
		visit(link, &walk);
	}
}

static PlannedStmt *
plan_query(Query *query, const char *text, int options, ParamListInfo parameters)
{
	PlannedStmt *plan = (previous_hook ? previous_hook : standard_planner)(
		query, text, options, parameters);

	if (enable_join_filters && list_length(plan->rtable) > 1)
		add_filters(plan);
	return plan;
}

void
bf_install_join_filters(void)
{
	DefineCustomBoolVariable(
		"bloomfilter.enable_join_filters",
		"Lets hash joins build filters that drop rows early.",
		"The library must be loaded first, as session_preload_libraries does.",
		&enable_join_filters, false, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"bloomfilter.debug_force_filters",
		"For tests: uses join filters and batch scans whatever they cost.", NULL,
		&bf_force_filters, false, PGC_USERSET, GUC_EXPLAIN | GUC_NOT_IN_SAMPLE, NULL,
		NULL, NULL);
	RegisterCustomScanMethods(&bf_host_methods);
	RegisterCustomScanMethods(&bf_build_methods);
	RegisterCustomScanMethods(&bf_row_probe_methods);
	previous_hook = planner_hook;
	planner_hook = plan_query;
}
