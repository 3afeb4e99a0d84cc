/*
 * add.c
 *		bloom_add, bloom_add_all and bloom_check_and_add.  Each returns a new value.
 */
#include "postgres.h"

#include "core/budget.h"
#include "core/builder.h"
#include "type/key_array.h"
#include "type/memory.h"
#include "type/report.h"
#include "type/value.h"

/* A copy of the filter argument, while keys are added to it. */
typedef struct Addition
{
	struct varlena *copy;
	BfKeyReader *reader;
	BfHost host;
	BfBuilder builder;
	BfFilter filter;
} Addition;

static BfArrayArgument *
get_argument(FunctionCallInfo fcinfo, bool is_array)
{
	BfArrayArgument *argument = fcinfo->flinfo->fn_extra;

	if (argument == NULL)
	{
		argument = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof(BfArrayArgument));
		if (is_array)
			bf_array_argument_init(argument, fcinfo, 1);
		else
			bf_key_argument_init(&argument->key, fcinfo, 1, false);
		fcinfo->flinfo->fn_extra = argument;
	}
	return argument;
}

static void
begin_addition(Addition *addition, Datum filter, BfKeyArgument *argument,
			   Datum first_key)
{
	const BfBoundKey *bound;

	addition->copy = bf_value_open_copy(&addition->filter, filter);
	bound = bf_bind_key(argument, &addition->filter.key_type, first_key);
	addition->filter.key_type = bound->key_type;
	addition->reader = bound->reader;
	addition->host = bf_host(CurrentMemoryContext);
	bf_builder_init(&addition->builder, &addition->filter, &addition->host);
}

static Datum
end_addition(Addition *addition)
{
	const BfBuilder *builder = &addition->builder;
	Datum result;

	/* Growth keeps the target, but cannot win back what a union has lost. */
	if (bf_misses_target(builder->spent + builder->newest.error_rate,
						 addition->filter.target))
		bf_warn_if_over_target(&addition->filter,
							   bf_measure(&addition->filter).error_rate);
	result = bf_value_finish(&addition->filter, addition->copy);
	bf_release(&addition->filter, &addition->host);
	return result;
}

static Datum
unchanged(FunctionCallInfo fcinfo)
{
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_GETARG_DATUM(0);
}

BF_SQL_FUNCTION(bf_sql_add);
Datum
bf_sql_add(PG_FUNCTION_ARGS)
{
	Addition addition;
	uint64_t hash;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return unchanged(fcinfo);
	begin_addition(&addition, PG_GETARG_DATUM(0), &get_argument(fcinfo, false)->key,
				   PG_GETARG_DATUM(1));
	hash = bf_hash_key(addition.reader, PG_GETARG_DATUM(1));
	bf_check(bf_add(&addition.builder, &hash, 1));
	return end_addition(&addition);
}

/* One at a time, so that a repeat within the batch is no longer new. */
static void
add_new(BfBuilder *builder, const uint64_t *hashes, size_t count, bool *added)
{
	uint8_t found[BF_BATCH];

	bf_probe(builder->filter, hashes, count, found);
	for (size_t i = 0; i < count; i++)
		if (!found[i])
			bf_check(bf_add_if_absent(builder, hashes[i], &added[i]));
}

/* Also reports which keys were new, unless `added` is NULL. */
static Datum
add_keys(Datum filter, BfArrayArgument *argument, BfKeyArray *keys, bool *added)
{
	uint64_t hashes[BF_BATCH];
	Addition addition;

	if (keys->count == 0)
		return filter;
	begin_addition(&addition, filter, &argument->key, bf_key_array_peek(keys));
	while (keys->left > 0)
	{
		size_t done = keys->count - keys->left;
		size_t count = bf_key_array_next(keys, addition.reader, hashes);

		if (added != NULL)
			add_new(&addition.builder, hashes, count, added + done);
		else
			bf_check(bf_add(&addition.builder, hashes, count));
	}
	return end_addition(&addition);
}

BF_SQL_FUNCTION(bf_sql_add_all);
Datum
bf_sql_add_all(PG_FUNCTION_ARGS)
{
	BfArrayArgument *argument = get_argument(fcinfo, true);
	BfKeyArray keys;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return unchanged(fcinfo);
	bf_key_array_open(&keys, argument, PG_GETARG_DATUM(1));
	return add_keys(PG_GETARG_DATUM(0), argument, &keys, NULL);
}

/* To a NULL filter, which is an unknown set, no key is certainly new. */
BF_SQL_FUNCTION(bf_sql_check_and_add);
Datum
bf_sql_check_and_add(PG_FUNCTION_ARGS)
{
	BfArrayArgument *argument = get_argument(fcinfo, true);
	Datum values[2] = {PG_GETARG_DATUM(0)};
	bool nulls[2] = {PG_ARGISNULL(0), PG_ARGISNULL(1)};

	if (!PG_ARGISNULL(1))
	{
		BfKeyArray keys;
		ArrayType *added;

		bf_key_array_open(&keys, argument, PG_GETARG_DATUM(1));
		added = bf_answer_array(&keys);
		if (!PG_ARGISNULL(0))
			values[0] =
				add_keys(values[0], argument, &keys, (bool *) ARR_DATA_PTR(added));
		values[1] = PointerGetDatum(added);
	}
	return bf_result_row(fcinfo, values, nulls);
}
