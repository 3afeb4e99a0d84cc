/*
 * read_ahead.c
 *		Which relations a Bloom Keys node may read before their join asks for the rows.
 *
 * Reading ahead must call no volatile function and lock no row that the query would
 * not, and the rows must be the same each time that the join runs.
 */
#include "postgres.h"

#include "plan/gate/read_ahead.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"

static bool
locks_rows(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return ((Query *) node)->rowMarks != NIL ||
			   query_tree_walker((Query *) node, locks_rows, context, 0);
	return expression_tree_walker(node, locks_rows, context);
}

/* A subquery that has been planned hides what it does. */
static bool
may_have_effects(Node *node, void *context)
{
	return contain_volatile_functions(node) || locks_rows(node, NULL) ||
		   (node != NULL && !IsA(node, Query) && contain_subplans(node));
}

static bool
some_cte_may_have_effects(const PlannerInfo *root)
{
	ListCell *cell;

	for (; root != NULL; root = root->parent_root)
		foreach(cell, root->parse->cteList)
			if (may_have_effects(lfirst_node(CommonTableExpr, cell)->ctequery, NULL))
				return true;
	return false;
}

/* Whether the query uses a value from an outer query's row. */
static bool
is_correlated(const PlannerInfo *root)
{
	for (root = root->parent_root; root != NULL; root = root->parent_root)
		if (root->plan_params != NIL)
			return true;
	return false;
}

bool
bf_can_read_ahead(PlannerInfo *root, const RelOptInfo *relation)
{
	RangeTblEntry *entry = planner_rt_fetch(relation->relid, root);
	List *expressions =
		list_concat(extract_actual_clauses(relation->baserestrictinfo, false),
					relation->reltarget->exprs);
	bool may_read_cte = entry->rtekind == RTE_CTE || entry->rtekind == RTE_SUBQUERY;

	return relation->lateral_relids == NULL && !is_correlated(root) &&
		   !may_have_effects((Node *) expressions, NULL) &&
		   !range_table_entry_walker(entry, may_have_effects, NULL, 0) &&
		   !(may_read_cte && some_cte_may_have_effects(root));
}
