/*
 * exact.c
 *		Turning a key into the WHERE clause that a user would write for it.
 *
 * The key becomes parameters of types that a btree on the columns can serve.
 */
#include "postgres.h"

#include "index/exact.h"
#include "index/lookup.h"
#include "type/key_private.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

/* A key, or one of its fields. */
typedef struct Value
{
	Datum datum;
	Oid type; /* never a domain */
	bool isnull;
} Value;

/* What it is compared with. */
typedef struct Operand
{
	const char *sql;
	Oid type; /* never a domain */
	const uint8 *codes;
} Operand;

static Value
as_text(Value value)
{
	if (value.type == NAMEOID || value.type == UNKNOWNOID)
		value.datum = CStringGetTextDatum(DatumGetCString(value.datum));
	else if (value.type == BPCHAROID)
		value.datum = DirectFunctionCall1(rtrim1, value.datum);
	value.type = TEXTOID;
	return value;
}

/* Compared with a numeric, an integer column would be cast, and so lose its btree. */
static Value
as_bigint_or_null(Value value)
{
	Numeric number = DatumGetNumeric(value.datum);
	Datum lowest = NumericGetDatum(int64_to_numeric(PG_INT64_MIN));
	Datum highest = NumericGetDatum(int64_to_numeric(PG_INT64_MAX));
	Value whole = {.type = INT8OID, .isnull = true};

	value.datum = NumericGetDatum(number);
	if (DatumGetBool(DirectFunctionCall2(numeric_ge, value.datum, lowest)) &&
		DatumGetBool(DirectFunctionCall2(numeric_le, value.datum, highest)))
	{
		whole.datum = DirectFunctionCall1(numeric_int8, value.datum);
		whole.isnull = DatumGetBool(DirectFunctionCall2(
			numeric_ne, value.datum, DirectFunctionCall1(int8_numeric, whole.datum)));
	}
	return whole;
}

/* Text is read as the column's type, as an untyped literal would be. */
static Value
read_as(Value value, const Operand *operand)
{
	if (bf_key_code(value.type) != BF_KEY_TEXT || value.type == operand->type)
		return value;
	if (operand->type == VARCHAROID && value.type == BPCHAROID)
		return value;
	value = as_text(value);
	if (operand->type == BPCHAROID || operand->codes[0] == BF_KEY_CITEXT)
		value.type = operand->type;
	else if (operand->codes[0] != BF_KEY_TEXT)
		value.datum = bf_parse_key(operand->codes, value.datum, &value.type);
	return value;
}

static Value *
split_row(Value row, int fields)
{
	HeapTupleData tuple = bf_row_tuple(DatumGetHeapTupleHeader(row.datum));
	TupleDesc row_type = lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(tuple.t_data),
												HeapTupleHeaderGetTypMod(tuple.t_data));
	Value *values = palloc0(fields * sizeof(Value));

	for (int i = 0, count = 0; i < row_type->natts && count < fields; i++)
		if (!TupleDescAttr(row_type, i)->attisdropped)
		{
			Value *value = &values[count++];

			value->type = getBaseType(TupleDescAttr(row_type, i)->atttypid);
			value->datum = heap_getattr(&tuple, i + 1, row_type, &value->isnull);
		}
	ReleaseTupleDesc(row_type);
	return values;
}

/* citext's operator is in its own schema, which need not be on the search path. */
static const char *
equality_schema(const Operand *operand)
{
	if (operand->codes[0] != BF_KEY_CITEXT)
		return "pg_catalog";
	return quote_identifier(get_namespace_name(get_func_namespace(
		get_opcode(lookup_type_cache(operand->type, TYPECACHE_EQ_OPR)->eq_opr))));
}

static void compare(BfLookup *lookup, const Operand *operand, Value value);

static void
compare_fields(BfLookup *lookup, const Operand *operand, Value row)
{
	TupleDesc row_type = lookup_rowtype_tupdesc(operand->type, -1);
	const Value *value = split_row(row, operand->codes[1]);
	Operand field = {.codes = operand->codes + 2};

	appendStringInfo(&lookup->sql, " AND %s IS DISTINCT FROM NULL", operand->sql);
	for (int i = 0; i < row_type->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(row_type, i);

		if (attribute->attisdropped)
			continue;
		field.sql = psprintf("(%s).%s", operand->sql,
							 quote_identifier(NameStr(attribute->attname)));
		field.type = getBaseType(attribute->atttypid);
		compare(lookup, &field, *value++);
		field.codes += bf_key_type_span(field.codes, BF_MAX_KEY_TYPE);
	}
	ReleaseTupleDesc(row_type);
}

static void
compare(BfLookup *lookup, const Operand *operand, Value value)
{
	/* Unlike IS NULL, this does not take a row of NULLs for a NULL. */
	if (value.isnull)
	{
		appendStringInfo(&lookup->sql, " AND %s IS NOT DISTINCT FROM NULL",
						 operand->sql);
		return;
	}
	value = read_as(value, operand);
	if (operand->codes[0] == BF_KEY_ROW && value.type != operand->type)
	{
		compare_fields(lookup, operand, value);
		return;
	}
	if (value.type == NUMERICOID && operand->type != NUMERICOID &&
		operand->codes[0] == BF_KEY_NUMBER)
		value = as_bigint_or_null(value);
	appendStringInfo(&lookup->sql, " AND %s OPERATOR(%s.=) $%d", operand->sql,
					 equality_schema(operand),
					 bf_add_parameter(lookup, value.type, value.datum, value.isnull));
}

bool
bf_table_contains(const BfTarget *target, Datum key, Oid type)
{
	Value whole = {.datum = key, .type = getBaseType(type)};
	const Value *values = &whole;
	BfLookup lookup;

	if (target->columns > 1)
	{
		Operand row = {.type = RECORDOID, .codes = target->key.type.codes};

		values = split_row(read_as(whole, &row), target->columns);
	}
	bf_begin_lookup(&lookup, target);
	for (int i = 0; i < target->columns; i++)
	{
		Operand column = {.sql = psprintf(BF_COLUMN_PREFIX "%d", i),
						  .type = target->column_types[i],
						  .codes =
							  bf_column_codes(&target->key.type, target->columns, i)};

		compare(&lookup, &column, values[i]);
	}
	return bf_run_lookup(&lookup);
}
