/*
 * hooks.c
 *		Where the planner lets gates in.
 *
 * The planner opens a table's indexes before it looks for paths.  That loads this
 * library, so these hooks are in time for a connection's first query.
 */
#include "postgres.h"

#include "pg/compat.h"
#include "plan/gate/few_rows.h"
#include "plan/gate/gate.h"
#include "plan/gate/table.h"

#include "optimizer/geqo.h"
#include "optimizer/paths.h"
#include "utils/guc.h"

static set_rel_pathlist_hook_type previous_table_hook;
static set_join_pathlist_hook_type previous_join_hook;
static join_search_hook_type previous_search_hook;

static void
consider_table(PlannerInfo *root, RelOptInfo *table, Index number, RangeTblEntry *entry)
{
	if (previous_table_hook != NULL)
		previous_table_hook(root, table, number, entry);
	if (bf_enable_skipping)
		bf_gate_table(root, table);
}

static void
consider_join(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
			  JoinType type, JoinPathExtraData *details)
{
	if (previous_join_hook != NULL)
		previous_join_hook(root, join, outer, inner, type, details);
	if (bf_enable_skipping)
		bf_gate_nested_loops(root, join, inner);
}

static RelOptInfo *
search_joins(PlannerInfo *root, int levels, List *relations)
{
	if (bf_enable_skipping)
		bf_gate_joins_to_few_rows(root, relations);
	if (previous_search_hook != NULL)
		return previous_search_hook(root, levels, relations);
	if (enable_geqo && levels >= geqo_threshold)
		return geqo(root, levels, relations);
	return standard_join_search(root, levels, relations);
}

void
bf_install_gate(void)
{
	DefineCustomBoolVariable(
		"bloomfilter.enable_skipping",
		"Lets queries skip tables whose bloomfilter index lacks the key.", NULL,
		&bf_enable_skipping, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	RegisterCustomScanMethods(&bf_gate_methods);
	RegisterCustomScanMethods(&bf_join_keys_methods);
	RegisterCustomScanMethods(&bf_lookahead_methods);
	previous_table_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = consider_table;
	previous_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = consider_join;
	previous_search_hook = join_search_hook;
	join_search_hook = search_joins;
}
