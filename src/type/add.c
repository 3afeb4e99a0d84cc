/*
 * add.c
 *		Adding and removing keys.  Each function returns a new value.
 */
#include "postgres.h"

#include "core/budget.h"
#include "core/builder.h"
#include "core/remove.h"
#include "key/key.h"
#include "pg/memory.h"
#include "pg/report.h"
#include "type/value.h"

/* A copy of the filter argument, while keys are added or removed. */
typedef struct Change
{
	struct varlena *copy;
	BfKeyReader *reader;
	BfHost host;
	BfBuilder builder;
	BfFilter filter;
} Change;

static BfArrayArgument *
get_argument(FunctionCallInfo fcinfo, bool is_array)
{
	BfArrayArgument *argument = fcinfo->flinfo->fn_extra;

	if (argument == NULL)
	{
		argument = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof(BfArrayArgument));
		bf_array_argument_init(argument, fcinfo, 1, is_array);
		argument->key.use = BF_TO_CHANGE;
		fcinfo->flinfo->fn_extra = argument;
	}
	return argument;
}

static void
begin_change(Change *change, Datum filter, BfKeyArgument *argument, Datum first_key,
			 bool removes)
{
	const BfBoundKey *bound;

	change->copy = bf_value_open_copy(&change->filter, filter);
	if (removes)
		bf_require_multiset(change->filter.kind, true);
	else
		bf_require_adding(change->filter.kind);
	bound = bf_bind_key(argument, &change->filter.key_type, first_key);
	change->filter.key_type = bound->key_type;
	change->reader = bound->reader;
	change->host = bf_host(CurrentMemoryContext);
	bf_builder_init(&change->builder, &change->filter, &change->host);
}

static Datum
end_addition(Change *change)
{
	const BfBuilder *builder = &change->builder;
	Datum result;

	/* Growth keeps the target, but cannot win back what a union has lost. */
	if ((!bf_keeps_target(change->filter.kind) && change->filter.target > 0) ||
		bf_misses_target(builder->spent + builder->newest.error_rate,
						 change->filter.target))
		bf_warn_if_over_target(&change->filter, bf_measure(&change->filter).error_rate);
	result = bf_value_finish(&change->filter, change->copy);
	bf_release(&change->filter, &change->host);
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
	Change change;
	BfHash hash;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return unchanged(fcinfo);
	begin_change(&change, PG_GETARG_DATUM(0), &get_argument(fcinfo, false)->key,
				 PG_GETARG_DATUM(1), false);
	hash = bf_read_hash(change.reader, PG_GETARG_DATUM(1));
	bf_check(bf_add_one(&change.builder, hash));
	return end_addition(&change);
}

/*
 * Adds keys one at a time, so that a repeat within the batch does not count as new.
 * For some kinds, keys that already match must be added too: see bf_adds_matches().
 */
static void
add_new(BfBuilder *builder, BfHashes hashes, bool *added)
{
	uint8_t found[BF_BATCH];

	bf_probe(builder->filter, hashes, found);
	for (size_t i = 0; i < hashes.count; i++)
		if (!found[i] || bf_adds_matches(builder->filter->kind))
			bf_check(bf_check_and_add(builder, bf_get_hash(hashes, i), &added[i]));
}

/* Also reports which keys were new, unless `added` is NULL. */
static Datum
add_keys(Datum filter, BfArrayArgument *argument, BfKeyArray *keys, bool *added)
{
	BfHashBuffer buffer;
	Change change;

	if (keys->count == 0)
		return filter;
	begin_change(&change, filter, &argument->key, bf_key_array_peek(keys), false);
	while (keys->left > 0)
	{
		size_t done = keys->count - keys->left;
		BfHashes hashes = bf_key_array_next(keys, change.reader, &buffer);

		if (added != NULL)
			add_new(&change.builder, hashes, added + done);
		else
			bf_check(bf_add(&change.builder, hashes));
	}
	return end_addition(&change);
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

static void
remove_hash(const BfFilter *filter, BfHash hash)
{
	if (!bf_remove(filter, hash))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot remove a key that is not in the bloom filter"),
			errdetail(
				"The key was never added, or has been removed as often as it was added."),
			errhint(
				"Remove only keys that are known to have been added. Removing any other can make the filter miss a key that it holds."));
}

static void
remove_hashes(const BfFilter *filter, BfHashes hashes)
{
	uint8_t found[BF_BATCH];

	/* This brings the keys' places into the cache together. */
	bf_probe(filter, hashes, found);
	for (size_t i = 0; i < hashes.count; i++)
		remove_hash(filter, bf_get_hash(hashes, i));
}

static Datum
end_removal(Change *change)
{
	bf_drop_empty_layers(&change->filter, &change->host);
	return bf_value_finish(&change->filter, change->copy);
}

BF_SQL_FUNCTION(bf_sql_remove);
Datum
bf_sql_remove(PG_FUNCTION_ARGS)
{
	Change change;
	BfHash hash;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return unchanged(fcinfo);
	begin_change(&change, PG_GETARG_DATUM(0), &get_argument(fcinfo, false)->key,
				 PG_GETARG_DATUM(1), true);
	hash = bf_read_hash(change.reader, PG_GETARG_DATUM(1));
	remove_hash(&change.filter, hash);
	return end_removal(&change);
}

BF_SQL_FUNCTION(bf_sql_remove_all);
Datum
bf_sql_remove_all(PG_FUNCTION_ARGS)
{
	BfArrayArgument *argument = get_argument(fcinfo, true);
	BfHashBuffer buffer;
	Change change;
	BfKeyArray keys;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return unchanged(fcinfo);
	bf_key_array_open(&keys, argument, PG_GETARG_DATUM(1));
	if (keys.count == 0)
		return unchanged(fcinfo);
	begin_change(&change, PG_GETARG_DATUM(0), &argument->key, bf_key_array_peek(&keys),
				 true);
	while (keys.left > 0)
		remove_hashes(&change.filter, bf_key_array_next(&keys, change.reader, &buffer));
	return end_removal(&change);
}
