/*
 * build.c
 *		The node under a Hash that gives a filter the key of each row.
 *
 * It sees the rows before the join cuts them into batches, so the filter has those of
 * all.
 */
#include "postgres.h"

#include "plan/explain.h"
#include "plan/join/relay.h"

#include "executor/executor.h"

#define BUFFERED_KEYS 512

typedef struct Build
{
	CustomScanState base;
	BfJoinFilter *filter; /* NULL in a recheck of an updated row */
	BfJoinHasher hasher;
	size_t count;
	uint64 hashes[BUFFERED_KEYS];
} Build;

List *
bf_pack_build(int filter_number, int expected_keys, bool is_kept,
			  const BfJoinKeys *keys)
{
	return list_make2(list_make3_int(filter_number, expected_keys, is_kept),
					  bf_pack_join_keys(keys));
}

static List *
plan_numbers(const PlanState *build)
{
	return linitial(((const CustomScan *) build->plan)->custom_private);
}

static BfJoinKeys
plan_keys(const PlanState *build)
{
	return bf_unpack_join_keys(
		lsecond(((const CustomScan *) build->plan)->custom_private));
}

int
bf_build_filter_number(const PlanState *build)
{
	return linitial_int(plan_numbers(build));
}

void
bf_connect_build(PlanState *build, HashState *hash, BfJoinFilter *filter)
{
	filter->source = BF_FROM_HASH_INPUT;
	filter->hash = hash;
	filter->keys.expected_keys = lsecond_int(plan_numbers(build));
	filter->is_kept = lthird_int(plan_numbers(build));
	((Build *) build)->filter = filter;
}

static void
begin_build(CustomScanState *node, EState *estate, int flags)
{
	BfJoinKeys keys = plan_keys(&node->ss.ps);

	bf_begin_relay(node, estate, flags);
	bf_init_join_hasher(&((Build *) node)->hasher, &keys, &node->ss.ps, NULL);
}

static void
flush(Build *build)
{
	bf_add_join_keys(build->filter, build->hashes, build->count);
	build->count = 0;
}

static TupleTableSlot *
execute_build(CustomScanState *node)
{
	Build *build = (Build *) node;
	TupleTableSlot *row = ExecProcNode(outerPlanState(node));

	if (unlikely(build->filter == NULL))
		return row;
	if (unlikely(TupIsNull(row)))
	{
		flush(build);
		bf_finish_join_filter(build->filter);
		return row;
	}
	build->count += bf_hash_join_row(&build->hasher, row, &build->hashes[build->count]);
	if (unlikely(build->count == BUFFERED_KEYS))
		flush(build);
	return row;
}

static void
restart_build(CustomScanState *node)
{
	Build *build = (Build *) node;

	build->count = 0;
	if (build->filter != NULL)
		bf_restart_join_filter(build->filter);
	bf_restart_relay(node);
}

static void
explain_build(CustomScanState *node, List *ancestors, ExplainState *es)
{
	PlanState *build = &node->ss.ps;
	BfFilterLine line = {.action = "Build",
						 .number = bf_build_filter_number(build),
						 .keys = plan_keys(build).expressions};

	bf_explain_filters(build, list_make1(&line), ancestors, es);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = "Bloom Build",
											  .BeginCustomScan = begin_build,
											  .ExecCustomScan = execute_build,
											  .EndCustomScan = bf_end_relay,
											  .ReScanCustomScan = restart_build,
											  .ExplainCustomScan = explain_build};

	return bf_new_custom_state(sizeof(Build), &methods);
}

const CustomScanMethods bf_build_methods = {.CustomName = "Bloom Build",
											.CreateCustomScanState = create_state};
