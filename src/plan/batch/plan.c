/*
 * plan.c
 *		A batch scan's plan, in the lists that the server copies and sends to workers.
 *
 * The conditions are not in `qual`.  The server would prepare them for a virtual slot,
 * and have them compiled, only for us to do both again.
 */
#include "postgres.h"

#include "plan/batch/call.h"
#include "plan/batch/scan.h"

/*
 * The server must not see that we would like a subquery's result for prefetching.  It
 * would run the subquery before starting workers, even if the query has no need of it.
 */
static void
hide_parameters(BfScanPlan *contents)
{
	ListCell *cell;

	foreach(cell, contents->later_probes)
	{
		BfProbeCall call;
		bool hides = bf_is_probe_call(lfirst(cell), &call) && IsA(call.filter, Param);

		contents->later_parameters =
			lappend(contents->later_parameters, hides ? call.filter : NULL);
		if (hides)
			lfirst(cell) = bf_call_without_filter(lfirst(cell), &call);
	}
}

CustomScan *
bf_make_batch_scan(Index table, BfScanPlan *contents)
{
	CustomScan *scan = makeNode(CustomScan);

	scan->scan.scanrelid = table;
	scan->custom_relids = bms_make_singleton((int) table);
	scan->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN | CUSTOMPATH_SUPPORT_PROJECTION;
	scan->methods = &bf_batch_scan_methods;
	hide_parameters(contents);
	bf_write_scan_plan(scan, contents);
	return scan;
}

void
bf_write_scan_plan(CustomScan *scan, const BfScanPlan *contents)
{
	List *numbers =
		list_make5_int(contents->movable, contents->harmless, contents->reads_all_rows,
					   contents->probes_after_conditions, contents->repeats_own_pages);

	scan->custom_exprs = list_make2(contents->conditions, contents->later_probes);
	scan->custom_private =
		list_make5(contents->probe_positions, contents->join_filters,
				   contents->bucket_prefetches, contents->later_parameters, numbers);
}

BfScanPlan
bf_read_scan_plan(const CustomScan *scan)
{
	List *numbers = llast(scan->custom_private);

	return (BfScanPlan){.conditions = linitial(scan->custom_exprs),
						.later_probes = lsecond(scan->custom_exprs),
						.probe_positions = linitial(scan->custom_private),
						.join_filters = lsecond(scan->custom_private),
						.bucket_prefetches = lthird(scan->custom_private),
						.later_parameters = lfourth(scan->custom_private),
						.movable = list_nth_int(numbers, 0),
						.harmless = list_nth_int(numbers, 1),
						.reads_all_rows = list_nth_int(numbers, 2),
						.probes_after_conditions = list_nth_int(numbers, 3),
						.repeats_own_pages = list_nth_int(numbers, 4)};
}
