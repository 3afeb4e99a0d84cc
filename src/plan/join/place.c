/*
 * place.c
 *		How far down one side of a join its filter can go.
 */
#include "postgres.h"

#include "index/catalog.h"
#include "pg/compat.h"
#include "plan/batch/scan.h"
#include "plan/gate/gate.h"
#include "plan/harmless.h"
#include "plan/join/place.h"
#include "plan/join/relay.h"
#include "plan/join/tree.h"
#include "plan/statistics.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

static const BfPlaces nowhere = {.has_gaps = true};

/* Replaces each reference to a column with what the list says that the column is. */
static Node *
look_up_columns(Node *node, List *columns)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, Var))
		return copyObject(
			(Node *) list_nth_node(TargetEntry, columns, ((Var *) node)->varattno - 1)
				->expr);
	return expression_tree_mutator(node, look_up_columns, columns);
}

/* The keys in terms of the node's input, or NIL if they cannot be computed there. */
static List *
keys_below(List *keys, List *columns)
{
	List *below = (List *) look_up_columns((Node *) keys, columns);

	return bf_is_harmless((Node *) below) ? below : NIL;
}

/* If the keys come from just one input of a node, makes them refer to its output. */
static bool
take_from_input(List *keys, int input)
{
	List *variables = pull_var_clause((Node *) keys, 0);
	ListCell *cell;

	foreach(cell, variables)
		if (((Var *) lfirst(cell))->varno != input)
			return false;
	foreach(cell, variables)
		((Var *) lfirst(cell))->varno = OUTER_VAR;
	return variables != NIL;
}

static BfPlaces
go_through_keeper(Plan *plan, List *keys, BfRoute route)
{
	if (!route.may_keep)
		return nowhere;
	route.is_kept = route.saves_work = true;
	if (bf_gather_workers(plan) > 0)
	{
		route.gather = plan;
		route.workers = bf_gather_workers(plan);
	}
	return bf_find_places(&plan->lefttree, keys, route);
}

static BfPlaces
go_through_each(List *children, List *keys, BfRoute route)
{
	BfPlaces all = {0};
	ListCell *cell;

	foreach(cell, children)
	{
		BfPlaces found = bf_find_places((Plan **) &lfirst(cell), keys, route);

		all.places = list_concat(all.places, found.places);
		all.has_gaps |= found.has_gaps;
	}
	return all;
}

/*
 * A merge join marks places in its input and can stop early, and the inner side of a
 * nested loop with parameters gives only rows that have already been paid for.
 */
static bool
can_enter(const Join *join, const Plan *side)
{
	if (IsA(join, MergeJoin))
		return IsA(side, Sort);
	return !IsA(join, NestLoop) || side == join->plan.lefttree ||
		   ((const NestLoop *) join)->nestParams == NIL;
}

/* Never to a side that can be NULL or is only asked for a match. */
static BfPlaces
go_through_join(Join *join, List *keys, BfRoute route)
{
	JoinType type = join->jointype;
	Plan **side = NULL;

	if (take_from_input(keys, OUTER_VAR))
	{
		if (type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_SEMI ||
			type == JOIN_ANTI)
			side = &join->plan.lefttree;
	}
	else if (take_from_input(keys, INNER_VAR) &&
			 (type == JOIN_INNER || BF_IS_RIGHT_JOIN(type)))
		side = &join->plan.righttree;
	if (side == NULL || !can_enter(join, *side))
		return nowhere;
	route.saves_work = true;
	return bf_find_places(side, keys, route);
}

static BfPlaces
go_below(Plan *plan, List *keys, BfRoute route)
{
	if (bf_is_custom_node(plan, &bf_row_probe_methods))
		route.probe = (CustomScan *) plan;
	if (bf_is_relay(plan))
		return bf_find_places(&plan->lefttree, keys, route);
	keys = keys_below(keys, plan->targetlist);
	if (keys == NIL)
		return nowhere;
	switch (nodeTag(plan))
	{
		case T_NestLoop:
		case T_MergeJoin:
		case T_HashJoin:
			return go_through_join((Join *) plan, keys, route);
		case T_Append:
			return go_through_each(((Append *) plan)->appendplans, keys, route);
		case T_MergeAppend:
			return go_through_each(((MergeAppend *) plan)->mergeplans, keys, route);
		case T_SubqueryScan:
			return take_from_input(keys, (int) ((Scan *) plan)->scanrelid)
					   ? bf_find_places(&((SubqueryScan *) plan)->subplan, keys, route)
					   : nowhere;
		case T_Result:
			return plan->lefttree != NULL ? bf_find_places(&plan->lefttree, keys, route)
										  : nowhere;
		case T_CustomScan:
			return (bf_is_custom_node(plan, &bf_gate_methods) ||
					bf_is_custom_node(plan, &bf_lookahead_methods)) &&
						   take_from_input(keys, INDEX_VAR)
					   ? bf_find_places(&plan->lefttree, keys, route)
					   : nowhere;
		case T_Hash:
		case T_Sort:
		case T_Material:
		case T_Gather:
		case T_GatherMerge:
			return go_through_keeper(plan, keys, route);
		default:
			return nowhere;
	}
}

static List *
table_columns(const Plan *scan, List *keys)
{
	List *columns = keys_below(keys, scan->targetlist);
	ListCell *cell;

	if (IsA(scan, IndexOnlyScan))
		columns = keys_below(columns, ((const IndexOnlyScan *) scan)->indextlist);
	foreach(cell, columns)
		if (bf_plain_column(lfirst(cell)) == 0)
			return NIL;
	return columns;
}

/* Some parents count on the kind of their child, and other extensions on their own. */
static bool
can_have_probe_above(const Plan *plan)
{
	return !IsA(plan, Hash) && !IsA(plan, Sort) && !IsA(plan, Material) &&
		   !IsA(plan, ForeignScan) && !plan->async_capable &&
		   (!IsA(plan, CustomScan) || bf_is_batch_scan(plan));
}

/*
 * Under row security the probe comes after the scan, so that EXPLAIN counts no hidden
 * row.
 */
static BfPlaces
stop_at(Plan **link, List *keys, BfRoute route)
{
	Plan *plan = *link;
	Oid table = bf_scanned_table(route.statement, plan);
	BfPlace *place;

	if (!can_have_probe_above(plan) || (OidIsValid(table) && !bf_is_heap(table)))
		return nowhere;
	place = palloc(sizeof(BfPlace));
	*place = (BfPlace){.link = link,
					   .keys = keys,
					   .output_rows = bf_total_rows(plan, route.workers),
					   .table = table,
					   .gather = route.gather,
					   .is_kept = route.is_kept};
	if (route.probe != NULL && route.probe->scan.plan.lefttree == plan)
		place->probe = route.probe;
	if (OidIsValid(table))
	{
		place->columns = table_columns(plan, keys);
		place->table_rows = Max(bf_table_rows(table), place->output_rows);
		place->is_heap_scan = place->columns != NIL &&
							  (IsA(plan, SeqScan) || bf_is_batch_scan(plan)) &&
							  !bms_is_member((int) ((Scan *) plan)->scanrelid,
											 route.statement->guarded_tables);
	}
	if (!bf_probes_pages(place) && !route.saves_work)
		return nowhere;
	return (BfPlaces){.places = list_make1(place)};
}

BfPlaces
bf_find_places(Plan **link, List *keys, BfRoute route)
{
	BfPlaces below;

	check_stack_depth();
	below = go_below(*link, keys, route);
	return below.places != NIL ? below : stop_at(link, keys, route);
}

double
bf_probed_rows(const BfPlaces *found, bool hashes_quickly)
{
	double rows = 0;
	ListCell *cell;

	foreach(cell, found->places)
	{
		const BfPlace *place = lfirst(cell);

		rows += bf_probes_pages(place) && hashes_quickly ? place->table_rows
														 : place->output_rows;
	}
	return rows;
}

/* Partitions have the same values, unless the number of values grows with the rows. */
double
bf_distinct_keys(const BfPlaces *found)
{
	double common = 0;
	double own = 0;
	ListCell *cell;

	foreach(cell, found->places)
	{
		const BfPlace *place = lfirst(cell);
		double of_table = 0;
		ListCell *column;

		foreach(column, place->columns)
		{
			double distinct = bf_distinct_values(
				place->table, bf_plain_column(lfirst(column)), false);

			common = Max(common, distinct);
			of_table = Max(of_table, -distinct * place->table_rows);
		}
		own += of_table;
	}
	return Max(common, own);
}

double
bf_share_of_common_keys(const BfPlaces *found, double keys)
{
	double most = 0;
	ListCell *cell;

	foreach(cell, found->places)
	{
		const BfPlace *place = lfirst(cell);
		double of_all_columns = 1;
		ListCell *column;

		foreach(column, place->columns)
			of_all_columns =
				Min(of_all_columns,
					bf_share_of_common_values(place->table,
											  bf_plain_column(lfirst(column)), keys));
		most = Max(most, of_all_columns);
	}
	return most;
}
