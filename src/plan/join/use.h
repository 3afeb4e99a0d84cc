/*
 * use.h
 *		One join filter at one node that probes it.
 */
#ifndef BF_JOIN_USE_H
#define BF_JOIN_USE_H

#include "plan/join/filter.h"
#include "plan/join/keys.h"
#include "plan/meter.h"

typedef struct BfFilterUse
{
	int number; /* among all the statement's uses, from 0 */
	int filter_number;
	List *keys;
	BfJoinFilter
		*filter; /* the host sets it, but not for a recheck of an updated row */
	BfJoinHasher hasher;
	BfMeter meter;
} BfFilterUse;

/* The form that a plan can hold. */
extern List *bf_make_use(int number, int filter_number, const BfJoinKeys *keys);

/* From a list of those to one of BfFilterUse. */
extern List *bf_init_uses(List *packed, ScanState *node);

/*
 * Strikes out the rows that cannot match.  Where a scan's conditions may remove them
 * more cheaply, it returns false instead, and the caller probes for each row that
 * passes those.
 */
extern bool bf_filter_page(BfFilterUse *use, BfPageRows *rows, bool has_conditions);

/* Whether a row of the node's table or child may match. */
extern bool bf_filter_row(BfFilterUse *use, TupleTableSlot *row);

static inline bool
bf_passes_filters(List *uses, TupleTableSlot *row)
{
	ListCell *cell;

	foreach(cell, uses)
		if (!bf_filter_row(lfirst(cell), row))
			return false;
	return true;
}

/* A BfFilterLine for each use. */
extern List *bf_use_lines(List *uses);

#endif
