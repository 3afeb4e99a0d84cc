/*
 * value.c
 *		A key as values that SQL can compare with a table's columns.
 */
#include "postgres.h"

#include "key/private.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* Text is read as the column's type, as an untyped literal would be. */
static BfKeyValue
read_text_as(BfKeyValue value, Oid type, const uint8 *codes)
{
	/* SQL compares varchar with char(n) as char(n), which ignores trailing spaces. */
	if (type == VARCHAROID && value.type == BPCHAROID)
		return value;

	if (bf_is_cstring_type(value.type))
		value.datum = CStringGetTextDatum(DatumGetCString(value.datum));
	else if (value.type == BPCHAROID)
		value.datum = DirectFunctionCall1(rtrim1, value.datum);

	value.type = type;
	if (!bf_is_string_code(codes[0]))
		value.datum = bf_parse_key(codes, value.datum, &value.type);
	else if (type == NAMEOID)
		value.datum = DirectFunctionCall1(text_name, value.datum);
	return value;
}

/* Compared with a numeric, an integer column would be cast, and so lose its btree. */
static BfKeyValue
as_bigint_or_null(Datum value)
{
	int64 whole;
	bool fits = bf_numeric_as_bigint(value, &whole);

	return (BfKeyValue){
		.datum = Int64GetDatum(whole), .type = INT8OID, .isnull = !fits};
}

BfKeyValue
bf_read_as(BfKeyValue value, Oid type, const uint8 *codes)
{
	Assert(!value.isnull);
	if (value.type != type && bf_is_string_code(bf_key_code(value.type)))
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

	Assert(bf_count_fields(row_type) == fields);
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
