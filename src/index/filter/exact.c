/*
 * exact.c
 *		Turning a key into the WHERE clause that a user would write for it.
 *
 * The key becomes parameters of types that a btree on the columns can serve.
 */
#include "postgres.h"

#include "index/filter/exact.h"
#include "index/filter/lookup.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* What a key, or one of its fields, is compared with. */
typedef struct Operand
{
	const char *sql;
	Oid type; /* never a domain */
	const uint8 *codes;
} Operand;

/* citext's operator is in its own schema, which need not be on the search path. */
static const char *
equality_schema(const Operand *operand)
{
	if (operand->codes[0] != BF_KEY_CITEXT)
		return "pg_catalog";
	return quote_identifier(get_namespace_name(get_func_namespace(
		get_opcode(lookup_type_cache(operand->type, TYPECACHE_EQ_OPR)->eq_opr))));
}

static void compare(BfLookup *lookup, const Operand *operand, BfKeyValue value);

static void
compare_fields(BfLookup *lookup, const Operand *operand, BfKeyValue row)
{
	TupleDesc row_type = lookup_rowtype_tupdesc(operand->type, -1);
	const BfKeyValue *values = bf_split_row(row, bf_described_fields(operand->codes));
	int described = 0;

	appendStringInfo(&lookup->sql, " AND %s IS DISTINCT FROM NULL", operand->sql);
	for (int i = 0; i < row_type->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(row_type, i);
		Operand field;

		if (attribute->attisdropped)
			continue;
		field.sql = psprintf("(%s).%s", operand->sql,
							 quote_identifier(NameStr(attribute->attname)));
		field.type = getBaseType(attribute->atttypid);
		field.codes = bf_field_codes(operand->codes, described);
		compare(lookup, &field, values[described++]);
	}
	ReleaseTupleDesc(row_type);
}

static void
compare(BfLookup *lookup, const Operand *operand, BfKeyValue value)
{
	/* Unlike IS NULL, this does not take a row of NULLs for a NULL. */
	if (value.isnull)
	{
		appendStringInfo(&lookup->sql, " AND %s IS NOT DISTINCT FROM NULL",
						 operand->sql);
		return;
	}
	value = bf_read_as(value, operand->type, operand->codes);
	if (operand->codes[0] == BF_KEY_ROW && value.type != operand->type)
	{
		compare_fields(lookup, operand, value);
		return;
	}
	appendStringInfo(&lookup->sql, " AND %s OPERATOR(%s.=) $%d", operand->sql,
					 equality_schema(operand),
					 bf_add_parameter(lookup, value.type, value.datum, value.isnull));
}

bool
bf_table_contains(const BfResolvedIndex *resolved, Datum key, Oid type)
{
	const BfKeyValue *values =
		bf_split_key(&resolved->key.type, resolved->columns, key, type);
	BfLookup lookup;

	bf_begin_lookup(&lookup, resolved);
	for (int i = 0; i < resolved->columns; i++)
	{
		Operand column = {
			.sql = psprintf(BF_COLUMN_PREFIX "%d", i),
			.type = resolved->column_types[i],
			.codes = bf_column_codes(&resolved->key.type, resolved->columns, i)};

		compare(&lookup, &column, values[i]);
	}
	return bf_run_lookup(&lookup);
}
