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
#include "index/map/method.h"
#include "index/map/search.h"

#include "access/genam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

/* In calls of an operator.  A btree charges 50 for each level, and has up to five. */
#define SEARCH_OPERATORS 250
#define RUN_OPERATORS 25

/* Planning asks the index about a key until it has seen this many pages. */
#define MOST_COUNTED_PAGES 2048

/* What is known of a scan before it runs. */
typedef struct Outlook
{
	PlannerInfo *root;
	const IndexOptInfo *index;
	double table_pages;
	BfSearch search; /* has no map for a hypothetical index */
	int runs;
	bool narrows;
	bool trusts_row_estimate;
} Outlook;

/* The share of pages that have some of this share of the rows, scattered at random. */
static double
share_of_pages(const Outlook *outlook, Selectivity rows)
{
	return 1 -
		   pow(1 - rows, Max(outlook->index->rel->tuples / outlook->table_pages, 1));
}

/*
 * For an array or jsonb, the server's statistics know only the commonest keys.  It puts
 * any other on up to a hundredth of the rows, which would be most pages.  So we ask the
 * index.  For a key that is too common to count, the statistics are good enough.
 */
static double
share_for_constant(Outlook *outlook, int column, Oid operator, const Const * operand,
				   Selectivity rows)
{
	ScanKeyData key = {
		.sk_flags = operand->constisnull ? SK_ISNULL : 0,
		.sk_attno = (AttrNumber) (column + 1),
		.sk_strategy =
			(StrategyNumber) get_op_opfamily_strategy(operator,
													  outlook->index->opfamily[column]),
		.sk_argument = operand->constvalue};
	List *groups = bf_add_groups(outlook->search.map, NIL, &key);
	double share = 1;
	ListCell *cell;

	outlook->narrows |= groups != NIL;
	foreach(cell, groups)
	{
		int pages = bf_count_pages(&outlook->search, lfirst(cell), MOST_COUNTED_PAGES);
		double of_group =
			pages >= 0
				? pages / outlook->table_pages
				: Max(MOST_COUNTED_PAGES / outlook->table_pages,
					  share_of_pages(outlook, pow(rows, 1.0 / list_length(groups))));

		share *= Min(of_group, 1);
		if (share * outlook->table_pages <= 1)
			break;
	}
	return share;
}

static double
share_for_condition(Outlook *outlook, int column, RestrictInfo *condition)
{
	const OpExpr *call = (OpExpr *) condition->clause;
	Selectivity rows =
		clause_selectivity(outlook->root, (Node *) condition,
						   (int) outlook->index->rel->relid, JOIN_INNER, NULL);
	Node *operand;

	if (outlook->search.map == NULL || !bf_has_many_keys(outlook->search.map, column))
	{
		outlook->narrows = true;
		return share_of_pages(outlook, rows);
	}
	outlook->trusts_row_estimate = false;
	operand = IsA(call, OpExpr)
				  ? estimate_expression_value(outlook->root, lsecond(call->args))
				  : NULL;
	if (operand != NULL && IsA(operand, Const))
		return share_for_constant(outlook, column, call->opno, (Const *) operand, rows);

	/*
	 * The server's figure is only a guess here.  We take it for a share of the pages:
	 * for a common key the map is about as fast as a scan, and for a rare one far
	 * faster.
	 */
	outlook->narrows = true;
	return rows;
}

/*
 * A page is read if it has each key in some row, which need not be the same row.  So
 * two common keys leave out few pages, even if few rows have both.
 */
static double
share_to_read(Outlook *outlook, const IndexPath *path)
{
	double share = share_of_pages(
		outlook,
		clauselist_selectivity(outlook->root, outlook->index->indpred,
							   (int) outlook->index->rel->relid, JOIN_INNER, NULL));
	ListCell *outer;
	ListCell *inner;

	foreach(outer, path->indexclauses)
	{
		const IndexClause *clause = lfirst(outer);

		foreach(inner, clause->indexquals)
			share *= share_for_condition(outlook, clause->indexcol, lfirst(inner));
	}
	return outlook->narrows ? share : 1;
}

static double
pages_to_read(Outlook *outlook, const IndexPath *path)
{
	BfSearch *search = &outlook->search;
	double share = 1;
	Relation index;

	if (outlook->index->hypothetical)
		return outlook->table_pages * share_to_read(outlook, path);
	index = index_open(outlook->index->indexoid, NoLock);
	search->map = bf_get_map(index);
	search->hash_version = bf_map_hash_version(search->map);
	search->end = InvalidBlockNumber;
	bf_read_map_meta(search->map, NULL);
	outlook->runs = (int) search->map->meta.run_count;
	if (bf_has_hash_version(&search->map->meta, search->hash_version))
		share = share_to_read(outlook, path);
	index_close(index, NoLock);
	return outlook->table_pages * share;
}

void
bf_map_cost(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
			Cost *total_cost, Selectivity *selectivity, double *correlation,
			double *index_pages)
{
	const RelOptInfo *table = path->indexinfo->rel;
	double all_pages = Max(table->pages, 1);
	double all_rows = Max(table->tuples, 1);
	Outlook outlook = {.root = root,
					   .index = path->indexinfo,
					   .table_pages = all_pages,
					   .trusts_row_estimate = true};
	double pages = clamp_row_est(pages_to_read(&outlook, path));
	GenericCosts costs = {0};
	QualCost recheck;
	double rows;

	if (!outlook.trusts_row_estimate)
		costs.numIndexTuples = pages;
	genericcostestimate(root, path, loop_count, &costs);
	cost_qual_eval(&recheck, get_quals_from_indexclauses(path->indexclauses), root);

	/* The rows from which the planner's own formula will arrive at that many pages. */
	rows = pages < 2 ? 1 : 2 * all_pages * pages / (2 * all_pages - pages);
	if (outlook.trusts_row_estimate)
		rows = Max(rows, costs.indexSelectivity * all_rows);
	*selectivity = Min(rows / all_rows, 1);

	*startup_cost = costs.indexStartupCost;
	*total_cost = costs.indexTotalCost +
				  costs.num_sa_scans *
					  (SEARCH_OPERATORS + outlook.runs * RUN_OPERATORS) *
					  cpu_operator_cost +
				  Max(pages / all_pages - *selectivity, 0) * all_rows *
					  (cpu_tuple_cost + recheck.per_tuple);
	*correlation = 0;
	*index_pages = costs.numIndexPages;
}
