/*
 * layer_plan.h
 *		The size of an index's next layer, and where in the file it goes.
 */
#ifndef BF_LAYER_PLAN_H
#define BF_LAYER_PLAN_H

#include "index/filter/meta.h"

/* About what one page holds.  Fewer keys could not be estimated within the margin. */
#define BF_LEAST_CAPACITY 5000

/*
 * A sample only estimates a layer's keys, and the margin is some six standard
 * deviations of that estimate.  So that a layer does not grow early, it counts as full
 * only one margin over its capacity.  So that growing late costs no accuracy, it is
 * sized for two.
 */
#define BF_MARGIN 0.015

static inline double
bf_most_keys(uint64 capacity)
{
	return (double) capacity * (1 + 2 * BF_MARGIN);
}

/* The shape of a generation's first layer, or of a further one for the newest. */
extern BfIndexLayer bf_shape_first_layer(double target, uint64 capacity);
extern BfIndexLayer bf_shape_next_layer(const BfMeta *meta, uint64 capacity);

/*
 * Gives a layer an id, and pages that no listed layer has.  It goes after those in the
 * array, in place of any that was being written.
 */
extern void bf_prepare_layer(BfMeta *meta, BfIndexLayer layer);

/* The page after the last that a layer has, or that the one being written will have. */
extern BlockNumber bf_end_of_layers(const BfMeta *meta);

#endif
