/*
 * node.c
 *		What bloom_agg needs to know of the plan node that runs it.
 *
 * The server has no function that tells these things, so this file reads them from the
 * plan and the executor's state.  A result depends on each of its two searches.
 */
#include "postgres.h"

#include "type/agg/node.h"

#include "executor/nodeAgg.h"

/* From this many parts on, a part's hashes take no more space than the whole filter. */
#define MANY_PARTS 7

/*
 * Searches `plan` for a partial aggregate, and returns the number of parts of which
 * that is one, or 0 if it is not there.  The parts are the members of the Append nodes
 * between it and the aggregate above.  `parts` is their number so far, on the way down.
 */
static int
count_parts(const Plan *plan, const Plan *sought, int parts)
{
	const List *members = NIL;
	ListCell *cell;
	int found = 0;

	if (plan == NULL || plan == sought)
		return plan == NULL ? 0 : parts;
	if (IsA(plan, SubqueryScan))
		return count_parts(((const SubqueryScan *) plan)->subplan, sought, parts);
	if (IsA(plan, Agg))
		parts = 1;
	else if (IsA(plan, Append))
		members = ((const Append *) plan)->appendplans;
	else if (IsA(plan, MergeAppend))
		members = ((const MergeAppend *) plan)->mergeplans;
	foreach(cell, members)
		found += count_parts(lfirst(cell), sought, parts + list_length(members) - 1);
	return found + count_parts(plan->lefttree, sought, parts) +
		   count_parts(plan->righttree, sought, parts);
}

/*
 * Partitionwise aggregation has a partial aggregate for each partition.  If each built
 * a filter, and the capacity proved too low, their union would miss the target or have
 * too many layers.  So many parts send hashes.  A few workers are faster with filters.
 */
static bool
is_one_of_many_parts(const PlanState *node)
{
	const PlannedStmt *statement = node->state->es_plannedstmt;
	int parts = count_parts(statement->planTree, node->plan, 1);
	ListCell *cell;

	foreach(cell, statement->subplans)
		parts += count_parts(lfirst(cell), node->plan, 1);
	return parts >= MANY_PARTS;
}

BfAggSetup
bf_agg_setup_of(FunctionCallInfo fcinfo)
{
	BfAggSetup setup = {.context = fcinfo->flinfo->fn_mcxt,
						.spill_space.estate = ((PlanState *) fcinfo->context)->state};

	Assert(IsA(fcinfo->context, AggState) || IsA(fcinfo->context, WindowAggState));
	if (IsA(fcinfo->context, AggState))
	{
		const AggState *node = (AggState *) fcinfo->context;

		setup.many_groups =
			node->aggstrategy == AGG_HASHED || node->aggstrategy == AGG_MIXED;
		setup.partial = DO_AGGSPLIT_SKIPFINAL(node->aggsplit);
		setup.many_parts = setup.partial && is_one_of_many_parts(&node->ss.ps);
	}
	return setup;
}

/*
 * Over no rows, bloom_agg still returns a filter with the options that were asked for.
 * In a plan with parts, only the partial aggregate has those arguments, and only its
 * serial function is called.  AggGetAggref() does not work there, so this searches the
 * node.
 */
Aggref *
bf_agg_serialized_call(FunctionCallInfo fcinfo, int *calls_in_row)
{
	const AggState *node = castNode(AggState, fcinfo->context);
	Aggref *call = NULL;

	*calls_in_row = 0;
	for (int i = 0; i < node->numtrans; i++)
	{
		*calls_in_row += node->pertrans[i].serialfn_oid == fcinfo->flinfo->fn_oid;
		if (node->pertrans[i].serialfn_fcinfo == fcinfo)
			call = node->pertrans[i].aggref;
	}
	if (call == NULL)
		elog(ERROR, "could not find the call of bloom_agg");
	return call;
}
