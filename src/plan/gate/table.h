/*
 * table.h
 *		Putting gates above the paths of a table.
 */
#ifndef BF_GATE_TABLE_H
#define BF_GATE_TABLE_H

#include "plan/gate/path.h"

/* For the keys in the table's own conditions, once the server has made its paths. */
extern void bf_gate_table(PlannerInfo *root, RelOptInfo *table);

/*
 * For the nested loops of a join that look this table up, once they have been costed.
 */
extern void bf_gate_nested_loops(PlannerInfo *root, RelOptInfo *join,
								 RelOptInfo *inner);

/* Gives each path without parameters the same gate. */
extern void bf_gate_whole_scans(PlannerInfo *root, RelOptInfo *table,
								const BfGateRequest *request);

#endif
