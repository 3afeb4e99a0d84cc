/*
 * grow.h
 *		Planning an index's layers, and adding one when the newest is full.
 */
#ifndef BF_GROW_H
#define BF_GROW_H

#include "index/filter/meta.h"

/* The layer that would follow those listed, in whole pages. */
extern BfIndexLayer bf_plan_index_layer(const BfMeta *meta, uint64 capacity);

/* Call with each hash that was new.  Now and then it does a step of growth. */
extern void bf_grow_if_full(Relation index, uint64 hash);

#endif
