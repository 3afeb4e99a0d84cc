/*
 * host.c
 *		The node that owns the join filters below it, down to the next Gather.
 */
#include "postgres.h"

#include "plan/batch/scan.h"
#include "plan/explain.h"
#include "plan/join/buckets.h"
#include "plan/gate/gate.h"
#include "plan/join/first_pass.h"
#include "plan/join/relay.h"
#include "plan/join/use.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"

typedef struct Host
{
	CustomScanState base;
	List *first_passes;
	List *filters;
	List *uses;
	List *bucket_prefetches;
	List *lower_hosts;
} Host;

/* The arrays follow it.  Their places are the numbers that the plan gave out. */
typedef struct SharedHost
{
	int filter_places;
	int use_places;
} SharedHost;

static BfJoinFilter *
find_filter(const Host *host, int number)
{
	ListCell *cell;

	foreach(cell, host->filters)
		if (((BfJoinFilter *) lfirst(cell))->number == number)
			return lfirst(cell);
	return NULL;
}

static BfJoinFilter *
get_filter(Host *host, int number)
{
	BfJoinFilter *filter = find_filter(host, number);

	if (filter == NULL)
	{
		filter = bf_new_join_filter(number);
		host->filters = lappend(host->filters, filter);
	}
	return filter;
}

static void
connect_uses(Host *host, List *uses)
{
	ListCell *cell;

	foreach(cell, uses)
	{
		BfFilterUse *use = lfirst(cell);

		use->filter = get_filter(host, use->filter_number);
		host->uses = lappend(host->uses, use);
	}
}

/* The outer side of its join has been visited. */
static void
connect_hash(Host *host, HashState *hash)
{
	PlanState *input = outerPlanState(hash);
	ListCell *cell;

	if (bf_is_custom_node(input->plan, &bf_build_methods))
		bf_connect_build(input, hash, get_filter(host, bf_build_filter_number(input)));
	foreach(cell, host->bucket_prefetches)
		if (((BfBucketPrefetch *) lfirst(cell))->hash_id == hash->ps.plan->plan_node_id)
			((BfBucketPrefetch *) lfirst(cell))->hash = hash;
	foreach(cell, host->first_passes)
	{
		BfFirstPass *pass = lfirst(cell);
		BfJoinFilter *filter;

		if (pass->hash_id != hash->ps.plan->plan_node_id)
			continue;
		filter = get_filter(host, pass->filter_number);
		filter->source = BF_FROM_FIRST_PASS;
		filter->hash = hash;
		filter->first_pass = pass;
		filter->keys.expected_keys = pass->expected_keys;
	}
}

static bool
connect_nodes(PlanState *node, Host *host)
{
	if (node == NULL)
		return false;
	if (bf_is_custom_node(node->plan, &bf_host_methods))
	{
		host->lower_hosts = lappend(host->lower_hosts, node);
		return false;
	}
	if (bf_is_batch_scan(node->plan))
	{
		connect_uses(host, bf_batch_scan_uses(node));
		host->bucket_prefetches =
			list_concat(host->bucket_prefetches, bf_batch_scan_prefetches(node));
	}
	else if (bf_is_custom_node(node->plan, &bf_row_probe_methods))
		connect_uses(host, bf_row_probe_uses(node));
	else if (IsA(node, HashState))
		connect_hash(host, (HashState *) node);
	return planstate_tree_walker(node, connect_nodes, host);
}

static bool
find_pass_tables(PlanState *node, BfFirstPass *pass)
{
	const Plan *scan;
	ListCell *cell;

	if (node == NULL)
		return false;

	/* A gate has its scan's table, and may set the scan up only later. */
	scan = node->plan;
	if (bf_is_custom_node(scan, &bf_gate_methods) && outerPlanState(node) == NULL)
		scan = outerPlan(scan);
	foreach(cell, pass->tables)
	{
		BfPassTable *table = lfirst(cell);

		if (table->scan_id == scan->plan_node_id)
			table->table = ((ScanState *) node)->ss_currentRelation;
	}
	return planstate_tree_walker(node, find_pass_tables, pass);
}

/* A scan that is not there was pruned, and so has no rows. */
static void
open_pass_tables(BfFirstPass *pass, PlanState *top)
{
	ListCell *cell;

	find_pass_tables(top, pass);
	foreach(cell, pass->tables)
		if (((BfPassTable *) lfirst(cell))->table == NULL)
			pass->tables = foreach_delete_current(pass->tables, cell);
}

static void
connect_lower_host(const Host *host, const Host *lower)
{
	ListCell *cell;

	foreach(cell, lower->filters)
	{
		BfJoinFilter *copy = lfirst(cell);
		BfJoinFilter *origin = find_filter(host, copy->number);

		if (origin == NULL)
			continue;
		Assert(copy->source == BF_FROM_ABOVE && origin->source != BF_FROM_ABOVE);
		copy->origin = origin;
		origin->copies = lappend(origin->copies, copy);
	}
}

static void
begin_host(CustomScanState *node, EState *estate, int flags)
{
	Host *host = (Host *) node;
	ListCell *cell;

	bf_begin_relay(node, estate, flags);

	/* A recheck has one row of each table, and may have another than the snapshot's. */
	if (estate->es_epq_active != NULL)
		return;
	foreach(cell, ((CustomScan *) node->ss.ps.plan)->custom_private)
	{
		BfFirstPass *pass = bf_unpack_first_pass(lfirst(cell), &node->ss.ps);

		open_pass_tables(pass, outerPlanState(node));
		host->first_passes = lappend(host->first_passes, pass);
	}
	connect_nodes(outerPlanState(node), host);
	foreach(cell, host->lower_hosts)
		connect_lower_host(host, lfirst(cell));
}

static TupleTableSlot *
execute_host(CustomScanState *node)
{
	return ExecProcNode(outerPlanState(node));
}

static SharedHost
count_places(const Host *host)
{
	SharedHost places = {0};
	ListCell *cell;

	foreach(cell, host->filters)
		places.filter_places =
			Max(places.filter_places, ((BfJoinFilter *) lfirst(cell))->number + 1);
	foreach(cell, host->uses)
		places.use_places =
			Max(places.use_places, ((BfFilterUse *) lfirst(cell))->number + 1);
	return places;
}

static Size
keys_offset(int place)
{
	return MAXALIGN(sizeof(SharedHost)) + place * sizeof(BfSharedKeys);
}

static Size
counts_offset(const SharedHost *shared, int place)
{
	return MAXALIGN(keys_offset(shared->filter_places)) +
		   place * sizeof(BfSharedCounts);
}

static BfSharedKeys *
shared_keys(SharedHost *shared, int place)
{
	return (BfSharedKeys *) ((char *) shared + keys_offset(place));
}

static BfSharedCounts *
shared_counts(SharedHost *shared, int place)
{
	return (BfSharedCounts *) ((char *) shared + counts_offset(shared, place));
}

static Size
estimate_shared(CustomScanState *node, ParallelContext *context)
{
	SharedHost places = count_places((Host *) node);

	return counts_offset(&places, places.use_places);
}

static void
attach_shared(CustomScanState *node, shm_toc *toc, void *memory)
{
	Host *host = (Host *) node;
	SharedHost *shared = memory;
	SharedHost needed = count_places(host);
	dsa_area *area = node->ss.ps.state->es_query_dsa;
	ListCell *cell;

	/* The server is out of shared memory segments, and the leader works alone. */
	if (area == NULL)
		return;
	if (needed.filter_places > shared->filter_places ||
		needed.use_places > shared->use_places)
		elog(ERROR, "parallel worker has bloom filters that its leader has not");
	foreach(cell, host->filters)
	{
		BfJoinFilter *filter = lfirst(cell);

		bf_attach_join_filter(filter, shared_keys(shared, filter->number), area);
	}
	foreach(cell, host->uses)
	{
		BfFilterUse *use = lfirst(cell);

		use->meter.shared = shared_counts(shared, use->number);
	}
}

static void
initialize_shared(CustomScanState *node, ParallelContext *context, void *memory)
{
	SharedHost *shared = memory;

	*shared = count_places((Host *) node);
	for (int i = 0; i < shared->filter_places; i++)
		bf_init_shared_keys(shared_keys(shared, i));
	for (int i = 0; i < shared->use_places; i++)
		bf_init_shared_counts(shared_counts(shared, i));
	attach_shared(node, context->toc, memory);
}

static void
reinitialize_shared(CustomScanState *node, ParallelContext *context, void *memory)
{
	ListCell *cell;

	foreach(cell, ((Host *) node)->filters)
		bf_relaunch_join_filter(lfirst(cell));
}

static void
detach_shared(CustomScanState *node)
{
	Host *host = (Host *) node;
	ListCell *cell;

	foreach(cell, host->filters)
		bf_detach_join_filter(lfirst(cell));
	foreach(cell, host->uses)
		bf_unshare_meter(&((BfFilterUse *) lfirst(cell))->meter);
}

static void
explain_host(CustomScanState *node, List *ancestors, ExplainState *es)
{
	List *lines = NIL;
	ListCell *cell;

	foreach(cell, ((Host *) node)->first_passes)
	{
		const BfFirstPass *pass = lfirst(cell);

		lines = bf_add_filter_line(lines, (BfFilterLine){.action = "Build",
														 .number = pass->filter_number,
														 .keys = pass->shown_keys});
	}
	bf_explain_filters(&node->ss.ps, lines, ancestors, es);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		.CustomName = "Bloom Filters",
		.BeginCustomScan = begin_host,
		.ExecCustomScan = execute_host,
		.EndCustomScan = bf_end_relay,
		.ReScanCustomScan = bf_restart_relay,
		.EstimateDSMCustomScan = estimate_shared,
		.InitializeDSMCustomScan = initialize_shared,
		.ReInitializeDSMCustomScan = reinitialize_shared,
		.InitializeWorkerCustomScan = attach_shared,
		.ShutdownCustomScan = detach_shared,
		.ExplainCustomScan = explain_host};

	return bf_new_custom_state(sizeof(Host), &methods);
}

const CustomScanMethods bf_host_methods = {.CustomName = "Bloom Filters",
										   .CreateCustomScanState = create_state};
