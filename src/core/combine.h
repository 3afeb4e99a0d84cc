/*
 * combine.h
 *		Union and intersection.
 *
 * Both write to the layers of `into` in place, copy what they keep of `from`,
 * and leave `into` fit only for release if they fail.
 */
#ifndef BF_COMBINE_H
#define BF_COMBINE_H

#include "core/filter.h"

/* A filter with its layers' error rates, so that a series of unions measures each once.
 */
typedef struct BfUnion
{
	BfFilter *filter;
	const BfHost *host;

	/* Two layers merge if the result takes at most this share of the unspent target. */
	double share;
	double rates[BF_MAX_LAYERS]; /* -1 until measured */
} BfUnion;

extern void bf_union_init(BfUnion *into, BfFilter *filter, const BfHost *host);
extern BfStatus bf_unite(BfUnion *into, const BfFilter *from);
extern double bf_union_error_rate(BfUnion *united);

/* Merges all layers into one, if they have one shape and it stays within its limit. */
extern void bf_collapse(BfFilter *filter, const BfHost *host);

extern BfStatus bf_intersect(BfFilter *into, const BfFilter *from, const BfHost *host);

#endif
