/*
 * replace.h
 *		Putting the pairs that were read from the table in place of the sealed runs.
 *
 * Like a merge it goes a step at a time, from the lowest pair up, and each step takes
 * from the sealed runs what it has covered.  So it needs next to no extra space, and
 * can be abandoned anywhere.  A build is the same, with no sealed runs.
 */
#ifndef BF_REPLACE_H
#define BF_REPLACE_H

#include "index/map/map.h"
#include "index/map/sorter.h"

typedef struct BfReplacement
{
	BfMap *map;
	BfSorter *sorter;
	FullTransactionId horizon;
	void (*after_step)(uint64 pairs_done, uint64 pairs); /* with no lock held */
} BfReplacement;

/* A BfRowVisitor whose state is a BfReplacement. */
extern void bf_take_row(BlockNumber page, Datum *values, bool *nulls, void *state);

/* Also ends the sorter. */
extern void bf_replace_sealed_runs(const BfReplacement *replacement);

#endif
