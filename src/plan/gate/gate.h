/*
 * gate.h
 *		Skipping the scans of tables that certainly lack a query's key.
 *
 * A gate is a plan node above a scan.  It asks the table's bloomfilter indexes for the
 * query's keys, and runs the scan only if they may be there.  The README has the
 * design.
 */
#ifndef BF_GATE_H
#define BF_GATE_H

#include "nodes/extensible.h"

extern bool bf_enable_skipping;

/*
 * The gate, and the two nodes that serve it.  The one child of each is its outer plan.
 */
extern const CustomScanMethods bf_gate_methods;
extern const CustomScanMethods bf_join_keys_methods;
extern const CustomScanMethods bf_lookahead_methods;

/* Defines the setting, and hooks into the planner. */
extern void bf_install_gate(void);

#endif
