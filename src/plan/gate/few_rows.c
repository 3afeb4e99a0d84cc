/*
 * few_rows.c
 *		Gates for a table that is joined to a few rows, and has no index for the join.
 *
 * A nested loop could ask for each row's key, but would scan the table once for each
 * key that is there.  If the few rows turned out to be many, that would be far slower
 * than a hash join.  So the join stays as it is, and the gate asks once for all the
 * keys.
 */
#include "postgres.h"

#include "pg/compat.h"
#include "plan/gate/clause.h"
#include "plan/gate/few_rows.h"
#include "plan/gate/gate.h"
#include "plan/gate/join_keys.h"
#include "plan/gate/question.h"
#include "plan/gate/read_ahead.h"
#include "plan/gate/table.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/clauses.h"
#include "optimizer/paramassign.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

/* By the planner's estimate, which leaves room for it to be too low. */
#define FEW_ROWS (BF_MOST_JOIN_ROWS / 4.0)

/*
 * The small side may be read sooner than the join would, so it must cost this much
 * less.
 */
#define LEAST_COST_RATIO 4

typedef struct SmallSide
{
	PlannerInfo *root;
	RelOptInfo *relation;
	double most_rows; /* which no wrong estimate of its conditions would raise */
	List *keys;       /* what the stand-ins stand for */
	int slot;         /* -1 until a gate needs it */
} SmallSide;

/* A key that is NULL for a row of NULLs matches nothing that an outer join adds. */
static Node *
stand_in_for(SmallSide *small, Node *key)
{
	BfJoinKeyStandIn *stand_in;

	if (contain_nonstrict_functions(key) || contain_mutable_functions(key) ||
		type_is_array_domain(exprType(key)))
		return NULL;
	stand_in = makeNode(CaseTestExpr);
	stand_in->typeId = exprType(key);
	small->keys = list_append_unique(small->keys, key);
	while (!equal(list_nth(small->keys, stand_in->typeMod), key))
		stand_in->typeMod++;
	return (Node *) stand_in;
}

/* Returns false if the term has no key from the small side, or one that will not do. */
static bool
put_stand_ins(SmallSide *small, List *term)
{
	bool has_any = false;
	ListCell *lookup;
	ListCell *key;

	foreach(lookup, term)
		bf_foreach_key(key, (List *) lfirst(lookup))
		{
			if (!contain_var_clause(lfirst(key)))
				continue;
			if ((lfirst(key) = stand_in_for(small, lfirst(key))) == NULL)
				return false;
			has_any = true;
		}
	return has_any;
}

/* The scan may be in a worker though the join, whose clause gave the term, may not. */
static bool
can_ask_in_scan(PlannerInfo *root, const RelOptInfo *table, List *term)
{
	return !table->consider_parallel || is_parallel_safe(root, (Node *) term);
}

static bool
gate_table(SmallSide *small, RelOptInfo *table, List *clauses)
{
	PlannerInfo *root = small->root;
	BfClauseSearch search = {root, table, bf_usable_filters(root, table),
							 .most_lookups = BF_FEW_PROBES, .has_join_keys = true};
	BfGateRequest request = {.scales_rows = true};
	ListCell *cell;

	if (search.filters == NIL || bf_is_gate_path(table->cheapest_total_path) ||
		small->relation->rows > bf_probes_worth(table->cheapest_total_path->total_cost))
		return false;
	foreach(cell, bf_find_question(&search,
								   list_concat_copy(clauses, table->baserestrictinfo)))
		if (can_ask_in_scan(root, table, lfirst(cell)) &&
			put_stand_ins(small, lfirst(cell)))
			request.question = lappend(request.question, lfirst(cell));
	if (request.question == NIL)
		return false;

	if (small->slot < 0)
		small->slot = assign_special_exec_param(root);
	request.join_keys_slot = small->slot;
	request.chance =
		bf_estimate_chance(root, table, request.question, small->most_rows);
	bf_gate_whole_scans(root, table, &request);
	return true;
}

static bool gate_tables(SmallSide *small, RelOptInfo *table, List *clauses);

/* The parent's paths are made again, from its children's new ones. */
static bool
gate_children(SmallSide *small, RelOptInfo *parent, List *clauses)
{
	PlannerInfo *root = small->root;
	List *children = NIL;
	bool has_gates = false;
	ListCell *cell;

	foreach(cell, root->append_rel_list)
	{
		AppendRelInfo *link = lfirst(cell);
		RelOptInfo *child;

		if (link->parent_relid != parent->relid ||
			IS_DUMMY_REL(child = find_base_rel(root, (int) link->child_relid)))
			continue;
		children = lappend(children, child);
		if (child->rtekind == RTE_RELATION)
			has_gates |= gate_tables(
				small, child,
				(List *) adjust_appendrel_attrs(root, (Node *) clauses, 1, &link));
	}
	if (has_gates)
	{
		parent->pathlist = parent->partial_pathlist = NIL;
		add_paths_to_append_rel(root, parent, children);
		if (parent->reloptkind == RELOPT_BASEREL)
			generate_useful_gather_paths(root, parent, false);
	}
	return has_gates;
}

static bool
gate_tables(SmallSide *small, RelOptInfo *table, List *clauses)
{
	bool has_gates = planner_rt_fetch(table->relid, small->root)->inh
						 ? gate_children(small, table, clauses)
						 : gate_table(small, table, clauses);

	if (has_gates)
		set_cheapest(table);
	return has_gates;
}

/*
 * Those that could be tested in a scan of the table, if it were given the other's rows.
 */
static List *
join_clauses(PlannerInfo *root, RelOptInfo *table, const RelOptInfo *other)
{
	Relids both = bms_union(table->relids, other->relids);
	List *clauses = bf_implied_join_clauses(root, both, other->relids, table);
	ListCell *cell;

	foreach(cell, table->joininfo)
		if (join_clause_is_movable_to(lfirst(cell), table) &&
			join_clause_is_movable_into(lfirst(cell), table->relids, both))
			clauses = lappend(clauses, lfirst(cell));
	return clauses;
}

static bool
is_worth_gating(const RelOptInfo *table, const RelOptInfo *small)
{
	Cost whole_scan = table->cheapest_total_path->total_cost;
	ListCell *cell;

	if (table == small || table->reloptkind != RELOPT_BASEREL ||
		table->lateral_relids != NULL || IS_DUMMY_REL((RelOptInfo *) table) ||
		whole_scan < small->cheapest_total_path->total_cost * LEAST_COST_RATIO)
		return false;
	foreach(cell, table->pathlist)
	{
		const Path *lookup = lfirst(cell);

		if (lookup->param_info != NULL &&
			bms_is_subset(PATH_REQ_OUTER(lookup), small->relids) &&
			lookup->total_cost * small->rows * LEAST_COST_RATIO < whole_scan)
			return false;
	}
	return true;
}

static Plan *
create_plan(PlannerInfo *root, RelOptInfo *small, CustomPath *path, List *columns,
			List *conditions, List *children)
{
	return (Plan *) bf_plan_above(path, linitial(children), columns,
								  &bf_join_keys_methods);
}

static void
collect_keys(const SmallSide *small)
{
	static const CustomPathMethods methods = {.CustomName = "Bloom Keys",
											  .PlanCustomPath = create_plan};
	ListCell *cell;

	foreach(cell, small->relation->pathlist)
		if (((Path *) lfirst(cell))->param_info == NULL)
		{
			CustomPath *path = bf_path_above(lfirst(cell), &methods);

			path->custom_private = list_make2(
				small->keys,
				list_make2_int(small->slot, small->root->parent_root == NULL));
			lfirst(cell) = path;
		}
	set_cheapest(small->relation);
}

static void
gate_partners(PlannerInfo *root, RelOptInfo *relation, List *relations)
{
	SmallSide small = {.root = root, .relation = relation, .slot = -1};
	ListCell *cell;

	small.most_rows = relation_has_unique_index_for(root, relation, NIL, NIL, NIL)
						  ? 1
						  : Max(relation->tuples, relation->rows);
	foreach(cell, relations)
	{
		List *clauses = is_worth_gating(lfirst(cell), relation)
							? join_clauses(root, lfirst(cell), relation)
							: NIL;

		if (clauses != NIL)
			gate_tables(&small, lfirst(cell), clauses);
	}
	if (small.slot >= 0)
		collect_keys(&small);
}

/*
 * A target of UPDATE, DELETE or MERGE that has children has columns which say where its
 * rows are.  The server resolves them in an Append, but in no custom node above one.
 */
static bool
is_target_with_children(PlannerInfo *root, const RelOptInfo *relation)
{
	return (int) relation->relid == root->parse->resultRelation &&
		   planner_rt_fetch(relation->relid, root)->inh;
}

static bool
has_any_filter(PlannerInfo *root)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (root->simple_rel_array[i] != NULL &&
			bf_usable_filters(root, root->simple_rel_array[i]) != NIL)
			return true;
	return false;
}

void
bf_gate_joins_to_few_rows(PlannerInfo *root, List *relations)
{
	ListCell *cell;

	if (!has_any_filter(root))
		return;
	foreach(cell, relations)
	{
		RelOptInfo *small = lfirst(cell);

		if (small->reloptkind == RELOPT_BASEREL && small->rows <= FEW_ROWS &&
			!IS_DUMMY_REL(small) && !is_target_with_children(root, small) &&
			bf_can_read_ahead(root, small))
			gate_partners(root, small, relations);
	}
}
