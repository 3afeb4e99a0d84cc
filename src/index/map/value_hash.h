/*
 * value_hash.h
 *		Hashing values so that those which an operator calls equal hash equally.
 *
 * An index never leaves its server, so it can use the hash function that the server has
 * for the operator.  The commonest types are hashed here instead.  That is faster, and
 * the server's hash of a bigint folds its halves together, so that ids with a structure
 * would collide.
 */
#ifndef BF_VALUE_HASH_H
#define BF_VALUE_HASH_H

#include "fmgr.h"

typedef struct BfValueHasher BfValueHasher;

/* May leave garbage in the current memory context. */
typedef uint64 (*BfValueHash)(BfValueHasher *hasher, Datum value);

struct BfValueHasher
{
	BfValueHash hash;
	int scheme; /* hashers of one scheme agree across types */
	Oid collation;
	FmgrInfo function;
};

/* For the values of an equality's left side.  Returns false if it has no hash. */
extern bool bf_init_value_hasher(BfValueHasher *hasher, Oid equality, Oid collation);

/* For the right side of another equality.  Returns false if no hash would agree. */
extern bool bf_init_matching_hasher(BfValueHasher *hasher, const BfValueHasher *left,
									Oid equality);

static inline uint64
bf_hash_value(BfValueHasher *hasher, Datum value)
{
	return hasher->hash(hasher, value);
}

#endif
