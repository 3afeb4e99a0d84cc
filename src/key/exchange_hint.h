/*
 * exchange_hint.h
 *		What to do with a key that another system's filter cannot take.
 */
#ifndef BF_EXCHANGE_HINT_H
#define BF_EXCHANGE_HINT_H

#include "core/kind.h"

/* Inside ereport(), gives the hint for a key of this type, which is not a domain. */
extern int bf_exchange_key_hint(const BfKind *kind, Oid type);

#endif
