/*
 * few_rows.h
 *		Gates for a table that is joined to a few rows, and has no index for the join.
 */
#ifndef BF_GATE_FEW_ROWS_H
#define BF_GATE_FEW_ROWS_H

#include "nodes/pathnodes.h"

/* Call when these relations have all their paths, and before any two are joined. */
extern void bf_gate_joins_to_few_rows(PlannerInfo *root, List *relations);

#endif
