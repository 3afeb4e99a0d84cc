/*
 * key_safety.h
 *		Which keys a gate may work out, though no row might have reached their clause.
 */
#ifndef BF_GATE_KEY_SAFETY_H
#define BF_GATE_KEY_SAFETY_H

#include "nodes/pathnodes.h"

/* Whether it uses a value from another table's row, in this query or an outer one. */
extern bool bf_has_outer_value(Node *node, PlannerInfo *root);

extern bool bf_gate_may_work_out(PlannerInfo *root, Node *key);

#endif
