/*
 * path.h
 *		A gate as the planner sees it: a path above the path of a scan.
 */
#ifndef BF_GATE_PATH_H
#define BF_GATE_PATH_H

#include "plan/gate/estimate.h"

#include "nodes/extensible.h"

/* What the gates above a table's paths have in common. */
typedef struct BfGateRequest
{
	List *question;
	BfChance chance;
	int join_keys_slot; /* or -1 */
	bool scales_rows;   /* whether the chance lowers the estimate of rows as well */
} BfGateRequest;

/* The scan with a gate above it, or as it is if no term is worth its probes. */
extern Path *bf_gate_path(PlannerInfo *root, Path *scan, const BfGateRequest *request);

extern bool bf_is_gate_path(const Path *path);

/* A path with the rows and the costs of its one child. */
extern CustomPath *bf_path_above(Path *child, const CustomPathMethods *methods);

/* The plan of such a path, whose custom_private is its expressions and its numbers. */
extern CustomScan *bf_plan_above(const CustomPath *path, Plan *child, List *columns,
								 const CustomScanMethods *methods);

#endif
