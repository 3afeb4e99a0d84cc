/*
 * incomplete.h
 *		Giving up on an index that cannot take a row's key.
 */
#ifndef BF_INCOMPLETE_H
#define BF_INCOMPLETE_H

#include "utils/rel.h"

/* Once this returns, no reader trusts the index until it is rebuilt. */
extern void bf_mark_incomplete(Relation index);

#endif
