/*
 * exact.h
 *		Settling a maybe with a query of the table.
 */
#ifndef BF_EXACT_H
#define BF_EXACT_H

#include "index/filter/resolve.h"

/*
 * The key must have been hashed for the resolved index, which shows that its type fits.
 */
extern bool bf_table_contains(const BfResolvedIndex *resolved, Datum key, Oid type);

#endif
