/*
 * probe.c
 *		@>, <@, &&, the bloom_might_contain functions and bloom_count.
 *
 * A NULL filter is an unknown set, which may hold any key.
 */
#include "postgres.h"

#include "key/key.h"
#include "type/probe/prober.h"

#include "utils/float.h"

/* One call of these functions in a query. */
typedef struct ProbeSite
{
	BfProber prober;
	BfArrayArgument argument;
} ProbeSite;

static ProbeSite *
get_site(FunctionCallInfo fcinfo, int key_position, bool is_array)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;

	if (site == NULL)
	{
		site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(ProbeSite));
		bf_array_argument_init(&site->argument, fcinfo, key_position, is_array);
		bf_prober_init(&site->prober, site->argument.key.type,
					   site->argument.key.collation, fcinfo->flinfo->fn_mcxt);
		fcinfo->flinfo->fn_extra = site;
	}
	return site;
}

/*
 * Selects the filter for one key of a scan.  The two are arguments 0 and 1, in any
 * order.
 */
static BfProber *
select_for_key(FunctionCallInfo fcinfo, int key_position)
{
	ProbeSite *site = get_site(fcinfo, key_position, false);

	bf_prober_select(&site->prober, PG_GETARG_DATUM(1 - key_position), 1,
					 PG_GETARG_DATUM(key_position));
	return &site->prober;
}

static pg_noinline bool
probe_other_filter(FunctionCallInfo fcinfo, int key_position)
{
	BfProber *prober = select_for_key(fcinfo, key_position);
	Datum key = PG_GETARG_DATUM(key_position);
	uint8_t found;

	if (!prober->selected->cache.in_slices)
		return bf_prober_probe_held(prober, key);
	bf_prober_probe_keys(prober, &key, 1, &found);
	return found;
}

static pg_attribute_always_inline Datum
probe(FunctionCallInfo fcinfo, int filter_position, int key_position)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;

	if (unlikely(PG_ARGISNULL(key_position)))
		PG_RETURN_NULL();
	if (unlikely(PG_ARGISNULL(filter_position)))
		PG_RETURN_BOOL(true);
	if (unlikely(site == NULL ||
				 !bf_prober_holds(&site->prober, PG_GETARG_DATUM(filter_position))))
		PG_RETURN_BOOL(probe_other_filter(fcinfo, key_position));
	PG_RETURN_BOOL(bf_prober_probe_held(&site->prober, PG_GETARG_DATUM(key_position)));
}

BF_SQL_FUNCTION(bf_sql_might_contain);
Datum
bf_sql_might_contain(PG_FUNCTION_ARGS)
{
	return probe(fcinfo, 0, 1);
}

BF_SQL_FUNCTION(bf_sql_might_be_in);
Datum
bf_sql_might_be_in(PG_FUNCTION_ARGS)
{
	return probe(fcinfo, 1, 0);
}

/* Infinity is the only upper bound for an unknown set, or for saturated counters. */
BF_SQL_FUNCTION(bf_sql_count);
Datum
bf_sql_count(PG_FUNCTION_ARGS)
{
	uint64 copies;

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	if (PG_ARGISNULL(0))
		PG_RETURN_FLOAT8(get_float8_infinity());
	copies = bf_prober_count(select_for_key(fcinfo, 1), PG_GETARG_DATUM(1));
	PG_RETURN_FLOAT8(copies == BF_COUNTLESS ? get_float8_infinity() : (float8) copies);
}

/* Opens the array argument, and selects the filter if there is work for it. */
static ProbeSite *
open_keys(FunctionCallInfo fcinfo, BfKeyArray *keys)
{
	ProbeSite *site = get_site(fcinfo, 1, true);

	bf_key_array_open(keys, &site->argument, PG_GETARG_DATUM(1));
	if (keys->count > 0 && !PG_ARGISNULL(0))
		bf_prober_select(&site->prober, PG_GETARG_DATUM(0), keys->count,
						 bf_key_array_peek(keys));
	return site;
}

/* Answers for the next batch of keys, and returns how many it has. */
static size_t
probe_batch(FunctionCallInfo fcinfo, ProbeSite *site, BfKeyArray *keys, uint8_t *found)
{
	BfProber *prober = &site->prober;
	BfHashBuffer buffer;
	size_t count = Min(keys->left, BF_BATCH);

	if (PG_ARGISNULL(0))
	{
		memset(found, true, count);
		keys->left -= (int) count;
	}
	else
		bf_prober_probe_hashes(
			prober, bf_key_array_next(keys, prober->selected->reader, &buffer), found);
	return count;
}

BF_SQL_FUNCTION(bf_sql_might_contain_each);
Datum
bf_sql_might_contain_each(PG_FUNCTION_ARGS)
{
	BfKeyArray keys;
	ProbeSite *site;
	ArrayType *answers;

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	site = open_keys(fcinfo, &keys);
	answers = bf_answer_array(&keys);
	for (uint8_t *found = (uint8_t *) ARR_DATA_PTR(answers); keys.left > 0;)
		found += probe_batch(fcinfo, site, &keys, found);
	PG_RETURN_ARRAYTYPE_P(answers);
}

/* As = ANY is decided by one true, and = ALL by one false. */
static Datum
probe_until(FunctionCallInfo fcinfo, bool decisive)
{
	uint8_t found[BF_BATCH];
	BfKeyArray keys;
	ProbeSite *site;

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	site = open_keys(fcinfo, &keys);
	while (keys.left > 0)
	{
		size_t count = probe_batch(fcinfo, site, &keys, found);

		if (memchr(found, decisive, count) != NULL)
			PG_RETURN_BOOL(decisive);
	}
	if (bf_key_array_has_null(&keys))
		PG_RETURN_NULL();
	PG_RETURN_BOOL(!decisive);
}

BF_SQL_FUNCTION(bf_sql_might_contain_any);
Datum
bf_sql_might_contain_any(PG_FUNCTION_ARGS)
{
	return probe_until(fcinfo, true);
}

BF_SQL_FUNCTION(bf_sql_might_contain_all);
Datum
bf_sql_might_contain_all(PG_FUNCTION_ARGS)
{
	return probe_until(fcinfo, false);
}
