/*
 * budget.h
 *		How a filter shares its target error rate among layers, and when a
 *		layer is full.  Values and indexes both grow by these rules.
 *
 * A filter's error rate is about the sum of its layers' rates.  So each layer is
 * planned with a limit, which is a share of what the older layers have left of the
 * target.  When the newest layer reaches its limit, the filter gains a larger one.
 */
#ifndef BF_BUDGET_H
#define BF_BUDGET_H

#include "core/kind.h"

/* The first layer's share of the target.  Most filters never need a second. */
#define BF_FIRST_SHARE 0.92

extern BfLayer bf_plan_first_layer(const BfKind *kind, double target,
								   uint64_t capacity);

/* A layer to follow others whose error rates sum to `spent`. */
extern BfLayer bf_plan_next_layer(const BfKind *kind, double target, double spent,
								  uint64_t capacity);

/*
 * Each new layer is four times as large as the last, which keeps the layers few.  From
 * some capacity on it is only twice as large, which wastes less space.  A value slows
 * down early, as each change copies all of it.  An index slows down later, as each of
 * its layers costs every probe a page.
 */
#define BF_VALUE_DOUBLES_FROM 1000000
#define BF_INDEX_DOUBLES_FROM 10000000

/*
 * The capacity of the layer that follows one of `last` keys.  It is at least `least`.
 */
extern uint64_t bf_next_capacity(uint64_t last, uint64_t least, uint64_t doubles_from);

/* How many more keys the layer can take within this rate, or 0 if it is full. */
extern uint64_t bf_layer_room(const BfLayer *layer, BfStats stats, double limit);

/* Whether the rate is over the target by more than rounding. */
extern bool bf_misses_target(double rate, double target);

#endif
