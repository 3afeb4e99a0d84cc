/*
 * fill.h
 *		Adding keys to a row of a filter table, which may split it.
 */
#ifndef BF_TABLE_FILL_H
#define BF_TABLE_FILL_H

#include "core/table/row.h"

typedef struct BfTableKey
{
	uint64_t point;
	uint32_t position; /* of its answer */
} BfTableKey;

typedef struct BfFill
{
	const BfTableKey *next; /* the keys that are left, in the order of their points */
	const BfTableKey *end;
	bool *is_new;
	uint64_t now;

	/* Stores a row, or returns false if that first needs a newer version of it. */
	bool (*store)(void *context, const BfRow *row);
	void (*poll)(void); /* as in BfHost */
	void *context;
} BfFill;

/*
 * Takes the next keys that the row covers, and answers for them.  If that changes the
 * row, it stores it, and then any rows that were split from it, in the order of their
 * ids.  If the first store fails, it takes no key.  Its answers are then of no use.
 */
extern void bf_fill_row(BfFill *fill, BfRow *row);

#endif
