/*
 * key_value.c
 *		A probe's key as values that SQL can compare with the index's columns.
 */
#include "postgres.h"

#include "index/filter/key_value.h"
#include "key/private.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/typcache.h"

/* Text is read as the column's type, as an untyped literal would be. */
static BfKeyValue
read_text_as(BfKeyValue value, Oid type, const uint8 *codes)
{
	/* These two compare as char(n). */
	if (type == VARCHAROID && value.type == BPCHAROID)
		return value;

	if (value.type == NAMEOID || value.type == UNKNOWNOID)
		value.datum = CStringGetTextDatum(DatumGetCString(value.datum));
	else if (value.type == BPCHAROID)
		value.datum = DirectFunctionCall1(rtrim1, value.datum);

	value.type = type;
	if (!bf_is_text_code(codes[0]) && codes[0] != BF_KEY_CITEXT)
		value.datum = bf_parse_key(codes, value.datum, &value.type);
	else if (type == NAMEOID)
		value.datum = DirectFunctionCall1(text_name, value.datum);
	return value;
}

/* Compared with a numeric, an integer column would be cast, and so lose its btree. */
static BfKeyValue
as_bigint_or_null(Datum value)
{
	Datum number = NumericGetDatum(DatumGetNumeric(value));
	Datum lowest = NumericGetDatum(int64_to_numeric(PG_INT64_MIN));
	Datum highest = NumericGetDatum(int64_to_numeric(PG_INT64_MAX));
	BfKeyValue whole = {.type = INT8OID, .isnull = true};

	if (DatumGetBool(DirectFunctionCall2(numeric_ge, number, lowest)) &&
		DatumGetBool(DirectFunctionCall2(numeric_le, number, highest)))
	{
		whole.datum = DirectFunctionCall1(numeric_int8, number);
		whole.isnull = DatumGetBool(DirectFunctionCall2(
			numeric_ne, number, DirectFunctionCall1(int8_numeric, whole.datum)));
	}
	return whole;
}

BfKeyValue
bf_read_as(BfKeyValue value, Oid type, const uint8 *codes)
{
	if (value.type != type && (bf_key_code(value.type) == BF_KEY_TEXT ||
							   bf_key_code(value.type) == BF_KEY_CITEXT))
		value = read_text_as(value, type, codes);
	if (value.type == NUMERICOID && type != NUMERICOID && codes[0] == BF_KEY_NUMBER)
		return as_bigint_or_null(value.datum);
	return value;
}

BfKeyValue *
bf_split_row(BfKeyValue row, int fields)
{
	HeapTupleData tuple = bf_row_tuple(DatumGetHeapTupleHeader(row.datum));
	TupleDesc row_type = lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(tuple.t_data),
												HeapTupleHeaderGetTypMod(tuple.t_data));
	BfKeyValue *values = palloc0(fields * sizeof(BfKeyValue));

	for (int i = 0, count = 0; i < row_type->natts && count < fields; i++)
		if (!TupleDescAttr(row_type, i)->attisdropped)
		{
			BfKeyValue *value = &values[count++];

			value->type = getBaseType(TupleDescAttr(row_type, i)->atttypid);
			value->datum = heap_getattr(&tuple, i + 1, row_type, &value->isnull);
		}
	ReleaseTupleDesc(row_type);
	return values;
}

BfKeyValue *
bf_split_key(const BfResolvedIndex *resolved, Datum key, Oid type)
{
	BfKeyValue *whole = palloc(sizeof(BfKeyValue));

	*whole = (BfKeyValue){.datum = key, .type = getBaseType(type)};
	if (resolved->columns == 1)
		return whole;
	return bf_split_row(bf_read_as(*whole, RECORDOID, resolved->key.type.codes),
						resolved->columns);
}
