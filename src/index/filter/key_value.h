/*
 * key_value.h
 *		A probe's key as values that SQL can compare with the index's columns.
 *
 * The key must have been hashed for the index, which shows that its type fits.
 */
#ifndef BF_KEY_VALUE_H
#define BF_KEY_VALUE_H

#include "index/filter/resolve.h"

/* A key, or one of its fields. */
typedef struct BfKeyValue
{
	Datum datum;
	Oid type; /* never a domain */
	bool isnull;
} BfKeyValue;

/* A value for each column of the index. */
extern BfKeyValue *bf_split_key(const BfResolvedIndex *resolved, Datum key, Oid type);
extern BfKeyValue *bf_split_row(BfKeyValue row, int fields);

/*
 * A value that is not NULL, in a type that a btree on a column of this type and
 * description can search by.  It becomes NULL if no value of the column equals it.
 */
extern BfKeyValue bf_read_as(BfKeyValue value, Oid type, const uint8 *codes);

#endif
