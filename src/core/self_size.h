/*
 * self_size.h
 *		Building one layer that is just large enough, with no capacity given.
 *
 * The hashes come from a source that can be read more than once.  A first pass counts
 * the distinct ones, and a second adds them to a layer that is planned for that number.
 */
#ifndef BF_SELF_SIZE_H
#define BF_SELF_SIZE_H

#include "core/filter.h"

/* Exact up to 262,144, and within about 0.3% above that. */
extern uint64_t bf_count_distinct(const BfHashSource *source, const BfHost *host);

/*
 * The distinct hashes, or all of them if the kind gives each copy a place of its own.
 */
extern uint64_t bf_keys_to_plan_for(const BfKind *kind, const BfHashSource *source,
									const BfHost *host);

/*
 * Adds a layer of the hashes, within what the others leave of the target.  The
 * bytes do not depend on the order of the hashes, unless keys can displace others.
 */
extern BfStatus bf_build_self_sized(BfFilter *filter, const BfHashSource *source,
									const BfHost *host);

/*
 * The same for a part of the keys, if the kind cannot fold.  It takes so little
 * of the target that all the parts that one filter can hold keep it together.
 */
extern BfStatus bf_build_part(BfFilter *filter, const BfHashSource *source,
							  const BfHost *host);

/* Other systems have no filter whose layers share a target in that way. */
BF_INLINE bool
bf_can_build_part(const BfKind *kind)
{
	return bf_keeps_target(kind);
}

/*
 * For hashes too many to keep until their number is known: start with the
 * largest layer, add them, then fold it down by the largest factor that keeps
 * the target.
 */
extern BfLayer bf_plan_foldable_layer(const BfKind *kind, double target);
extern void bf_fold_to_fit(BfFilter *filter, const BfHost *host);

#endif
