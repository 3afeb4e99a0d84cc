/*
 * estimate.c
 *		What asking costs, and how likely a gate is to open.
 *
 * The planner expects a key in every table that it looks in.  For a table that stands
 * alone so do we, and its gate changes no plan.  For partitions that would mean
 * starting workers and compiling code for scans that hardly ever run, so there we find
 * out more.
 */
#include "postgres.h"

#include "plan/gate/ask.h"
#include "plan/gate/estimate.h"
#include "plan/gate/key_safety.h"
#include "plan/gate/question.h"
#include "plan/statistics.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/pathnode.h"
#include "parser/parsetree.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

/* A gate that opens after all its probes adds at most this share to its scan. */
#define MOST_OVERHEAD 0.15

/* As the planner assumes of an array that it cannot see. */
#define UNKNOWN_ELEMENTS 10

static double
count_values(Node *key, double guess)
{
	const Const *constant = (Const *) key;

	if (bf_is_stand_in(key))
		return guess;
	if (!type_is_array_domain(exprType(key)))
		return 1;
	if (IsA(key, Const) && !constant->constisnull)
	{
		ArrayType *array = DatumGetArrayTypeP(constant->constvalue);

		return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	}
	if (IsA(key, ArrayExpr) && !((ArrayExpr *) key)->multidims)
		return list_length(((ArrayExpr *) key)->elements);
	return guess;
}

static double
count_lookup_probes(List *lookup, double guess)
{
	double probes = 1;
	ListCell *cell;

	bf_foreach_key(cell, lookup)
		probes *= count_values(lfirst(cell), guess);
	return probes;
}

double
bf_count_term_probes(List *term, double guess)
{
	double probes = 0;
	ListCell *cell;

	foreach(cell, term)
		probes += count_lookup_probes(lfirst(cell), guess);
	return probes;
}

double
bf_count_question_probes(List *question, double guess)
{
	double probes = 0;
	ListCell *cell;

	foreach(cell, question)
		probes += bf_count_term_probes(lfirst(cell), guess);
	return probes;
}

int
bf_probes_worth(Cost saved)
{
	double probes = saved * MOST_OVERHEAD / Max(BF_PROBE_COST, 1e-9);

	return (int) Min(Max(probes, BF_FEW_PROBES), PG_INT32_MAX - 1);
}

static RelOptInfo *
parent_of(PlannerInfo *root, const RelOptInfo *table)
{
	return find_base_rel(root,
						 (int) root->append_rel_array[table->relid]->parent_relid);
}

/* How many tables share the rows of the one that the query names. */
static double
count_siblings(PlannerInfo *root, const RelOptInfo *table)
{
	double count = 1;

	while (table->reloptkind == RELOPT_OTHER_MEMBER_REL)
	{
		table = parent_of(root, table);
		if (table->part_scheme != NULL)
			count *= Max(bms_num_members(table->live_parts), 1);
		else if (table->rtekind == RTE_RELATION) /* as if no other table had children */
			count *= list_length(root->append_rel_list);
	}
	return count;
}

/* 0 if the column has no statistics. */
static double
distinct_values(Oid table, AttrNumber column, bool with_children, double rows)
{
	double distinct = bf_distinct_values(table, column, with_children);

	return distinct < 0 ? -distinct * rows : distinct;
}

/*
 * The same for the column in the topmost partitioned table.  Only ANALYZE by hand
 * tells.
 */
static double
distinct_in_all(PlannerInfo *root, const RelOptInfo *table, AttrNumber column)
{
	const RelOptInfo *top = table;
	Oid id;

	while (top->reloptkind == RELOPT_OTHER_MEMBER_REL && column > 0 &&
		   parent_of(root, top)->part_scheme != NULL)
	{
		column = root->append_rel_array[top->relid]->parent_colnos[column - 1];
		top = parent_of(root, top);
	}
	if (top == table || column <= 0)
		return 0;
	id = planner_rt_fetch(top->relid, root)->relid;
	return distinct_values(id, column, true, bf_table_rows(id));
}

static List *
columns_of_index(const RelOptInfo *table, Oid id)
{
	ListCell *cell;

	foreach(cell, table->indexlist)
		if (lfirst_node(IndexOptInfo, cell)->indexoid == id)
			return pull_var_clause((Node *) lfirst_node(IndexOptInfo, cell)->indextlist,
								   0);
	pg_unreachable();
}

/*
 * The share of all keys that this partition has.  Without the parent's statistics we
 * guess that each of a key's rows is in a different partition, and that the rows which
 * the planner expects in one are all that there are.
 */
static BfChance
chance_for_one_key(PlannerInfo *root, const RelOptInfo *table, Oid index,
				   double siblings)
{
	Oid id = planner_rt_fetch(table->relid, root)->relid;
	double told = 2;
	double guessed = 1;
	ListCell *cell;

	foreach(cell, columns_of_index(table, index))
	{
		AttrNumber column = lfirst_node(Var, cell)->varattno;
		double here = distinct_values(id, column, false, table->tuples);
		double in_all = distinct_in_all(root, table, column);

		if (here > 0)
			guessed = Min(guessed, table->tuples / here / siblings);
		if (in_all > 0)
			told = Min(told, Min((here > 0 ? here : table->tuples) / in_all, 1));
	}
	return told <= 1 ? (BfChance){told, false} : (BfChance){guessed, true};
}

static BfChance
chance_by_statistics(PlannerInfo *root, const RelOptInfo *table, List *term,
					 double siblings, double unknown_values)
{
	BfChance chance = {0};
	BfChance of_one = {0};
	Oid last_index = InvalidOid;
	ListCell *cell;

	foreach(cell, term)
	{
		List *lookup = lfirst(cell);

		if (bf_lookup_index(lookup) != last_index)
			of_one = chance_for_one_key(root, table, bf_lookup_index(lookup), siblings);
		last_index = bf_lookup_index(lookup);
		chance.to_open += of_one.to_open * count_lookup_probes(lookup, unknown_values);
		chance.is_guess |= of_one.is_guess;
	}
	return chance;
}

static bool
has_more_than_constants(Node *node, void *context)
{
	return node != NULL && !IsA(node, Const) &&
		   (!IsA(node, List) ||
			expression_tree_walker(node, has_more_than_constants, context));
}

static bool
filters_match(List *question)
{
	BfAsker *asker = bf_begin_asking(question, NULL);
	bool may_match = bf_ask(asker, BF_FEW_PROBES, NULL);

	bf_end_asking(asker);
	return may_match;
}

/*
 * A plan may be kept, and the key may arrive later.  So all partitions together never
 * count as less than one.
 */
BfChance
bf_estimate_chance(PlannerInfo *root, RelOptInfo *table, List *question,
				   double join_rows)
{
	double siblings = count_siblings(root, table);
	BfChance least = {.to_open = 1};
	bool is_repeated;
	ListCell *cell;

	if (siblings <= 1)
		return least;
	if (!has_more_than_constants((Node *) question, NULL) &&
		bf_count_question_probes(question, 1) <= BF_FEW_PROBES && ActiveSnapshotSet())
		return (BfChance){.to_open = filters_match(question) ? 1 : 1 / siblings};

	/*
	 * A wrong guess for one scan only costs it its workers.  For many it can cost more.
	 */
	is_repeated = join_rows > 0 || bf_has_outer_value((Node *) question, root);
	foreach(cell, question)
	{
		BfChance chance =
			chance_by_statistics(root, table, lfirst(cell), siblings,
								 join_rows > 0 ? join_rows : UNKNOWN_ELEMENTS);

		if (chance.to_open < least.to_open && !(chance.is_guess && is_repeated))
			least = chance;
	}
	least.to_open = Max(least.to_open, 1 / siblings);
	return least;
}
