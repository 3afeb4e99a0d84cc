/*
 * gate.h
 *		Skipping the tables that certainly lack a plain query's key.
 */
#ifndef BF_GATE_H
#define BF_GATE_H

#include "nodes/pathnodes.h"

extern bool bf_enable_skipping;

/* execute.c: a call with a key for each column.  One of them may be an array of keys.
 */
extern Expr *bf_make_gate(Oid function, Oid index, List *keys);

/* clause.c: what the clause says that the column equals, or NULL. */
extern Expr *bf_key_in_clause(PlannerInfo *root, IndexOptInfo *index, int column,
							  RestrictInfo *clause);

/* clause.c: whether an index of another kind can search by the clause. */
extern bool bf_other_index_serves(RelOptInfo *table, RestrictInfo *clause);

/* path.c: defines the setting, and hooks into the planner. */
extern void bf_install_gate(void);

#endif
