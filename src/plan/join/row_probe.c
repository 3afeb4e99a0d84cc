/*
 * row_probe.c
 *		The node that probes join filters for each row of its child.
 *
 * It serves index and bitmap scans, keys that are expressions, and any node that a
 * filter cannot go below.
 */
#include "postgres.h"

#include "plan/explain.h"
#include "plan/join/relay.h"
#include "plan/join/use.h"

#include "executor/executor.h"

typedef struct RowProbe
{
	CustomScanState base;
	List *uses;
} RowProbe;

List *
bf_row_probe_uses(PlanState *probe)
{
	Assert(bf_is_custom_node(probe->plan, &bf_row_probe_methods));
	return ((RowProbe *) probe)->uses;
}

static void
begin_probe(CustomScanState *node, EState *estate, int flags)
{
	bf_begin_relay(node, estate, flags);
	((RowProbe *) node)->uses =
		bf_init_uses(((CustomScan *) node->ss.ps.plan)->custom_private, &node->ss);
}

static TupleTableSlot *
execute_probe(CustomScanState *node)
{
	TupleTableSlot *row;

	do
		row = ExecProcNode(outerPlanState(node));
	while (!TupIsNull(row) && !bf_passes_filters(((RowProbe *) node)->uses, row));
	return row;
}

static void
explain_probe(CustomScanState *node, List *ancestors, ExplainState *es)
{
	bf_explain_filters(&node->ss.ps, bf_use_lines(((RowProbe *) node)->uses), ancestors,
					   es);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = "Bloom Probe",
											  .BeginCustomScan = begin_probe,
											  .ExecCustomScan = execute_probe,
											  .EndCustomScan = bf_end_relay,
											  .ReScanCustomScan = bf_restart_relay,
											  .ExplainCustomScan = explain_probe};

	return bf_new_custom_state(sizeof(RowProbe), &methods);
}

const CustomScanMethods bf_row_probe_methods = {.CustomName = "Bloom Probe",
												.CreateCustomScanState = create_state};
