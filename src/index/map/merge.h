/*
 * merge.h
 *		Merging runs, so that a look-up has few to read.
 *
 * Runs are in tiers by their size, and when a tier has enough of them they are merged
 * into one.  A merge goes a step at a time: it moves the lowest pairs of its inputs to
 * the end of its output.  After each step all of them are ordinary runs to a reader,
 * and the pages that were read are free, so a merge needs next to no extra space.
 */
#ifndef BF_MERGE_H
#define BF_MERGE_H

#include "index/map/upkeep.h"

/* Writes up to about this many pages, and commits.  Returns whether more is due. */
extern bool bf_merge_runs(BfUpkeep *upkeep, uint32 budget);

/* How many pages of merging keep up with a new run of this many. */
extern uint32 bf_merge_budget(const BfMapMeta *meta, uint32 new_pages);

#endif
