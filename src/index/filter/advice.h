/*
 * advice.h
 *		Refusing a column that cannot be a key, with an expression that can.
 */
#ifndef BF_ADVICE_H
#define BF_ADVICE_H

#include "key/key.h"

/* Raises the error for a fault that was found in a column of this type. */
extern void bf_refuse_column(Oid type, BfKeyFault fault, const BfKeyPart *culprit);

#endif
