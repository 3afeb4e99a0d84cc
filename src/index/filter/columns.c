/*
 * columns.c
 *		An index's columns as one key.
 */
#include "postgres.h"

#include "index/filter/columns.h"
#include "index/filter/advice.h"
#include "key/private.h"

#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

static Oid
column_type(Relation index, int column)
{
	return TupleDescAttr(RelationGetDescr(index), column)->atttypid;
}

/*
 * Dropping an attribute of a composite type and adding another changes stored
 * values without a rewrite, and may leave the key type as it was.
 */
static uint64
note_composites(uint64 fingerprint, Oid type)
{
	TupleDesc row_type;

	if (!type_is_rowtype(type))
		return fingerprint;
	row_type = lookup_rowtype_tupdesc(getBaseType(type), -1);
	for (int i = 0; i < row_type->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(row_type, i);

		if (!field->attisdropped)
			fingerprint =
				note_composites(bf_hash_next(fingerprint, i), field->atttypid);
	}
	ReleaseTupleDesc(row_type);
	return fingerprint;
}

void
bf_describe_index_key(BfIndexKey *key, Relation index)
{
	int columns = IndexRelationGetNumberOfKeyAttributes(index);

	memset(key, 0, sizeof(BfIndexKey));
	if (columns > 1)
		bf_describe_row(&key->type, columns);
	for (int i = 0; i < columns; i++)
	{
		int start = key->type.length;

		bf_require_indexable(column_type(index, i));
		bf_describe_key(&key->type, column_type(index, i), index->rd_indcollation[i],
						(NullableDatum){.isnull = true});
		if (key->type.codes[start] == BF_KEY_ROW)
			key->composites = note_composites(key->composites, column_type(index, i));
	}
}

/* Of a type's description, or more than any may have if it cannot be a key. */
static int
description_length(Oid type, Oid collation)
{
	int code = bf_key_code(getBaseType(type));
	TupleDesc row_type;
	int length = 2;

	if (code == 0 ||
		(OidIsValid(collation) && !get_collation_isdeterministic(collation)))
		return BF_MAX_KEY_TYPE + 1;
	if (code != BF_KEY_ROW)
		return code == BF_KEY_CITEXT ? 1 + BF_FOLDING_BYTES : 1;
	check_stack_depth();
	row_type = lookup_rowtype_tupdesc(getBaseType(type), -1);
	for (int i = 0; i < row_type->natts && length <= BF_MAX_KEY_TYPE; i++)
	{
		Form_pg_attribute field = TupleDescAttr(row_type, i);

		if (!field->attisdropped)
			length += description_length(field->atttypid, field->attcollation);
	}
	ReleaseTupleDesc(row_type);
	return length;
}

bool
bf_can_describe_index_key(Relation index)
{
	int columns = IndexRelationGetNumberOfKeyAttributes(index);
	int length = columns > 1 ? 2 : 0;

	for (int i = 0; i < columns; i++)
		length += description_length(column_type(index, i), index->rd_indcollation[i]);
	return length <= BF_MAX_KEY_TYPE;
}

const uint8 *
bf_column_codes(const BfKeyType *key_type, int columns, int column)
{
	const uint8 *codes = key_type->codes + (columns > 1 ? 2 : 0);

	for (int i = 0; i < column; i++)
		codes += bf_key_type_span(codes, BF_MAX_KEY_TYPE);
	return codes;
}

BfColumnHasher *
bf_column_hasher(Relation index, const Oid *types)
{
	BfColumnHasher *hasher = palloc(sizeof(BfColumnHasher));

	bf_describe_index_key(&hasher->key, index);
	hasher->columns = IndexRelationGetNumberOfKeyAttributes(index);
	for (int i = 0; i < hasher->columns; i++)
		hasher->readers[i] = bf_key_reader(
			bf_column_codes(&hasher->key.type, hasher->columns, i),
			types ? types[i] : column_type(index, i), InvalidOid, BF_TO_PROBE);
	return hasher;
}
