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

/*
 * A filter that others are being united into.  It keeps its layers' error rates, so
 * that a series of unions measures each only once.
 */
typedef struct BfUnion
{
	BfFilter *filter;
	const BfHost *host;

	/* Two layers merge if the result takes at most this share of the unspent target. */
	double share;
	double rates[BF_MAX_LAYERS]; /* -1 until measured */
	bool ran_out_of_room;        /* so that layers were merged whatever the cost */
} BfUnion;

extern void bf_union_init(BfUnion *into, BfFilter *filter, const BfHost *host);
extern BfStatus bf_unite(BfUnion *into, const BfFilter *from);
extern double bf_union_error_rate(BfUnion *united);

/* Whether one error rate is above another by more than rounding. */
extern bool bf_is_worse(double rate, double other);

/*
 * Merges all layers into one, whatever that does to the error rate, or returns false if
 * their shapes forbid it.  It writes to no layer that the filter does not own.  The
 * kind must have `unite`.
 */
extern bool bf_flatten(BfFilter *filter, const BfHost *host);

/*
 * Makes the parts of a parallel build the one layer that a serial build would have: if
 * that stays within its limit, or if the kind cannot grow.
 */
extern void bf_collapse(BfFilter *filter, const BfHost *host);

extern BfStatus bf_intersect(BfFilter *into, const BfFilter *from, const BfHost *host);

#endif
