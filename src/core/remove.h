/*
 * remove.h
 *		Removing and counting keys, for the kinds that are multisets.
 */
#ifndef BF_REMOVE_H
#define BF_REMOVE_H

#include "core/filter.h"

/*
 * Takes out one copy of a key, writing to the layers in place, or leaves it in
 * where that could lose another key.  Returns false if it is certainly absent.
 */
extern bool bf_remove(const BfFilter *filter, BfHash hash);

/* Drops the layers, but for the newest, that removals have emptied. */
extern void bf_drop_empty_layers(BfFilter *filter, const BfHost *host);

/*
 * An upper bound on a key's copies, or BF_COUNTLESS.  fetch is NULL if the layers
 * are in memory.
 */
extern uint64_t bf_count(const BfFilter *filter, BfHash hash, BfFetch fetch,
						 void *source);

#endif
