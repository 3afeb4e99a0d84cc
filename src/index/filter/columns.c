/*
 * columns.c
 *		An index's columns as one key.
 */
#include "postgres.h"

#include "index/filter/advice.h"
#include "index/filter/columns.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

static Oid
column_type(Relation index, int column)
{
	return TupleDescAttr(RelationGetDescr(index), column)->atttypid;
}

/*
 * Dropping an attribute of a composite type and adding another changes stored values
 * without a rewrite, and may leave the key type as it was.  The numbers of the
 * attributes that remain show such a change, so they go into a fingerprint.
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

/* If a column cannot be a key, raises an error or returns false. */
static bool
describe_columns(BfIndexKey *key, Relation index, bool raise)
{
	int columns = IndexRelationGetNumberOfKeyAttributes(index);

	/* The unused bytes too, since the metapage stores them. */
	memset(key, 0, sizeof(BfIndexKey));
	if (columns > 1)
		bf_describe_row(&key->type, columns);
	for (int i = 0; i < columns; i++)
	{
		int start = key->type.length;
		BfKeyPart culprit;
		BfKeyFault fault = bf_try_describe_key(
			&key->type, column_type(index, i), index->rd_indcollation[i],
			(NullableDatum){.isnull = true}, &culprit);

		if (fault != BF_NO_FAULT)
		{
			if (raise)
				bf_refuse_column(column_type(index, i), fault, &culprit);
			return false;
		}
		if (key->type.codes[start] == BF_KEY_ROW)
			key->composites = note_composites(key->composites, column_type(index, i));
	}
	return true;
}

void
bf_describe_index_key(BfIndexKey *key, Relation index)
{
	describe_columns(key, index, true);
}

bool
bf_can_describe_index_key(Relation index)
{
	BfIndexKey key;

	return describe_columns(&key, index, false);
}

const uint8 *
bf_column_codes(const BfKeyType *key_type, int columns, int column)
{
	Assert(column >= 0 && column < columns);
	return columns == 1 ? key_type->codes : bf_field_codes(key_type->codes, column);
}

BfKeyValue *
bf_split_key(const BfKeyType *key_type, int columns, Datum key, Oid type)
{
	BfKeyValue *whole = palloc(sizeof(BfKeyValue));

	*whole = (BfKeyValue){.datum = key, .type = getBaseType(type)};
	if (columns == 1)
		return whole;
	return bf_split_row(bf_read_as(*whole, RECORDOID, key_type->codes), columns);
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
