/*
 * advice.h
 *		Refusing a column that cannot be a key, with an expression that can.
 */
#ifndef BF_ADVICE_H
#define BF_ADVICE_H

/* Raises an error if this type, or a field of it, cannot be in an index's key. */
extern void bf_require_indexable(Oid type);

#endif
