/*
 * path.c
 *		Putting a gate before the scan of a table that has a bloomfilter index.
 *
 * The planner opens a table's indexes before it looks for paths.  That loads this
 * library, so the hook is in time for a connection's first query.
 */
#include "postgres.h"

#include "index/elsewhere.h"
#include "index/filter/index.h"
#include "plan/gate/gate.h"

#include "access/table.h"
#include "catalog/pg_proc.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

static set_rel_pathlist_hook_type previous_hook;

/* The clauses that give a key for each of an index's columns, and those keys. */
typedef struct Match
{
	List *clauses;
	List *keys;
	bool has_array;
} Match;

/*
 * Adds the first clause that gives the column a key, or an array of keys.  Returns
 * false if there is none, or if another index can search by it and so needs no gate.
 * Only one column may have an array, since several could make for very many keys.
 */
static bool
match_column(Match *match, PlannerInfo *root, IndexOptInfo *index, int column,
			 bool array)
{
	ListCell *cell;

	if (array && match->has_array)
		return false;
	foreach(cell, index->rel->baserestrictinfo)
	{
		RestrictInfo *clause = lfirst(cell);
		Expr *key;

		if (IsA(clause->clause, ScalarArrayOpExpr) == array &&
			(key = bf_key_in_clause(root, index, column, clause)) != NULL)
		{
			match->clauses = lappend(match->clauses, clause);
			match->keys = lappend(match->keys, key);
			match->has_array |= array;
			return !bf_other_index_serves(index->rel, clause);
		}
	}
	return false;
}

/* For each column, a single key is preferred to an array of keys. */
static bool
match_index(Match *match, PlannerInfo *root, IndexOptInfo *index)
{
	if (index->amcostestimate != bf_index_cost || index->hypothetical ||
		(index->indpred != NIL && !index->predOK))
		return false;
	for (int column = 0; column < index->nkeycolumns; column++)
		if (!match_column(match, root, index, column, false) &&
			(list_length(match->keys) > column ||
			 !match_column(match, root, index, column, true)))
			return false;
	Assert(list_length(match->keys) == index->nkeycolumns);
	return true;
}

/* The executor checks the right to call a function, whoever put it in the plan. */
static Oid
gate_function(const IndexOptInfo *index)
{
	Oid function = get_opfamily_proc(index->opfamily[0], index->opcintype[0],
									 index->opcintype[0], BF_GATE_PROCEDURE);

	if (OidIsValid(function) &&
		bf_function_aclcheck(function, ACL_ID_PUBLIC, ACL_EXECUTE) == ACLCHECK_OK)
		return function;
	return InvalidOid;
}

static bool
holds_its_rows(Oid table_id)
{
	Relation table = table_open(table_id, NoLock);
	bool holds = bf_rows_elsewhere(table) == NULL;

	table_close(table, NoLock);
	return holds;
}

/*
 * A pseudoconstant clause becomes a One-Time Filter above whichever scan is chosen.
 * The lists of clauses may be shared, so each is copied.
 */
static void
add_gate(PlannerInfo *root, RelOptInfo *table, Expr *call)
{
	RestrictInfo *gate = make_simple_restrictinfo(root, call);
	ListCell *cell;

	gate->pseudoconstant = true;
	gate->security_level = root->qual_security_level;
	root->hasPseudoConstantQuals = true;
	table->baserestrictinfo = lappend(list_copy(table->baserestrictinfo), gate);
	foreach(cell, table->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		index->indrestrictinfo = lappend(list_copy(index->indrestrictinfo), gate);
	}
}

/* How many tables share the rows of the one that the query names. */
static double
count_siblings(PlannerInfo *root, const RelOptInfo *table)
{
	double count = 1;

	while (table->reloptkind == RELOPT_OTHER_MEMBER_REL)
	{
		table = find_base_rel(root,
							  (int) root->append_rel_array[table->relid]->parent_relid);
		count *= Max(bms_num_members(table->live_parts), 1);
	}
	return count;
}

static void
scale_costs(List *paths, double share)
{
	ListCell *cell;

	foreach(cell, paths)
	{
		Path *path = lfirst(cell);

		path->startup_cost *= share;
		path->total_cost *= share;
	}
}

/*
 * The planner expects a key in every partition, and would start workers and compile
 * code for scans that hardly ever run.  We assume instead that the rows which it
 * expects in one partition are all that there are, and that each is in a different
 * partition.  That gives the share of the scans that will run.
 */
static void
expect_skips(PlannerInfo *root, RelOptInfo *table, const Match *match)
{
	double rows = table->tuples *
				  clauselist_selectivity(root, match->clauses, 0, JOIN_INNER, NULL);
	double share = clamp_row_est(rows) / count_siblings(root, table);

	if (share < 1)
	{
		scale_costs(table->pathlist, share);
		scale_costs(table->partial_pathlist, share);
	}
}

static void
gate_table(PlannerInfo *root, RelOptInfo *table, const RangeTblEntry *entry)
{
	bool gated = false;
	ListCell *cell;

	foreach(cell, table->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);
		Match match = {0};
		Oid function;

		if (!match_index(&match, root, index) ||
			!OidIsValid(function = gate_function(index)) ||
			!holds_its_rows(entry->relid))
			continue;
		if (!gated)
			expect_skips(root, table, &match);
		add_gate(root, table, bf_make_gate(function, index->indexoid, match.keys));
		gated = true;
	}
}

static void
consider_table(PlannerInfo *root, RelOptInfo *table, Index number, RangeTblEntry *entry)
{
	if (previous_hook != NULL)
		previous_hook(root, table, number, entry);

	/* A parent's own rows come up again as one of its children. */
	if (bf_enable_skipping && table->indexlist != NIL && !entry->inh &&
		entry->tablesample == NULL && !IS_DUMMY_REL(table))
		gate_table(root, table, entry);
}

void
bf_install_gate(void)
{
	DefineCustomBoolVariable(
		"bloomfilter.enable_skipping",
		"Lets queries skip tables whose bloomfilter index lacks the key.", NULL,
		&bf_enable_skipping, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = consider_table;
}
