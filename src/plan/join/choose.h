/*
 * choose.h
 *		Which filters a hash join gets, and putting them into the plan.
 */
#ifndef BF_JOIN_CHOOSE_H
#define BF_JOIN_CHOOSE_H

#include "plan/join/statement.h"

/* Where in a plan a node is. */
typedef struct BfPosition
{
	BfStatement *statement;
	bool may_be_rescanned;
	double share_read; /* of its rows, by a LIMIT above it */
	int workers;       /* of the Gather above it, or 0 */
	CustomScan *host;  /* above it and below that Gather, or NULL */
} BfPosition;

/*
 * For the hash join at this link.  If it gets a filter, the position then has a host.
 */
extern void bf_add_join_filters(Plan **link, BfPosition *position);

#endif
