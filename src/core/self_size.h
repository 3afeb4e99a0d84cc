/*
 * self_size.h
 *		Building one layer that is just large enough, with no capacity given.
 */
#ifndef BF_SELF_SIZE_H
#define BF_SELF_SIZE_H

#include "core/filter.h"

/* Hashes that can be read more than once.  Any of them may repeat. */
typedef struct BfHashSource
{
	uint64_t count;
	void (*rewind)(void *state);
	/* Points at the next 1 to BF_BATCH hashes and returns how many, or 0 at the end. */
	size_t (*next)(void *state, const uint64_t **hashes);
	void *state;
} BfHashSource;

/* Exact up to 262,144, and within about 0.3% above that. */
extern uint64_t bf_count_distinct(const BfHashSource *source, const BfHost *host);

/* Gives a filter with no layers the hashes.  The bytes depend only on their set. */
extern BfStatus bf_build_self_sized(BfFilter *filter, const BfHashSource *source,
									const BfHost *host);

/*
 * For hashes too many to keep until their number is known: start with the
 * largest layer, add them, then fold it down by the largest factor that keeps
 * the target.
 */
extern BfLayer bf_plan_foldable_layer(const BfKind *kind, double target);
extern void bf_fold_to_fit(BfFilter *filter, const BfHost *host);

#endif
