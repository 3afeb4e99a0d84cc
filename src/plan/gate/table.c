/*
 * table.c
 *		Putting gates above the paths of a table.
 */
#include "postgres.h"

#include "plan/gate/clause.h"
#include "plan/gate/key_safety.h"
#include "plan/gate/lookahead.h"
#include "plan/gate/table.h"

#include "optimizer/cost.h"
#include "optimizer/pathnode.h"

/*
 * The share of questions that we expect to spare the workers, where nothing tells it.
 */
#define CLOSED_SHARE 0.1

static List *
index_clauses(const Path *scan)
{
	if (IsA(scan, BitmapHeapPath))
		scan = ((const BitmapHeapPath *) scan)->bitmapqual;
	return IsA(scan, IndexPath) ? ((const IndexPath *) scan)->indexclauses : NIL;
}

static BfGateRequest
make_request(BfClauseSearch *search, List *clauses)
{
	PlannerInfo *root = search->root;
	BfGateRequest request = {.question = bf_find_question(search, clauses),
							 .join_keys_slot = -1};

	if (request.question == NIL)
		return request;
	request.chance = bf_estimate_chance(root, search->table, request.question, 0);

	/*
	 * The planner takes an EXISTS to end at its first row, and expects one in the first
	 * partition.  It would think a call far cheaper than asking each partition's
	 * filter.
	 */
	request.scales_rows = root->tuple_fraction > 0 && root->parent_root != NULL &&
						  bf_has_outer_value((Node *) request.question, root);
	return request;
}

/*
 * With the keys that a nested loop gives the scan, and those that its index works out.
 */
static Path *
gate_by_own_clauses(BfClauseSearch search, Path *scan)
{
	List *clauses = search.table->baserestrictinfo;
	BfGateRequest request;

	if (scan->param_info != NULL)
		clauses = list_concat_copy(scan->param_info->ppi_clauses, clauses);
	search.index_clauses = index_clauses(scan);
	search.most_lookups = bf_probes_worth(scan->total_cost);
	request = make_request(&search, clauses);
	return bf_gate_path(search.root, scan, &request);
}

static void
gate_whole_scans(PlannerInfo *root, List *paths, const BfGateRequest *request)
{
	ListCell *cell;

	foreach(cell, paths)
		if (((Path *) lfirst(cell))->param_info == NULL &&
			!bf_is_gate_path(lfirst(cell)))
			lfirst(cell) = bf_gate_path(root, lfirst(cell), request);
}

static bool
has_joins(const PlannerInfo *root)
{
	return bms_membership(root->all_baserels) == BMS_MULTIPLE;
}

/* add_path() frees any path that it drops, except for that of an index scan. */
static Path *
own_copy(Path *scan)
{
	Size size = IsA(scan, BitmapHeapPath) ? sizeof(BitmapHeapPath) : sizeof(Path);

	return IsA(scan, IndexPath) ? scan : memcpy(palloc(size), scan, size);
}

/*
 * If one partition has an index for a join, the server gives the join's parameters to a
 * path of each other.  It cannot give them to a gate, so the bare scans come last in
 * the list.
 */
static void
keep_bare_scans(PlannerInfo *root, RelOptInfo *table)
{
	List *bare = NIL;
	ListCell *cell;

	if (table->reloptkind != RELOPT_OTHER_MEMBER_REL || !has_joins(root))
		return;
	foreach(cell, table->pathlist)
	{
		Path *scan;

		if (!bf_is_gate_path(lfirst(cell)))
			continue;
		scan = linitial(lfirst_node(CustomPath, cell)->custom_paths);
		if (bms_equal(PATH_REQ_OUTER(scan), table->lateral_relids) &&
			(IsA(scan, Path) || IsA(scan, IndexPath) || IsA(scan, BitmapHeapPath)))
			bare = lappend(bare, own_copy(scan));
	}
	table->pathlist = list_concat(table->pathlist, bare);
}

void
bf_gate_whole_scans(PlannerInfo *root, RelOptInfo *table, const BfGateRequest *request)
{
	gate_whole_scans(root, table->pathlist, request);
	gate_whole_scans(root, table->partial_pathlist, request);
	keep_bare_scans(root, table);
}

/* NULL if the server would not use workers for the table on its own. */
static Path *
gather_path(PlannerInfo *root, RelOptInfo *table)
{
	Path *gather;

	if (table->partial_pathlist == NIL)
		return NULL;
	gather = (Path *) create_gather_path(root, table, linitial(table->partial_pathlist),
										 table->reltarget, NULL, NULL);
	for (int i = 0; i < list_length(table->pathlist); i++)
	{
		const Path *serial = list_nth(table->pathlist, i);

		if (serial->param_info == NULL && serial->total_cost <= gather->total_cost)
			return NULL;
	}
	return gather;
}

/* A gate above the Gather starts no workers if it closes. */
static void
offer_gate_above_workers(PlannerInfo *root, Path *gather, const BfGateRequest *request)
{
	Path *gate = bf_gate_path(root, gather, request);
	Cost saved = CLOSED_SHARE * request->chance.to_open * parallel_setup_cost;

	if (gate == gather)
		return;
	gate->startup_cost -= saved;
	gate->total_cost -= saved;
	add_path(gather->parent, gate);
}

static Cost
greatest_cost(List *paths)
{
	Cost greatest = 0;
	ListCell *cell;

	foreach(cell, paths)
		greatest = Max(greatest, ((Path *) lfirst(cell))->total_cost);
	return greatest;
}

void
bf_gate_table(PlannerInfo *root, RelOptInfo *table)
{
	BfClauseSearch search = {root, table, bf_usable_filters(root, table)};
	BfGateRequest request;
	Path *gather;
	ListCell *cell;

	if (search.filters == NIL)
		return;
	search.most_lookups = bf_probes_worth(greatest_cost(table->pathlist));
	request = make_request(&search, table->baserestrictinfo);

	/* Each partition that opens would start its own workers, so few must be sure to. */
	gather = request.question != NIL && !request.chance.is_guess
				 ? gather_path(root, table)
				 : NULL;
	foreach(cell, table->pathlist)
	{
		Path *scan = lfirst(cell);

		if (scan->param_info != NULL
				? table->reloptkind == RELOPT_OTHER_MEMBER_REL
				: search.refused_a_key && index_clauses(scan) != NIL)
			lfirst(cell) = gate_by_own_clauses(search, scan);
	}
	bf_gate_whole_scans(root, table, &request);
	if (gather != NULL)
		offer_gate_above_workers(root, gather, &request);
}

static void
gate_inner_sides(const BfClauseSearch *search, List *joins)
{
	ListCell *cell;

	foreach(cell, joins)
	{
		Path **inner;

		if (!IsA(lfirst(cell), NestPath))
			continue;
		inner = &((JoinPath *) lfirst(cell))->innerjoinpath;
		if (IsA(*inner, MemoizePath))
			inner = &((MemoizePath *) *inner)->subpath;

		/* A path that is not in the table's list is more than a scan. */
		if ((*inner)->param_info != NULL &&
			list_member_ptr(search->table->pathlist, *inner))
		{
			*inner = gate_by_own_clauses(*search, *inner);
			bf_consider_lookahead(search->root, lfirst(cell));
		}
	}
}

/*
 * The server costs a loop over a bare index scan more exactly than one over any other
 * path.  So these gates come afterwards, and the choice of join is the server's own.
 */
void
bf_gate_nested_loops(PlannerInfo *root, RelOptInfo *join, RelOptInfo *inner)
{
	BfClauseSearch search = {root, inner};

	if (inner->reloptkind != RELOPT_BASEREL ||
		(search.filters = bf_usable_filters(root, inner)) == NIL)
		return;
	gate_inner_sides(&search, join->pathlist);
	gate_inner_sides(&search, join->partial_pathlist);
}
