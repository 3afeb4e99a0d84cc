/*
 * path.c
 *		A gate as the planner sees it: a path above the path of a scan.
 */
#include "postgres.h"

#include "pg/compat.h"
#include "plan/gate/gate.h"
#include "plan/gate/key_safety.h"
#include "plan/gate/path.h"
#include "plan/gate/question.h"
#include "plan/harmless.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/clauses.h"

/*
 * Beside a scan that costs more probes than this, a gate that never closes is no
 * burden.
 */
#define NEGLIGIBLE_FROM 1000

CustomPath *
bf_path_above(Path *child, const CustomPathMethods *methods)
{
	CustomPath *path = makeNode(CustomPath);

	path->path = *child;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.parallel_aware = false;
	path->custom_paths = list_make1(child);
	path->methods = methods;
	return path;
}

CustomScan *
bf_plan_above(const CustomPath *path, Plan *child, List *columns,
			  const CustomScanMethods *methods)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = columns;
	plan->scan.plan.lefttree = child;
	plan->custom_scan_tlist = copyObject(child->targetlist);
	plan->custom_exprs = linitial(path->custom_private);
	plan->custom_private = lsecond(path->custom_private);
	plan->methods = methods;
	return plan;
}

/*
 * The server would have a key read from any column that is the same expression, though
 * no row is at hand when the gate asks.  Such a column is worked out again instead.
 */
static void
hide_columns_like_keys(List *columns)
{
	ListCell *cell;

	foreach(cell, columns)
	{
		TargetEntry *column = lfirst(cell);
		Node *value = (Node *) column->expr;

		if (!contain_var_clause(value) && !contain_subplans(value))
			column->expr = (Expr *) makeNullConst(exprType(value), exprTypmod(value),
												  exprCollation(value));
	}
}

/* The scan below tests all the conditions. */
static Plan *
create_plan(PlannerInfo *root, RelOptInfo *table, CustomPath *path, List *columns,
			List *conditions, List *children)
{
	CustomScan *plan =
		bf_plan_above(path, linitial(children), columns, &bf_gate_methods);

	hide_columns_like_keys(plan->custom_scan_tlist);
	plan->flags = path->flags;
	if (ExecSupportsBackwardScan(linitial(children)))
		plan->flags |= CUSTOMPATH_SUPPORT_BACKWARD_SCAN;
	return &plan->scan.plan;
}

/* In a join of partitions, the keys come from the outer partition. */
static List *
reparameterize(PlannerInfo *root, List *private, RelOptInfo *outer)
{
	return list_make2(bf_adjust_for_child(root, linitial(private), outer),
					  lsecond(private));
}

static const CustomPathMethods path_methods = {.CustomName = "Bloom Gate",
											   .PlanCustomPath = create_plan,
											   .ReparameterizeCustomPathByChild =
												   reparameterize};

bool
bf_is_gate_path(const Path *path)
{
	return IsA(path, CustomPath) &&
		   ((const CustomPath *) path)->methods == &path_methods;
}

static List *
affordable_terms(List *question, int most_probes)
{
	List *terms = NIL;
	ListCell *cell;

	foreach(cell, question)
		if (bf_count_term_probes(lfirst(cell), 1) <= most_probes)
			terms = lappend(terms, lfirst(cell));
	return terms;
}

/*
 * A join's keys take a scan of its other side, and a subquery's result takes the
 * subquery.
 */
static bool
has_risky_key(Node *node, PlannerInfo *root)
{
	if (node == NULL)
		return false;
	if (IsA(node, List))
		return expression_tree_walker(node, has_risky_key, root);
	if (bf_is_stand_in(node))
		return true;
	return !bf_is_harmless(node) &&
		   !(bf_has_outer_value(node, root) && bf_is_harmless_but_for_parameters(node));
}

static BfGateSettings
choose_settings(PlannerInfo *root, const Path *scan, List *question, int join_keys_slot)
{
	bool is_index_scan = IsA(scan, IndexPath) || IsA(scan, BitmapHeapPath);

	return (BfGateSettings){
		.most_probes = bf_probes_worth(scan->total_cost),
		.join_keys_slot = join_keys_slot,
		.may_turn_off = scan->total_cost < NEGLIGIBLE_FROM * BF_PROBE_COST,
		.lookahead_slot = -1,
		.keys_may_drift = contain_mutable_functions((Node *) question),
		.spares_empty = !is_index_scan && has_risky_key((Node *) question, root)};
}

/*
 * A gate that would cost more than it saves turns itself off, so it is charged no more
 * than its scan.  Where it is expected to open, the planner then chooses as it would
 * have.
 */
static Cost
expected_cost(Cost scan, Cost asking, double chance)
{
	return Min(asking + chance * scan, scan);
}

Path *
bf_gate_path(PlannerInfo *root, Path *scan, const BfGateRequest *request)
{
	List *question =
		affordable_terms(request->question, bf_probes_worth(scan->total_cost));
	double chance = list_length(question) == list_length(request->question)
						? request->chance.to_open
						: 1;
	Cost asking = bf_count_question_probes(question, 1) * BF_PROBE_COST;
	CustomPath *gate;

	/* A TID scan reads no more than the gate would. */
	if (question == NIL || scan->pathtype == T_TidScan)
		return scan;
	gate = bf_path_above(scan, &path_methods);
	gate->flags = CUSTOMPATH_SUPPORT_PROJECTION |
				  (ExecSupportsMarkRestore(scan) ? CUSTOMPATH_SUPPORT_MARK_RESTORE : 0);
	gate->custom_private =
		list_make2(question, bf_pack_gate_settings(choose_settings(
								 root, scan, question, request->join_keys_slot)));
	gate->path.startup_cost = expected_cost(scan->startup_cost, asking, chance);
	gate->path.total_cost = expected_cost(scan->total_cost, asking, chance);
	if (request->scales_rows)
		gate->path.rows *= chance;
	return &gate->path;
}
