/*
 * tree.h
 *		Questions about a finished plan.
 */
#ifndef BF_JOIN_TREE_H
#define BF_JOIN_TREE_H

#include "nodes/plannodes.h"

/* Calls visit with the link to each child, until it returns true.  Returns that. */
typedef bool (*BfLinkVisitor)(Plan **link, void *context);
extern bool bf_visit_children(Plan *plan, BfLinkVisitor visit, void *context);

extern int bf_last_node_id(PlannedStmt *statement);

/* The workers of a Gather or a Gather Merge, or 0 for another node. */
extern int bf_gather_workers(const Plan *plan);

/*
 * The rows that the planner expects of a node, summed over the workers that share them.
 */
extern double bf_total_rows(const Plan *plan, int workers);

/* The conditions of a sequential scan or a batch scan. */
extern List *bf_scan_conditions(const Plan *scan);

#endif
