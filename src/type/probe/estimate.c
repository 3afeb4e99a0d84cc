/*
 * estimate.c
 *		The share of a table's rows that a probe lets pass.
 *
 * The statistics list a column's commonest values with their shares.  The bounds of its
 * histogram are an even sample of all the other rows.
 */
#include "postgres.h"

#include "type/probe/estimate.h"
#include "type/probe/evaluate_once.h"
#include "type/probe/prober.h"

#include "catalog/pg_statistic.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/selfuncs.h"

/* An answer for each value of one kind of statistics, which may have none. */
static uint8_t *
probe_values(BfProber *prober, const VariableStatData *column, int kind, int flags,
			 AttStatsSlot *slot)
{
	uint8_t *found;

	get_attstatsslot(slot, column->statsTuple, kind, InvalidOid, flags);
	found = palloc(slot->nvalues);
	bf_prober_probe_keys(prober, slot->values, slot->nvalues, found);
	return found;
}

/*
 * What the filter's head says: it has about this many of the values, and some by
 * chance.
 */
static double
share_by_size(const BfFilter *filter, VariableStatData *column)
{
	bool is_guess;
	double values = get_variable_numdistinct(column, &is_guess);
	double keys = 0;

	for (int i = 0; i < filter->layer_count; i++)
	{
		if (filter->layers[i].capacity == 0)
			return 1;
		keys += (double) filter->layers[i].capacity;
	}
	return Min(keys / values, 1);
}

static double
share_of_rare_rows(BfProber *prober, VariableStatData *column)
{
	const BfFilter *filter = prober->selected->cache.filter;
	AttStatsSlot bounds;
	const uint8_t *found = probe_values(prober, column, STATISTIC_KIND_HISTOGRAM,
										ATTSTATSSLOT_VALUES, &bounds);
	int matches = 0;

	for (int i = 0; i < bounds.nvalues; i++)
		matches += found[i];

	/* One match or none in a sample says only that the share is small. */
	if (matches > 1)
		return (double) matches / bounds.nvalues;
	if (filter->layer_count == 0)
		return 0;
	return Min(share_by_size(filter, column) + filter->target,
			   Max((matches + 0.5) / (bounds.nvalues + 1), filter->target));
}

static Selectivity
probe_statistics(const BfProbeClause *clause, const Const *filter,
				 VariableStatData *column)
{
	double rare = 1 - ((Form_pg_statistic) GETSTRUCT(column->statsTuple))->stanullfrac;
	double passing = 0;
	BfProber *prober = palloc(sizeof(BfProber));
	AttStatsSlot common;
	const uint8_t *found;

	if (filter->constisnull)
		return rare;
	bf_prober_init(prober, exprType(clause->key), clause->collation,
				   CurrentMemoryContext);
	if (!bf_prober_select_safely(prober, filter->constvalue, 1))
		return BF_MAYBE_SHARE;

	found = probe_values(prober, column, STATISTIC_KIND_MCV,
						 ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS, &common);
	for (int i = 0; i < common.nvalues; i++)
	{
		rare -= common.numbers[i];
		passing += found[i] ? common.numbers[i] : 0;
	}
	return passing + Max(rare, 0) * share_of_rare_rows(prober, column);
}

Selectivity
bf_estimate_probe(PlannerInfo *root, const BfProbeClause *clause)
{
	Node *filter = bf_as_written(root, clause->filter);
	Selectivity share = BF_MAYBE_SHARE;
	VariableStatData column;

	/* No function is called, since the query might not call it, or only once. */
	if (IsA(filter, Param))
		filter = estimate_expression_value(root, filter);
	if (!IsA(filter, Const))
		return share;
	examine_variable(root, clause->key, clause->table, &column);

	/* The estimate would tell of values that the user may have no right to see. */
	if (HeapTupleIsValid(column.statsTuple) &&
		statistic_proc_security_check(&column, clause->function))
	{
		MemoryContext scratch = AllocSetContextCreate(
			CurrentMemoryContext, "bloom filter estimate", ALLOCSET_DEFAULT_SIZES);
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		share = probe_statistics(clause, (Const *) filter, &column);
		MemoryContextSwitchTo(caller);
		MemoryContextDelete(scratch);
	}
	ReleaseVariableStats(column);
	CLAMP_PROBABILITY(share);
	return share;
}
