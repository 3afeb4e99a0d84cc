/*
 * describe.c
 *		Which SQL types can be keys, and their descriptions and names.
 */
#include "postgres.h"

#include "core/exchange/exchange.h"
#include "key/exchange_hint.h"
#include "key/private.h"

#include "catalog/dependency.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

static const char *const code_names[BF_KEY_CODES] = {
	[BF_KEY_NUMBER] = "numeric",
	[BF_KEY_REAL] = "real",
	[BF_KEY_DOUBLE] = "double precision",
	[BF_KEY_TEXT] = "text",
	[BF_KEY_NAME] = "name",
	[BF_KEY_TEXT_OR_NAME] = "text or name",
	[BF_KEY_CITEXT] = "citext",
	[BF_KEY_BYTEA] = "bytea",
	[BF_KEY_UUID] = "uuid",
	[BF_KEY_BOOLEAN] = "boolean",
	[BF_KEY_DATE] = "date",
	[BF_KEY_TIME] = "time without time zone",
	[BF_KEY_TIMESTAMP] = "timestamp without time zone",
	[BF_KEY_TIMESTAMPTZ] = "timestamp with time zone",
	[BF_KEY_INTERVAL] = "interval",
	[BF_KEY_INET] = "inet",
	[BF_KEY_MACADDR] = "macaddr",
};

/* An extension's type has no fixed OID, and can be in any schema. */
static bool
is_extension_type(Oid type, const char *extension, const char *name)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	bool named;
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);
	named = namestrcmp(&((Form_pg_type) GETSTRUCT(tuple))->typname, name) == 0;
	ReleaseSysCache(tuple);
	if (!named)
		return false;
	owner = getExtensionOfObject(TypeRelationId, type);
	return OidIsValid(owner) && owner == get_extension_oid(extension, true);
}

static void
forget_type(Datum remembered, int cache, uint32 hash)
{
	*(Oid *) DatumGetPointer(remembered) = InvalidOid;
}

/* Finding a type's extension scans two catalogs, too slow for every statement. */
static bool
is_citext(Oid type)
{
	static Oid citext;
	static bool watching;

	if (!watching)
		CacheRegisterSyscacheCallback(TYPEOID, forget_type, PointerGetDatum(&citext));
	watching = true;
	if (type != citext && !is_extension_type(type, "citext", "citext"))
		return false;
	citext = type;
	return OidIsValid(type);
}

int
bf_key_code(Oid type)
{
	switch (type)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case NUMERICOID:
			return BF_KEY_NUMBER;
		case FLOAT4OID:
			return BF_KEY_REAL;
		case FLOAT8OID:
			return BF_KEY_DOUBLE;
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
		case NAMEOID:
		case UNKNOWNOID: /* a literal in ROW() */
			return BF_KEY_TEXT;
		case BYTEAOID:
			return BF_KEY_BYTEA;
		case UUIDOID:
			return BF_KEY_UUID;
		case BOOLOID:
			return BF_KEY_BOOLEAN;
		case DATEOID:
			return BF_KEY_DATE;
		case TIMEOID:
			return BF_KEY_TIME;
		case TIMESTAMPOID:
			return BF_KEY_TIMESTAMP;
		case TIMESTAMPTZOID:
			return BF_KEY_TIMESTAMPTZ;
		case INTERVALOID:
			return BF_KEY_INTERVAL;
		case INETOID:
		case CIDROID:
			return BF_KEY_INET;
		case MACADDROID:
			return BF_KEY_MACADDR;
		default:
			if (type_is_rowtype(type))
				return BF_KEY_ROW;
			return is_citext(type) ? BF_KEY_CITEXT : 0;
	}
}

void
bf_require_deterministic(Oid collation)
{
	if (OidIsValid(collation) && collation != DEFAULT_COLLATION_OID &&
		!get_collation_isdeterministic(collation))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"nondeterministic collation \"%s\" is not supported for keys of a bloom filter",
				get_collation_name(collation)),
			errdetail(
				"Keys that it calls equal can have different bytes, so the filter would miss them."),
			errhint(
				"Use a normalized key with a deterministic collation, such as lower(key COLLATE \"default\")."));
}

static int
key_hint(const uint8 *codes, Oid type)
{
	if (type_is_array(type))
		return errhint(
			"For an array of keys, use bloom_might_contain_each, bloom_might_contain_any, bloom_might_contain_all, bloom_add_all or unnest. An index has bloom_index_might_contain_each.");
	if (is_extension_type(type, "bloomfilter", "bloom"))
		return errhint("To combine filters, use bloom_union or bloom_union_agg.");
	if (codes == NULL)
		return errhint(
			"Cast the key to a supported type, such as text, both when building and when probing.");
	if (codes[0] == BF_KEY_ENCODED)
		return bf_exchange_key_hint(bf_kind_by_code(codes[BF_ENCODED_KIND]), type);
	if (codes[0] == BF_KEY_ROW)
		return errhint("Write the key as a row: ROW(first, second).");
	return errhint("Cast the key to %s.",
				   code_names[bf_is_text_code(codes[0]) ? BF_KEY_TEXT : codes[0]]);
}

/* For a key that does not match codes or, if that is NULL, can match no filter. */
void
bf_key_error(const uint8 *codes, Oid type)
{
	ereport(
		ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		codes == NULL
			? errmsg("type %s cannot be a key of a bloom filter", format_type_be(type))
			: errmsg("cannot use a key of type %s with a bloom filter of %s keys",
					 format_type_be(type), bf_key_type_name(codes)),
		key_hint(codes, type));
}

static void
append_code(BfKeyType *key_type, uint64 code, size_t width)
{
	if (key_type->length + width > BF_MAX_KEY_TYPE ||
		(width == 1 && code > PG_UINT8_MAX))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("row has too many fields to be a key of a bloom filter"),
				errdetail("The most is %d, and fewer if some are citext or rows.",
						  BF_MAX_KEY_TYPE - 2));
	bf_store(key_type->codes + key_type->length, width, code);
	key_type->length += width;
}

void
bf_describe_row(BfKeyType *key_type, int fields)
{
	append_code(key_type, BF_KEY_ROW, 1);
	append_code(key_type, fields, 1);
}

static bool
describe_fields(BfKeyType *key_type, Oid type, NullableDatum value)
{
	HeapTupleData tuple = {0};
	int32 typmod = -1;
	TupleDesc row_type;
	bool known = true;

	if (!value.isnull)
	{
		tuple = bf_row_tuple(DatumGetHeapTupleHeader(value.value));
		type = HeapTupleHeaderGetTypeId(tuple.t_data);
		typmod = HeapTupleHeaderGetTypMod(tuple.t_data);
	}
	else if (type == RECORDOID)
		return false;

	row_type = lookup_rowtype_tupdesc(type, typmod);
	bf_describe_row(key_type, bf_live_fields(row_type));
	for (int i = 0; i < row_type->natts && known; i++)
	{
		Form_pg_attribute field = TupleDescAttr(row_type, i);
		NullableDatum field_value = {.isnull = true};

		if (field->attisdropped)
			continue;
		if (!value.isnull)
			field_value.value =
				heap_getattr(&tuple, i + 1, row_type, &field_value.isnull);
		known = bf_describe_key(key_type, field->atttypid, field->attcollation,
								field_value);
	}
	ReleaseTupleDesc(row_type);
	return known;
}

bool
bf_describe_key(BfKeyType *key_type, Oid type, Oid collation, NullableDatum value)
{
	Oid base_type = getBaseType(type);
	int code = bf_key_code(base_type);

	if (code == 0)
		bf_key_error(NULL, base_type);
	if (code == BF_KEY_ROW)
		return describe_fields(key_type, base_type, value);
	if (code == BF_KEY_TEXT || code == BF_KEY_CITEXT)
		bf_require_deterministic(collation);
	append_code(key_type, base_type == NAMEOID ? BF_KEY_NAME : code, 1);
	if (code == BF_KEY_CITEXT)
		append_code(key_type, bf_case_folding(), BF_FOLDING_BYTES);
	return true;
}

char *
bf_key_type_name(const uint8 *codes)
{
	const uint8 *field = codes + 2;
	StringInfoData name;

	if (codes[0] == BF_KEY_ENCODED)
		return bf_encoded_type_name(codes);
	if (codes[0] != BF_KEY_ROW)
		return pstrdup(code_names[codes[0]]);
	initStringInfo(&name);
	appendStringInfoChar(&name, '(');
	for (int i = 0; i < codes[1];
		 i++, field += bf_key_type_span(field, BF_MAX_KEY_TYPE))
		appendStringInfo(&name, "%s%s", i > 0 ? ", " : "", bf_key_type_name(field));
	appendStringInfoChar(&name, ')');
	return name.data;
}
