/*
 * budget.h
 *		How a filter shares its target error rate among layers, and when a
 *		layer is full.  Values and indexes both grow by these rules.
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

/* How many more keys the layer can take within this rate, or 0 if it is full. */
extern uint64_t bf_layer_room(const BfLayer *layer, BfStats stats, double limit);

/* Whether the rate is over the target by more than rounding. */
extern bool bf_misses_target(double rate, double target);

#endif
