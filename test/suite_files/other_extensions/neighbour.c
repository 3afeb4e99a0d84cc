/*
 * neighbour.c
 *		Another extension: it has the planner hooks that we have, and a table access
 *		method.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "fmgr.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"

PG_MODULE_MAGIC;

extern void _PG_init(void);

static planner_hook_type previous_planner;
static set_rel_pathlist_hook_type previous_table_hook;
static set_join_pathlist_hook_type previous_join_hook;

static PlannedStmt *
plan_query(Query *query, const char *text, int options, ParamListInfo parameters)
{
	elog(NOTICE, "query");
	return (previous_planner ? previous_planner
							 : standard_planner)(query, text, options, parameters);
}

static void
consider_table(PlannerInfo *root, RelOptInfo *table, Index number, RangeTblEntry *entry)
{
	elog(NOTICE, "table");
	if (previous_table_hook != NULL)
		previous_table_hook(root, table, number, entry);
}

static void
consider_join(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
			  JoinType type, JoinPathExtraData *details)
{
	elog(NOTICE, "join");
	if (previous_join_hook != NULL)
		previous_join_hook(root, join, outer, inner, type, details);
}

void
_PG_init(void)
{
	previous_planner = planner_hook;
	planner_hook = plan_query;
	previous_table_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = consider_table;
	previous_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = consider_join;
}

/* It works as the heap does, but nobody else may assume so. */
PG_FUNCTION_INFO_V1(neighbour_handler);
Datum
neighbour_handler(PG_FUNCTION_ARGS)
{
	static TableAmRoutine routine;

	routine = *GetHeapamTableAmRoutine();
	PG_RETURN_POINTER(&routine);
}
