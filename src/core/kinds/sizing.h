/*
 * sizing.h
 *		Arithmetic that the kinds share to plan a layer.
 *
 * Sizes must not vary between machines, or filters with one capacity would not
 * merge.  So plans use only operations that IEEE 754 rounds exactly, and the
 * build forbids fused multiply-add.
 */
#ifndef BF_SIZING_H
#define BF_SIZING_H

#include "core/kind.h"

/* Standard deviations between a full layer's expected rate and its limit. */
#define BF_HEADROOM 4.0

/* A layer with room for less than this share of its keys counts as full. */
#define BF_LEAST_ROOM (1.0 / 4096)

/* The keys to plan for, so that a layer at its capacity still has room. */
extern uint64_t bf_planned_keys(const BfLayer *layer);

extern double bf_power(double base, uint64_t exponent);

/* 1 - (1 - chance)^tries, without losing a tiny chance to rounding. */
extern double bf_chance_of_any(double chance, uint64_t tries);

/* The error rate that a layer would have at its capacity. */
typedef double (*BfPlannedRate)(const BfLayer *layer, const void *context);

/*
 * Sets layer->bits to the least multiple of unit at which the rate is within
 * the layer's limit.  The search starts from one bit for each position of each key.
 */
extern void bf_fit_bits(BfLayer *layer, uint64_t unit, BfPlannedRate rate,
						const void *context);

/* The distinct keys that would set this many bits. */
extern double bf_keys_from_bits(const BfLayer *layer, uint64_t bits_set);

#endif
