/*
 * lookahead.h
 *		The node that hashes a nested loop's keys a few rows before its gate needs them.
 *
 * A probe of a large filter mostly waits for memory.  "Bloom Lookahead" is above the
 * loop's outer side, and starts to fetch each row's block while earlier rows are
 * joined.  The loop runs its inner side once for each outer row, so the two stay in
 * step.
 */
#ifndef BF_GATE_LOOKAHEAD_H
#define BF_GATE_LOOKAHEAD_H

#include "plan/gate/ask.h"
#include "plan/gate/gate.h"

#include "nodes/pathnodes.h"

/* What the node and its gate share, through a parameter's slot. */
typedef struct BfLookahead
{
	bool is_wanted;       /* the gate sets this while it asks */
	BfHashedKey last_row; /* of the row that the loop has now */
} BfLookahead;

/* NULL if the node is not there. */
static inline BfLookahead *
bf_find_lookahead(const EState *estate, int slot)
{
	return (BfLookahead *) DatumGetPointer(estate->es_param_exec_vals[slot].value);
}

/*
 * lookahead_path.c: gives a loop whose inner side is a new gate the node, if that pays.
 */
extern void bf_consider_lookahead(PlannerInfo *root, JoinPath *loop);

#endif
