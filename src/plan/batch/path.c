/*
 * path.c
 *		Offering the planner a batch scan for a table whose rows probe a bloom value.
 *
 * The planner calls a probe's support function before it looks for paths.  That loads
 * this library, so the hook is in time for a connection's first query.
 */
#include "postgres.h"

#include "index/catalog.h"
#include "plan/batch/call.h"
#include "plan/batch/scan.h"
#include "plan/harmless.h"
#include "plan/meter.h"
#include "plan/node.h"
#include "plan/page_rows.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/guc.h"

/* The first page is probed row by row in any case. */
#define LEAST_ROWS 1000

/* What is saved for each row of the table, as a share of cpu_tuple_cost. */
#define SAVED_BY_PROBING 0.5
#define SAVED_BY_PREFETCHING 0.1

bool bf_enable_batch_scan = true;

static set_rel_pathlist_hook_type previous_table_hook;
static set_join_pathlist_hook_type previous_join_hook;

/* A scan that is being planned. */
typedef struct Candidate
{
	PlannerInfo *root;
	RelOptInfo *table;
	Relids outer; /* the tables of which a nested loop gives it one row at a time */
} Candidate;

static bool
has_table_key(const Candidate *scan, const BfProbeCall *call)
{
	return bms_equal(pull_varnos(scan->root, (Node *) call->key),
					 scan->table->relids) &&
		   !contain_subplans((Node *) call->key);
}

static bool
has_one_filter(const Candidate *scan, const BfProbeCall *call)
{
	Node *filter = (Node *) call->filter;

	return bms_is_subset(pull_varnos(scan->root, filter), scan->outer) &&
		   !contain_subplans(filter) && !contain_volatile_functions(filter);
}

/*
 * Whether the scan is sure to be run to its end.  A client can stop a plain query after
 * any row, but an aggregate or a change of rows takes all its input.  So do a sort and
 * a grouping, unless another table gives them their order.
 */
static bool
reads_all_rows(const PlannerInfo *root)
{
	const Query *query = root->parse;

	if (root->join_info_list != NIL)
		return false;
	if (query->commandType != CMD_SELECT ||
		(query->hasAggs && query->groupClause == NIL))
		return true;
	return (query->hasAggs || root->sort_pathkeys != NIL) &&
		   bms_membership(root->all_baserels) == BMS_SINGLETON;
}

/* The query does not wait for a filter that only this scan would compute. */
static bool
can_prefetch_for(const Candidate *scan, Node *node)
{
	BfProbeCall call;

	return bf_is_probe_call(node, &call) && call.keys == BF_ONE_KEY &&
		   bf_plain_column(call.key) != 0 && has_table_key(scan, &call) &&
		   has_one_filter(scan, &call) &&
		   (IsA(call.filter, Const) || IsA(call.filter, Param) ||
			IsA(call.filter, Var));
}

static void
add_later_probes(BfScanPlan *plan, const Candidate *scan, Node *expression)
{
	ListCell *cell;

	foreach(cell, bf_find_probe_calls(NIL, expression))
		if (can_prefetch_for(scan, lfirst(cell)))
			plan->later_probes = list_append_unique(plan->later_probes, lfirst(cell));
}

static void
add_condition(BfScanPlan *plan, const Candidate *scan, const RestrictInfo *condition)
{
	Node *clause = (Node *) condition->clause;
	int position = list_length(plan->conditions);
	BfProbeCall call;
	bool is_probe = bf_is_probe_condition(clause, &call) &&
					has_table_key(scan, &call) && has_one_filter(scan, &call);
	bool is_volatile = contain_volatile_functions(clause) || contain_subplans(clause);

	plan->conditions = lappend(plan->conditions, clause);

	/* Under row security, the counts in EXPLAIN must not tell of hidden rows. */
	if (plan->movable == position && !is_volatile &&
		condition->security_level <= scan->table->baserestrict_min_security)
		plan->movable++;
	if (plan->harmless == position && !is_volatile &&
		(plan->reads_all_rows || bf_is_harmless(is_probe ? (Node *) call.key : clause)))
		plan->harmless++;

	if (is_probe && (position < plan->harmless ||
					 (position < plan->movable && call.keys == BF_ONE_KEY &&
					  bf_plain_column(call.key) != 0)))
		plan->probe_positions = lappend_int(plan->probe_positions, position);
	else
		add_later_probes(plan, scan, clause);
}

/* The conditions are RestrictInfos, in the order in which they are to be tested. */
static BfScanPlan
plan_scan(const Candidate *scan, List *conditions)
{
	BfScanPlan plan = {.reads_all_rows = reads_all_rows(scan->root)};
	ListCell *cell;

	foreach(cell, conditions)
		if (!lfirst_node(RestrictInfo, cell)->pseudoconstant)
			add_condition(&plan, scan, lfirst(cell));
	plan.probes_after_conditions = plan.later_probes == NIL;
	if (scan->root->join_info_list == NIL)
		add_later_probes(&plan, scan, (Node *) scan->root->processed_tlist);
	return plan;
}

static Plan *
create_plan(PlannerInfo *root, RelOptInfo *table, CustomPath *path, List *columns,
			List *conditions, List *children)
{
	Candidate scan = {
		.root = root, .table = table, .outer = PATH_REQ_OUTER(&path->path)};
	BfScanPlan contents = plan_scan(&scan, conditions);
	CustomScan *plan;

	contents.repeats_own_pages =
		path->path.parallel_aware && path->path.param_info != NULL;
	plan = bf_make_batch_scan(table->relid, &contents);
	plan->scan.plan.targetlist = columns;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = "Bloom Scan",
											   .PlanCustomPath = create_plan};

/* A sequential scan at a lower cost, or NULL if it has nothing to probe. */
static Path *
create_path(const Candidate *scan, int workers)
{
	RelOptInfo *table = scan->table;
	Path *sequential = create_seqscan_path(scan->root, table, scan->outer, workers);
	const ParamPathInfo *join = sequential->param_info;
	BfScanPlan plan = plan_scan(scan, list_concat_copy(table->baserestrictinfo,
													   join ? join->ppi_clauses : NIL));
	double share_of_rows = sequential->rows / (join ? join->ppi_rows : table->rows);
	CustomPath *path;

	if (plan.probe_positions == NIL && plan.later_probes == NIL)
		return NULL;
	path = makeNode(CustomPath);
	path->path = *sequential;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.total_cost -=
		(plan.probe_positions != NIL ? SAVED_BY_PROBING : SAVED_BY_PREFETCHING) *
		cpu_tuple_cost * table->tuples * share_of_rows;
	path->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN | CUSTOMPATH_SUPPORT_PROJECTION;
	path->methods = &path_methods;
	return &path->path;
}

static bool
is_batch_path(const Path *path)
{
	return IsA(path, CustomPath) &&
		   ((const CustomPath *) path)->methods == &path_methods;
}

/* As many as the server gives a parallel scan of the table, if it would have one. */
static int
count_workers(const RelOptInfo *table)
{
	ListCell *cell;

	foreach(cell, table->partial_pathlist)
		if (((Path *) lfirst(cell))->pathtype == T_SeqScan ||
			is_batch_path(lfirst(cell)))
			return ((Path *) lfirst(cell))->parallel_workers;
	return 0;
}

static void
add_plain_paths(PlannerInfo *root, RelOptInfo *table)
{
	Candidate scan = {.root = root, .table = table, .outer = table->lateral_relids};
	int workers = count_workers(table);
	Path *path = create_path(&scan, 0);

	if (path == NULL)
		return;
	add_path(table, path);
	if (workers > 0)
		add_partial_path(table, create_path(&scan, workers));
}

/* For the inner side of a nested loop whose outer side has the filter. */
static void
add_join_paths(PlannerInfo *root, RelOptInfo *table, List *calls)
{
	ListCell *cell;

	foreach(cell, calls)
	{
		Candidate scan = {.root = root, .table = table};
		BfProbeCall call;
		Relids others;
		Path *path;

		if (!bf_is_probe_call(lfirst(cell), &call) || !has_table_key(&scan, &call))
			continue;
		others = pull_varnos(root, (Node *) call.filter);
		if (bms_is_empty(others) || bms_overlap(others, table->relids) ||
			bms_overlap(others, table->lateral_referencers) ||
			bms_overlap(others, table->top_parent_relids))
			continue;
		scan.outer = bms_union(others, table->lateral_relids);
		if ((path = create_path(&scan, 0)) != NULL)
			add_path(table, path);
	}
}

static List *
find_calls(PlannerInfo *root, RelOptInfo *table)
{
	List *calls = NIL;
	ListCell *cell;

	foreach(cell, table->baserestrictinfo)
		calls = bf_find_probe_calls(calls,
									(Node *) lfirst_node(RestrictInfo, cell)->clause);
	foreach(cell, table->joininfo)
	{
		RestrictInfo *condition = lfirst(cell);
		List *found = bf_find_probe_calls(NIL, (Node *) condition->clause);

		if (found != NIL && join_clause_is_movable_to(condition, table))
			calls = list_concat(calls, found);
	}
	if (table->reloptkind == RELOPT_BASEREL && root->join_info_list == NIL)
		calls = bf_find_probe_calls(calls, (Node *) root->processed_tlist);
	return calls;
}

static void
consider_table(PlannerInfo *root, RelOptInfo *table, Index number, RangeTblEntry *entry)
{
	List *calls;

	if (previous_table_hook != NULL)
		previous_table_hook(root, table, number, entry);

	/* A probe's support function adds to this list, which most queries leave empty. */
	if (root->glob->invalItems == NIL)
		return;
	if (!bf_enable_batch_scan || entry->rtekind != RTE_RELATION || entry->inh ||
		entry->tablesample != NULL || (table->tuples < LEAST_ROWS && !bf_force_filters))
		return;
	calls = find_calls(root, table);
	if (calls == NIL || IS_DUMMY_REL(table) || bf_has_current_of(table) ||
		!bf_is_heap(entry->relid))
		return;
	add_plain_paths(root, table);
	add_join_paths(root, table, calls);
}

/* The server would share out the outer side, which here has only a few filters. */
static void
add_parallel_loop(const Candidate *scan, RelOptInfo *join, Path *outer,
				  JoinPathExtraData details)
{
	int workers = count_workers(scan->table);
	Path *inner = workers > 0 ? create_path(scan, workers) : NULL;
	JoinCostWorkspace costs;
	Path *loop;

	if (inner == NULL || !inner->parallel_safe)
		return;
	details.inner_unique = false;
	initial_cost_nestloop(scan->root, &costs, JOIN_INNER, outer, inner, &details);
	loop = (Path *) create_nestloop_path(scan->root, join, JOIN_INNER, &costs, &details,
										 outer, inner, details.restrictlist, NIL, NULL);
	loop->parallel_workers = workers;
	loop->rows = clamp_row_est(join->rows * inner->rows / inner->param_info->ppi_rows);
	add_partial_path(join, loop);
}

static void
consider_join(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
			  JoinType type, JoinPathExtraData *details)
{
	ListCell *cell;

	if (previous_join_hook != NULL)
		previous_join_hook(root, join, outer, inner, type, details);
	if (inner->partial_pathlist == NIL || type != JOIN_INNER ||
		!join->consider_parallel || join->reloptkind != RELOPT_JOINREL ||
		join->lateral_relids != NULL || details->sjinfo->jointype != JOIN_INNER)
		return;
	foreach(cell, inner->pathlist)
	{
		Path *serial = lfirst(cell);
		Candidate scan = {
			.root = root, .table = inner, .outer = PATH_REQ_OUTER(serial)};
		Path *filters;

		if (!is_batch_path(serial) || scan.outer == NULL ||
			!bms_is_subset(scan.outer, outer->relids))
			continue;
		filters = get_cheapest_parallel_safe_total_inner(outer->pathlist);
		if (filters != NULL)
			add_parallel_loop(&scan, join, filters, *details);
	}
}

void
bf_install_batch_scan(void)
{
	DefineCustomBoolVariable("bloomfilter.enable_batch_scan",
							 "Lets a sequential scan probe filters a page at a time.",
							 NULL, &bf_enable_batch_scan, true, PGC_USERSET,
							 GUC_EXPLAIN, NULL, NULL, NULL);
	RegisterCustomScanMethods(&bf_batch_scan_methods);
	previous_table_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = consider_table;
	previous_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = consider_join;
}
