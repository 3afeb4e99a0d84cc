/*
 * gate.h
 *		Skipping the tables that certainly lack a plain query's key.
 *
 * When a WHERE clause gives a key for each column of a bloomfilter index, the planner
 * puts a gate before the scan of that table: a call of bloom_index_gate(), which
 * EXPLAIN shows as a One-Time Filter.  The executor calls it before the scan, and skips
 * the scan if the index lacks the key.  clause.c says which clauses give a key, path.c
 * adds the gate to the plan, and execute.c is the function.
 */
#ifndef BF_GATE_H
#define BF_GATE_H

#include "nodes/pathnodes.h"

extern bool bf_enable_skipping;

/*
 * execute.c: a call with a key for each column.  One of them may be an array of keys.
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
