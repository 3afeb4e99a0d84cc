/*
 * cost.c
 *		What the planner is told that a scan of a map costs.
 *
 * The planner takes a bitmap for exact, and charges only for the rows that match.  Ours
 * has whole pages, so the cost of the index includes the recheck of their other rows.
 * That gives a common key a sequential scan, and lets a btree on the same column win.
 */
#include "postgres.h"

#include <math.h>

#include "index/map/hash_version.h"
#include "index/map/keys.h"
#include "index/map/method.h"

#include "access/genam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

/* In calls of an operator.  A btree charges 50 for each level, and has up to five. */
#define SEARCH_OPERATORS 250
#define RUN_OPERATORS 25

/* What is known of a scan before it runs. */
typedef struct Outlook
{
	PlannerInfo *root;
	const IndexOptInfo *index;
	BfMap *map; /* NULL for a hypothetical index */
	double rows_per_page;
} Outlook;

/* How many keys a row needs to meet the condition: none for '{}', two for '{a,b}'. */
static int
keys_needed(const Outlook *outlook, int column, const Expr *condition)
{
	const OpExpr *call = (const OpExpr *) condition;
	ScanKeyData key = {.sk_attno = (AttrNumber) (column + 1)};
	const Const *operand;

	if (outlook->map == NULL || !bf_has_many_keys(outlook->map, column) ||
		!IsA(condition, OpExpr) || !IsA(lsecond(call->args), Const))
		return 1;
	operand = lsecond(call->args);
	key.sk_flags = operand->constisnull ? SK_ISNULL : 0;
	key.sk_strategy = (StrategyNumber) get_op_opfamily_strategy(
		call->opno, outlook->index->opfamily[column]);
	key.sk_argument = operand->constvalue;
	return list_length(bf_add_groups(outlook->map, NIL, &key));
}

/* The share of pages that have some of this share of the rows, scattered at random. */
static double
share_of_pages(const Outlook *outlook, Selectivity rows)
{
	return 1 - pow(1 - rows, outlook->rows_per_page);
}

/*
 * A page is read if it has each key in some row, which need not be the same row.  So
 * two common keys leave out few pages, even if few rows have both.
 */
static double
share_to_read(const Outlook *outlook, const IndexPath *path)
{
	int table = (int) outlook->index->rel->relid;
	double share = share_of_pages(
		outlook, clauselist_selectivity(outlook->root, outlook->index->indpred, table,
										JOIN_INNER, NULL));
	bool narrows = false;
	ListCell *outer;
	ListCell *inner;

	foreach(outer, path->indexclauses)
	{
		const IndexClause *clause = lfirst(outer);

		foreach(inner, clause->indexquals)
		{
			RestrictInfo *condition = lfirst(inner);
			int keys = keys_needed(outlook, clause->indexcol, condition->clause);
			Selectivity rows = clause_selectivity(outlook->root, (Node *) condition,
												  table, JOIN_INNER, NULL);

			if (keys > 0)
				share *= pow(share_of_pages(outlook, pow(rows, 1.0 / keys)), keys);
			narrows |= keys > 0;
		}
	}
	return narrows ? share : 1;
}

/* Also gives the number of runs. */
static double
pages_to_read(PlannerInfo *root, const IndexPath *path, int *runs)
{
	const RelOptInfo *table = path->indexinfo->rel;
	double pages = Max(table->pages, 1);
	Outlook outlook = {root, path->indexinfo, NULL, Max(table->tuples / pages, 1)};
	uint64 hash_version;
	Relation index;

	if (path->indexinfo->hypothetical)
		return pages * share_to_read(&outlook, path);
	index = index_open(path->indexinfo->indexoid, NoLock);
	outlook.map = bf_get_map(index);
	hash_version = bf_map_hash_version(outlook.map);
	bf_read_map_meta(outlook.map, NULL);
	*runs = (int) outlook.map->meta.run_count;
	if (bf_has_hash_version(&outlook.map->meta, hash_version))
		pages *= share_to_read(&outlook, path);
	index_close(index, NoLock);
	return pages;
}

void
bf_map_cost(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
			Cost *total_cost, Selectivity *selectivity, double *correlation,
			double *index_pages)
{
	const RelOptInfo *table = path->indexinfo->rel;
	double all_pages = Max(table->pages, 1);
	double all_rows = Max(table->tuples, 1);
	GenericCosts costs = {0};
	int runs = 1;
	double pages = Max(pages_to_read(root, path, &runs), 1);
	QualCost recheck;
	double rows;

	genericcostestimate(root, path, loop_count, &costs);
	cost_qual_eval(&recheck, get_quals_from_indexclauses(path->indexclauses), root);

	/* The rows from which the planner's own formula will arrive at that many pages. */
	rows = pages < 2 ? 1 : 2 * all_pages * pages / (2 * all_pages - pages);
	*selectivity = Min(Max(costs.indexSelectivity, rows / all_rows), 1);

	*startup_cost = costs.indexStartupCost;
	*total_cost = costs.indexTotalCost +
				  costs.num_sa_scans * (SEARCH_OPERATORS + runs * RUN_OPERATORS) *
					  cpu_operator_cost +
				  Max(pages / all_pages - *selectivity, 0) * all_rows *
					  (cpu_tuple_cost + recheck.per_tuple);
	*correlation = 0;
	*index_pages = costs.numIndexPages;
}
