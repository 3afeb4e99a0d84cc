/*
 * calls.c
 *		The SQL functions that add keys to a filter table, and probe one.
 *
 * A NULL table is an unknown set, as a NULL filter is, so it may hold any key.  Adding
 * to it is an error, since the keys would be lost.
 */
#include "postgres.h"

#include "table/batch.h"

#include "miscadmin.h"
#include "utils/memutils.h"

/* Equal keys keep their order, so that the first is the one that is new. */
#define ST_SORT sort_keys
#define ST_ELEMENT_TYPE BfTableKey
#define ST_COMPARE(a, b)                                                               \
	((a)->point != (b)->point ? ((a)->point > (b)->point ? 1 : -1)                     \
							  : (int) (a)->position - (int) (b)->position)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static BfArrayArgument *
get_argument(FunctionCallInfo fcinfo, bool is_array, BfKeyUse use)
{
	BfArrayArgument *argument = fcinfo->flinfo->fn_extra;

	if (argument == NULL)
	{
		argument = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof(BfArrayArgument));
		bf_array_argument_init(argument, fcinfo, 1, is_array);
		argument->key.use = use;
		fcinfo->flinfo->fn_extra = argument;
	}
	return argument;
}

static void
require_table_to_add(FunctionCallInfo fcinfo, BfKeyUse use)
{
	if (PG_ARGISNULL(0) && use == BF_TO_CHANGE)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("filter table to add to must not be null"));
}

static void
answer(const BfTable *table, BfKeyUse use, const BfTableKey *keys, int count,
	   bool *answers)
{
	if (use == BF_TO_CHANGE)
		bf_add_to_table(table, keys, count, answers);
	else
		bf_probe_table(table, keys, count, answers);
}

static Datum
answer_key(FunctionCallInfo fcinfo, BfKeyUse use)
{
	BfKeyArgument *argument = &get_argument(fcinfo, false, use)->key;
	Datum datum = PG_GETARG_DATUM(1);
	BfTable table;
	BfKeyReader *reader;
	BfTableKey key = {0};
	bool result;

	require_table_to_add(fcinfo, use);
	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	if (PG_ARGISNULL(0))
		PG_RETURN_BOOL(true);

	bf_open_table(&table, PG_GETARG_OID(0), use);
	reader = bf_bind_key(argument, &table.settings.key_type, datum)->reader;
	key.point = bf_table_point(&table.settings, bf_hash_key(reader, datum));
	answer(&table, use, &key, 1, &result);
	bf_close_table(&table);
	PG_RETURN_BOOL(result);
}

/* All keys are sorted at once, so that a call locks its rows in one order. */
static BfTableKey *
sorted_keys(const BfTableSettings *settings, BfKeyArgument *argument, BfKeyArray *array)
{
	BfKeyReader *reader =
		bf_bind_key(argument, &settings->key_type, bf_key_array_peek(array))->reader;
	BfTableKey *keys =
		MemoryContextAllocHuge(CurrentMemoryContext, array->count * sizeof(BfTableKey));
	BfHashBuffer buffer;
	uint32 count = 0;

	while (array->left > 0)
	{
		BfHashes hashes = bf_key_array_next(array, reader, &buffer);

		for (size_t i = 0; i < hashes.count; i++, count++)
			keys[count] = (BfTableKey){
				bf_table_point(settings, bf_get_hash(hashes, i).first), count};
	}
	sort_keys(keys, count);
	return keys;
}

static Datum
answer_each(FunctionCallInfo fcinfo, BfKeyUse use)
{
	BfArrayArgument *argument = get_argument(fcinfo, true, use);
	BfKeyArray array;
	ArrayType *answers;
	BfTable table;

	require_table_to_add(fcinfo, use);
	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	bf_key_array_open(&array, argument, PG_GETARG_DATUM(1));
	answers = bf_answer_array(&array);
	if (PG_ARGISNULL(0))
	{
		memset(ARR_DATA_PTR(answers), true, array.count);
		PG_RETURN_ARRAYTYPE_P(answers);
	}

	bf_open_table(&table, PG_GETARG_OID(0), use);
	if (array.count > 0)
	{
		BfTableKey *keys = sorted_keys(&table.settings, &argument->key, &array);

		answer(&table, use, keys, array.count, (bool *) ARR_DATA_PTR(answers));
		pfree(keys);
	}
	bf_close_table(&table);
	PG_RETURN_ARRAYTYPE_P(answers);
}

BF_SQL_FUNCTION(bf_sql_table_add);
Datum
bf_sql_table_add(PG_FUNCTION_ARGS)
{
	return answer_key(fcinfo, BF_TO_CHANGE);
}

BF_SQL_FUNCTION(bf_sql_table_add_each);
Datum
bf_sql_table_add_each(PG_FUNCTION_ARGS)
{
	return answer_each(fcinfo, BF_TO_CHANGE);
}

BF_SQL_FUNCTION(bf_sql_table_might_contain);
Datum
bf_sql_table_might_contain(PG_FUNCTION_ARGS)
{
	return answer_key(fcinfo, BF_TO_PROBE);
}

BF_SQL_FUNCTION(bf_sql_table_might_contain_each);
Datum
bf_sql_table_might_contain_each(PG_FUNCTION_ARGS)
{
	return answer_each(fcinfo, BF_TO_PROBE);
}
