/*
 * join_keys.h
 *		The node that tells gates the keys of a join's small side.
 *
 * "Bloom Keys" is above the scan of that side.  It reads the rows ahead and keeps them,
 * so the gates hear of exactly the rows that the join gets, whichever side runs first.
 * The two find each other through a parameter's slot, as the scans of a CTE do.
 */
#ifndef BF_GATE_JOIN_KEYS_H
#define BF_GATE_JOIN_KEYS_H

#include "nodes/execnodes.h"

/* With more rows than this the node gives up, and the gates stay open. */
#define BF_MOST_JOIN_ROWS 1000

/* The values of one key, without NULLs. */
typedef struct BfJoinValues
{
	Datum *datums;
	int count;
} BfJoinValues;

/* A gate calls this as it is initialized.  Without it the node reads nothing ahead. */
extern void bf_want_join_keys(EState *estate, int slot);

/* The values of each key, or NULL if they are too many or not known in this process. */
extern const BfJoinValues *bf_get_join_keys(EState *estate, int slot);

#endif
