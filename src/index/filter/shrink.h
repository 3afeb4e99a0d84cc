/*
 * shrink.h
 *		Giving back the free pages of an index that was once much larger.
 */
#ifndef BF_SHRINK_H
#define BF_SHRINK_H

#include "index/filter/meta.h"

/*
 * Whether its layers lie so far back that a rebuild, which moves them forward, would
 * pay.
 */
extern bool bf_should_move_forward(Relation index, const BfMeta *meta);

/*
 * Cuts off the free pages at the end, if they are many and nobody is using the index.
 */
extern void bf_shrink_file(Relation index, const BfMeta *meta);

#endif
