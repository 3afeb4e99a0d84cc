/*
 * describe.c
 *		From a SQL type to the description that a filter stores, and on to its name.
 */
#include "postgres.h"

#include "key/private.h"

#include "lib/stringinfo.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

static BfKeyFault
append_number(BfKeyType *key_type, uint64 number, size_t width)
{
	if (key_type->length + width > BF_MAX_KEY_TYPE ||
		(width == 1 && number > PG_UINT8_MAX))
		return BF_FAULT_TOO_WIDE;
	bf_store(key_type->codes + key_type->length, width, number);
	key_type->length += width;
	return BF_NO_FAULT;
}

static BfKeyFault
append_row_start(BfKeyType *key_type, int fields)
{
	BfKeyFault fault = append_number(key_type, BF_KEY_ROW, 1);

	return fault != BF_NO_FAULT ? fault : append_number(key_type, fields, 1);
}

void
bf_describe_row(BfKeyType *key_type, int fields)
{
	Assert(key_type->length == 0 && fields <= PG_UINT8_MAX);
	append_row_start(key_type, fields);
}

/* Each level of rows lengthens the description, whose limit bounds the recursion. */
static BfKeyFault
describe_fields(BfKeyType *key_type, Oid type, NullableDatum value, BfKeyPart *culprit)
{
	HeapTupleData tuple = {0};
	int32 typmod = -1;
	TupleDesc row_type;
	BfKeyFault fault;

	if (!value.isnull)
	{
		tuple = bf_row_tuple(DatumGetHeapTupleHeader(value.value));
		type = HeapTupleHeaderGetTypeId(tuple.t_data);
		typmod = HeapTupleHeaderGetTypMod(tuple.t_data);
	}
	else if (type == RECORDOID)
		return BF_FAULT_ANONYMOUS_ROW;

	row_type = lookup_rowtype_tupdesc(type, typmod);
	fault = append_row_start(key_type, bf_count_fields(row_type));
	for (int i = 0; i < row_type->natts && fault == BF_NO_FAULT; i++)
	{
		Form_pg_attribute field = TupleDescAttr(row_type, i);
		NullableDatum field_value = {.isnull = true};

		if (field->attisdropped)
			continue;
		if (!value.isnull)
			field_value.value =
				heap_getattr(&tuple, i + 1, row_type, &field_value.isnull);
		fault = bf_try_describe_key(key_type, field->atttypid, field->attcollation,
									field_value, culprit);
		if (fault != BF_NO_FAULT && culprit->field == NULL)
			culprit->field = pstrdup(NameStr(field->attname));
	}
	ReleaseTupleDesc(row_type);
	return fault;
}

BfKeyFault
bf_try_describe_key(BfKeyType *key_type, Oid type, Oid collation, NullableDatum value,
					BfKeyPart *culprit)
{
	Oid base_type = getBaseType(type);
	int code = bf_key_code(base_type);
	BfKeyFault fault;

	*culprit = (BfKeyPart){.type = base_type, .collation = collation};
	if (code == 0)
		return BF_FAULT_TYPE;
	if (code == BF_KEY_ROW)
		return describe_fields(key_type, base_type, value, culprit);
	if (bf_is_string_code(code) && !bf_is_deterministic(collation))
		return BF_FAULT_COLLATION;
	fault = append_number(key_type, base_type == NAMEOID ? bf_name_code() : code, 1);
	if (code == BF_KEY_CITEXT && fault == BF_NO_FAULT)
		fault = append_number(key_type, bf_case_folding(), BF_FOLDING_BYTES);
	return fault;
}

bool
bf_describe_key(BfKeyType *key_type, Oid type, Oid collation, NullableDatum value)
{
	BfKeyPart culprit;
	BfKeyFault fault = bf_try_describe_key(key_type, type, collation, value, &culprit);

	if (fault != BF_NO_FAULT && fault != BF_FAULT_ANONYMOUS_ROW)
		bf_report_key_fault(fault, &culprit);
	return fault == BF_NO_FAULT;
}

const uint8 *
bf_field_codes(const uint8 *codes, int field)
{
	const uint8 *found = codes + 2; /* past the code and the number of fields */

	Assert(field >= 0 && field < bf_described_fields(codes));
	for (int i = 0; i < field; i++)
		found += bf_key_type_span(found, BF_MAX_KEY_TYPE);
	return found;
}

char *
bf_key_type_name(const uint8 *codes)
{
	StringInfoData name;

	if (codes[0] == BF_KEY_ENCODED)
		return bf_encoded_type_name(codes);
	if (codes[0] != BF_KEY_ROW)
		return pstrdup(bf_key_family(codes[0])->name);
	initStringInfo(&name);
	appendStringInfoChar(&name, '(');
	for (int i = 0; i < bf_described_fields(codes); i++)
		appendStringInfo(&name, "%s%s", i > 0 ? ", " : "",
						 bf_key_type_name(bf_field_codes(codes, i)));
	appendStringInfoChar(&name, ')');
	return name.data;
}
