/*
 * choose.c
 *		Which filters a hash join gets, and putting them into the plan.
 */
#include "postgres.h"

#include "pg/compat.h"
#include "plan/batch/scan.h"
#include "plan/harmless.h"
#include "plan/join/buckets.h"
#include "plan/join/choose.h"
#include "plan/join/first_pass.h"
#include "plan/join/install.h"
#include "plan/join/relay.h"
#include "plan/join/side_effects.h"
#include "plan/join/tree.h"
#include "plan/meter.h"

#include "optimizer/optimizer.h"

/* Below these, setting a filter up could cost more than it saves. */
#define LEAST_JOIN_COST 100
#define LEAST_PROBED_ROWS 10000

/* A filter is built if it should pass no more than this share of the rows. */
#define MOST_PASSING 0.75
#define MOST_PASSING_BACKWARD 0.5

/*
 * Estimates can be wrong, so it is also built if it has so many rows for each of its
 * keys.
 */
#define ROWS_PER_KEY_TO_TRY 8
#define ROWS_PER_SLOW_KEY_TO_TRY 64

/* A first pass may cost this share of what the join costs besides its outer side. */
#define MOST_COST_OF_PASS 0.25

/* Of the rows that a backward filter can pass at most, the share that we plan for. */
#define LIKELY_MATCHES 0.125

typedef struct JoinFacts
{
	HashJoin *join;
	Hash *hash;
	BfPosition *position;
	double outer_rows;
	double inner_rows;
} JoinFacts;

/* Some of a join's keys, and where the side that is to be probed can be. */
typedef struct Choice
{
	BfJoinKeys outer;
	BfJoinKeys inner;
	BfPlaces found;
} Choice;

/*
 * Each key is computed once more, and on one side for rows that the join may never get.
 */
static bool
can_use_key(const JoinFacts *facts, int key)
{
	return bf_is_harmless(list_nth(facts->join->hashkeys, key)) &&
		   bf_is_harmless(list_nth(facts->hash->hashkeys, key)) &&
		   bf_can_hash_for(list_nth_oid(facts->join->hashoperators, key),
						   list_nth_oid(facts->join->hashcollations, key));
}

/* All the keys that can be used, or just one of them. */
static Choice
pick_keys(const JoinFacts *facts, int only)
{
	Choice choice = {0};

	for (int key = 0; key < list_length(facts->join->hashkeys); key++)
	{
		if ((only >= 0 && key != only) || !can_use_key(facts, key))
			continue;
		choice.outer.expressions =
			lappend(choice.outer.expressions, list_nth(facts->join->hashkeys, key));
		choice.inner.expressions =
			lappend(choice.inner.expressions, list_nth(facts->hash->hashkeys, key));
		choice.outer.operators = lappend_oid(
			choice.outer.operators, list_nth_oid(facts->join->hashoperators, key));
		choice.outer.collations = lappend_oid(
			choice.outer.collations, list_nth_oid(facts->join->hashcollations, key));
	}
	choice.inner.operators = choice.outer.operators;
	choice.inner.collations = choice.outer.collations;
	choice.inner.is_inner = true;
	return choice;
}

static BfRoute
start_route(const JoinFacts *facts, bool saves_work)
{
	return (BfRoute){.statement = facts->position->statement,
					 .may_keep = !facts->position->may_be_rescanned,
					 .saves_work = saves_work || bf_force_filters,
					 .workers = facts->position->workers};
}

static bool
probes_a_filter(Plan **link, void *context)
{
	if (bf_is_custom_node(*link, &bf_row_probe_methods) ||
		(bf_is_batch_scan(*link) &&
		 bf_read_scan_plan((CustomScan *) *link).join_filters != NIL))
		return true;
	return bf_visit_children(*link, probes_a_filter, context);
}

static double
share_passing(const JoinFacts *facts, const Choice *choice)
{
	double distinct = bf_distinct_keys(&choice->found);
	double share = distinct > 0 ? facts->inner_rows / distinct : 1;

	if (!BF_IS_RIGHT_JOIN(facts->join->join.jointype))
		share = Min(share,
					bf_total_rows(&facts->join->join.plan, facts->position->workers) /
						facts->outer_rows);
	return share;
}

static bool
forward_pays(const JoinFacts *facts, const Choice *choice)
{
	bool is_quick = bf_keys_hash_quickly(&choice->outer);
	double probed =
		bf_probed_rows(&choice->found, is_quick) * facts->position->share_read;

	if (probed < LEAST_PROBED_ROWS || facts->inner_rows > bf_most_filter_keys())
		return false;
	return probed >= facts->inner_rows *
						 (is_quick ? ROWS_PER_KEY_TO_TRY : ROWS_PER_SLOW_KEY_TO_TRY) ||
		   (probed >= facts->inner_rows &&
			(share_passing(facts, choice) <= MOST_PASSING ||
			 probes_a_filter(&facts->hash->plan.lefttree, NULL)));
}

static bool
reaches_tables(const Choice *choice)
{
	ListCell *cell;

	foreach(cell, choice->found.places)
		if (OidIsValid(((BfPlace *) lfirst(cell))->table))
			return true;
	return false;
}

static Choice
place_forward(const JoinFacts *facts, int only)
{
	Choice choice = pick_keys(facts, only);

	if (choice.outer.expressions != NIL)
		choice.found =
			bf_find_places(&facts->join->join.plan.lefttree, choice.outer.expressions,
						   start_route(facts, facts->inner_rows > BF_CACHED_HASH_ROWS));
	return choice;
}

/* Keys that come from different tables stop at a join, where one alone goes further. */
static void
add_forward_filter(const JoinFacts *facts, Plan **link)
{
	int keys = list_length(facts->join->hashkeys);
	Choice best = place_forward(facts, -1);
	bool is_alone = false;

	for (int key = 0; keys > 1 && key < keys && (is_alone || !reaches_tables(&best));
		 key++)
	{
		Choice alone = place_forward(facts, key);

		if (reaches_tables(&alone) && (!is_alone || bf_distinct_keys(&alone.found) >
														bf_distinct_keys(&best.found)))
		{
			best = alone;
			is_alone = true;
		}
	}
	if (best.found.places == NIL || !(bf_force_filters || forward_pays(facts, &best)))
		return;
	bf_need_host(link, facts->position);
	bf_install_forward_filter(facts->position, facts->hash, &best.inner,
							  facts->inner_rows, &best.outer, best.found.places);
}

/*
 * No parameter can change, since the join is never rescanned.  But a pass runs no
 * subquery, so we count on the result of one only where the server has needed it
 * before.
 */
static List *
conditions_for_pass(const JoinFacts *facts, List *conditions)
{
	JoinType type = facts->join->join.jointype;
	bool has_results =
		type == JOIN_LEFT || type == JOIN_ANTI || facts->position->workers > 0;
	List *harmless = NIL;
	ListCell *cell;

	foreach(cell, conditions)
		if (has_results ? bf_is_harmless_but_for_parameters(lfirst(cell))
						: bf_is_harmless(lfirst(cell)))
			harmless = lappend(harmless, lfirst(cell));
	return harmless;
}

typedef struct PassEstimate
{
	Cost cost;
	double rows; /* that it reads */
	double keys; /* that it gives */
} PassEstimate;

/* Returns the pass's tables, or NIL. */
static List *
plan_first_pass(const JoinFacts *facts, const Choice *choice, PassEstimate *estimate)
{
	BfPlaces sources =
		bf_find_places(&facts->join->join.plan.lefttree, choice->outer.expressions,
					   start_route(facts, true));
	List *tables = NIL;
	ListCell *cell;

	foreach(cell, sources.places)
	{
		const BfPlace *source = lfirst(cell);
		const Plan *scan = *source->link;
		BfPassTable *table = palloc0(sizeof(BfPassTable));

		if (sources.has_gaps || !source->is_heap_scan)
			return NIL;
		table->scan_id = scan->plan_node_id;
		table->keys = choice->outer;
		table->keys.expressions = source->columns;
		table->conditions = conditions_for_pass(facts, bf_scan_conditions(scan));
		estimate->cost += scan->total_cost;
		estimate->rows += source->table_rows;
		estimate->keys +=
			list_length(table->conditions) == list_length(bf_scan_conditions(scan))
				? source->output_rows
				: source->table_rows;
		tables = lappend(tables, table);
	}
	return tables;
}

/*
 * The join cuts both its sides into as many batches as it expects to need, and never
 * into fewer.  Adding batches later costs a fifth more, so we lower its estimate only
 * if most rows must go, however wrong the planner is about the outer side's conditions.
 */
static void
expect_fewer_rows(JoinFacts *facts, const BfPlaces *found, const PassEstimate *pass)
{
	Hash *hash = facts->hash;
	double distinct = bf_distinct_keys(found);
	double share = pass->keys / distinct * LIKELY_MATCHES;

	if (found->has_gaps || pass->rows > distinct * MOST_PASSING_BACKWARD ||
		bf_share_of_common_keys(found, pass->rows) > MOST_PASSING_BACKWARD)
		return;
	hash->rows_total *= share;
	hash->plan.plan_rows = clamp_row_est(hash->plan.plan_rows * share);
	hash->plan.lefttree->plan_rows = hash->plan.plan_rows;
	facts->inner_rows *= share;
}

static bool
backward_pays(const JoinFacts *facts, const Choice *choice, const PassEstimate *pass)
{
	const Plan *join = &facts->join->join.plan;

	return pass->keys < bf_distinct_keys(&choice->found) * MOST_PASSING_BACKWARD &&
		   pass->keys <= bf_most_filter_keys() &&
		   pass->cost <=
			   (join->total_cost - join->lefttree->total_cost) * MOST_COST_OF_PASS;
}

static void
add_backward_filter(JoinFacts *facts, Plan **link)
{
	Choice choice = pick_keys(facts, -1);
	BfFirstPass pass = {.hash_id = facts->hash->plan.plan_node_id};
	PassEstimate estimate = {0};
	bool pays;

	if (choice.inner.expressions == NIL)
		return;
	pass.tables = plan_first_pass(facts, &choice, &estimate);
	choice.found = bf_find_places(&facts->hash->plan.lefttree, choice.inner.expressions,
								  start_route(facts, true));
	if (pass.tables == NIL || choice.found.places == NIL)
		return;
	pays = backward_pays(facts, &choice, &estimate);
	if (!pays && !bf_force_filters)
		return;

	/* The estimate for a table with conditions can be far too low. */
	pass.most_keys = PG_INT32_MAX;
	if (pays && estimate.keys < estimate.rows)
		pass.most_keys = (int) Min(
			bf_distinct_keys(&choice.found) * MOST_PASSING_BACKWARD, PG_INT32_MAX);
	bf_need_host(link, facts->position);
	bf_install_backward_filter(facts->position, &pass, estimate.keys, &choice.inner,
							   choice.found.places);
	if (pays)
		expect_fewer_rows(facts, &choice.found, &estimate);
}

/* Each key is hashed once more for this, as the server does it. */
static void
add_bucket_prefetch(const JoinFacts *facts)
{
	Choice choice = place_forward(facts, 0);

	if (list_length(facts->join->hashkeys) == 1 && bf_keys_hash_quickly(&choice.outer))
		bf_install_bucket_prefetch(facts->join, choice.found.places);
}

void
bf_add_join_filters(Plan **link, BfPosition *position)
{
	HashJoin *join = castNode(HashJoin, *link);
	Plan *plan = &join->join.plan;
	BfStatement *statement = position->statement;
	JoinType type = join->join.jointype;
	bool drops_both = type == JOIN_INNER || type == JOIN_SEMI;
	int earlier_filters = statement->filter_count;
	JoinFacts facts;

	if (plan->total_cost < LEAST_JOIN_COST && !bf_force_filters)
		return;
	bf_study_statement(statement);

	/* A finished plan no longer shows where such a view begins. */
	if (statement->has_security_barrier ||
		bf_expressions_have_side_effects(statement, join->hashclauses) ||
		bf_has_side_effects(statement, plan->lefttree) ||
		bf_has_side_effects(statement, plan->righttree))
		return;

	facts =
		(JoinFacts){.join = join,
					.hash = castNode(Hash, plan->righttree),
					.position = position,
					.outer_rows = bf_total_rows(plan->lefttree, position->workers),
					.inner_rows = bf_total_rows(plan->righttree, position->workers)};
	if ((drops_both || type == JOIN_LEFT || type == JOIN_ANTI) &&
		!position->may_be_rescanned &&
		(bf_force_filters || (facts.inner_rows >= LEAST_PROBED_ROWS &&
							  facts.inner_rows > facts.outer_rows)))
		add_backward_filter(&facts, link);
	if (drops_both || BF_IS_RIGHT_JOIN(type))
		add_forward_filter(&facts, link);
	if (statement->filter_count > earlier_filters)
		add_bucket_prefetch(&facts);
}
