/*
 * relay.h
 *		The three plan nodes that hand on their child's rows as they are.
 *
 * "Bloom Build" is under a Hash, and gives a filter the key of each row.  "Bloom Probe"
 * drops rows where a batch scan cannot.  "Bloom Filters" is the host, above both.  The
 * server gives a node no way to its parent or its cousins, so the host introduces them
 * to each other.  Under a Gather it also owns their shared memory.
 */
#ifndef BF_JOIN_RELAY_H
#define BF_JOIN_RELAY_H

#include "plan/join/filter.h"
#include "plan/join/keys.h"
#include "plan/node.h"

extern const CustomScanMethods bf_build_methods;
extern const CustomScanMethods bf_row_probe_methods;
extern const CustomScanMethods bf_host_methods;

static inline bool
bf_is_relay(const Plan *plan)
{
	return bf_is_custom_node(plan, &bf_build_methods) ||
		   bf_is_custom_node(plan, &bf_row_probe_methods) ||
		   bf_is_custom_node(plan, &bf_host_methods);
}

/*
 * relay.c: puts a node above the one at this link of a finished plan.  The
 * custom_private of a probe is a list of uses, and that of a host is a list of first
 * passes.
 */
extern CustomScan *bf_insert_relay(Plan **link, const CustomScanMethods *methods,
								   int node_id);

/* relay.c: how each of the three nodes begins. */
extern void bf_begin_relay(CustomScanState *node, EState *estate, int flags);

/* build.c: the custom_private of a build. */
extern List *bf_pack_build(int filter_number, int expected_keys, bool is_kept,
						   const BfJoinKeys *keys);

/* build.c and row_probe.c, for the host. */
extern int bf_build_filter_number(const PlanState *build);
extern void bf_connect_build(PlanState *build, HashState *hash, BfJoinFilter *filter);
extern List *bf_row_probe_uses(PlanState *probe);

#endif
