/*
 * columns.h
 *		An index's columns as one key.  Several columns are a row.
 */
#ifndef BF_COLUMNS_H
#define BF_COLUMNS_H

#include "key/key.h"

#include "utils/rel.h"

/* All that decides a row's hash.  It can change after the build: see incomplete.c. */
typedef struct BfIndexKey
{
	uint64 composites; /* a fingerprint of composite types' dropped attributes */
	BfKeyType type;
} BfIndexKey;

/* As the catalogs have it now.  Raises an error if a column cannot be a key. */
extern void bf_describe_index_key(BfIndexKey *key, Relation index);

/* Whether that would succeed.  A failed concurrent build leaves its index behind. */
extern bool bf_can_describe_index_key(Relation index);

/* The key as a metapage has it.  Names count as text there, since they hash alike. */
static inline BfIndexKey
bf_stored_index_key(BfIndexKey key)
{
	bf_forget_names(&key.type);
	return key;
}

static inline bool
bf_same_index_key(const BfIndexKey *stored, const BfIndexKey *key)
{
	BfIndexKey as_stored;

	if (stored->composites != key->composites)
		return false;
	if (bf_key_type_equal(&stored->type, &key->type))
		return true;
	as_stored = bf_stored_index_key(*key);
	return bf_key_type_equal(&stored->type, &as_stored.type);
}

/* The description of one column's values. */
extern const uint8 *bf_column_codes(const BfKeyType *key_type, int columns, int column);

/* A value for each column, from a key that has been hashed for this key type. */
extern BfKeyValue *bf_split_key(const BfKeyType *key_type, int columns, Datum key,
								Oid type);

typedef struct BfColumnHasher
{
	BfIndexKey key;
	int columns;
	BfKeyReader *readers[INDEX_MAX_KEYS];
} BfColumnHasher;

/* For values of these types, or of the columns' own if types is NULL. */
extern BfColumnHasher *bf_column_hasher(Relation index, const Oid *types);

/* Returns false for a NULL key.  May leave garbage in the current memory context. */
static inline bool
bf_hash_columns(const BfColumnHasher *hasher, const Datum *values, const bool *nulls,
				uint64 *hash)
{
	Assert(hasher->columns > 0);
	if (hasher->columns == 1)
	{
		if (nulls[0])
			return false;
		*hash = bf_hash_key(hasher->readers[0], values[0]);
		return true;
	}
	*hash = hasher->columns;
	for (int i = 0; i < hasher->columns; i++)
		*hash = bf_hash_field(*hash, hasher->readers[i], values[i], nulls[i]);
	return true;
}

#endif
