/*
 * grow.h
 *		Adding a layer to an index, a few pages at a time.
 */
#ifndef BF_GROW_H
#define BF_GROW_H

#include "index/filter/meta.h"

/* This many pages at the start of a layer tell whether it is full. */
#define BF_GAUGE_PAGES 32

/* Call with each hash that was new.  Now and then it does a step of growth. */
extern void bf_grow_if_full(Relation index, uint64 hash);

/*
 * Writes some more pages of the prepared layer, lists it after its last, and writes the
 * metapage.  The caller holds the growth lock.
 */
extern void bf_take_growth_step(Relation index, BfMeta *meta);

#endif
