/*
 * probe.c
 *		@>, <@, &&, the bloom_might_contain functions and bloom_count.
 *
 * A NULL filter is an unknown set, which may hold any key.
 */
#include "postgres.h"

#include "type/key_array.h"
#include "type/lookahead.h"
#include "type/probe_cache.h"
#include "type/report.h"

#include "utils/float.h"

/* A smaller filter stays in the processor's cache during a scan. */
#define LARGE_FILTER_BYTES ((size_t) 1024 * 1024)

typedef struct ProbeSite
{
	BfProbeCache cache;
	BfKeyReader *reader; /* for the selected filter, or NULL if that failed */
	bool is_large;
	BfLookahead ahead;
	BfArrayArgument argument;
} ProbeSite;

static ProbeSite *
get_site(FunctionCallInfo fcinfo, int key_position, bool is_array)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;

	if (site == NULL)
	{
		site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(ProbeSite));
		bf_cache_init(&site->cache, fcinfo->flinfo->fn_mcxt);
		bf_array_argument_init(&site->argument, fcinfo, key_position, is_array);
		fcinfo->flinfo->fn_extra = site;
	}
	return site;
}

static inline bool
is_selected(const ProbeSite *site, Datum filter)
{
	return site != NULL && site->reader != NULL && bf_cache_holds(&site->cache, filter);
}

static void
select_filter(ProbeSite *site, Datum filter, int keys, Datum first_key)
{
	site->reader = NULL;
	bf_cache_select(&site->cache, filter, keys);
	site->is_large = bf_image_size(site->cache.filter) > LARGE_FILTER_BYTES;
	site->reader =
		bf_bind_key(&site->argument.key, &site->cache.filter->key_type, first_key)
			->reader;
}

static pg_noinline bool
probe_other_filter(FunctionCallInfo fcinfo, Datum filter, int key_position)
{
	ProbeSite *site = get_site(fcinfo, key_position, false);
	Datum key = PG_GETARG_DATUM(key_position);
	uint64_t hash;
	uint8_t found;

	select_filter(site, filter, 1, key);
	hash = bf_hash_key(site->reader, key);
	bf_cache_probe(&site->cache, &hash, 1, &found);
	return found;
}

/* Brings the blocks of the keys to come into the cache. */
static pg_noinline void
warm_filter(ProbeSite *site, const FmgrInfo *call, int key_position)
{
	uint64_t hashes[BF_BATCH];
	size_t count =
		bf_look_ahead(&site->ahead, call, key_position, site->reader, hashes);

	if (count > 0)
		bf_prefetch(site->cache.filter, hashes, count);
}

static pg_attribute_always_inline Datum
probe(FunctionCallInfo fcinfo, int filter_position, int key_position)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;
	Datum filter = PG_GETARG_DATUM(filter_position);

	if (unlikely(PG_ARGISNULL(key_position)))
		PG_RETURN_NULL();
	if (unlikely(PG_ARGISNULL(filter_position)))
		PG_RETURN_BOOL(true);
	if (unlikely(!is_selected(site, filter)))
		PG_RETURN_BOOL(probe_other_filter(fcinfo, filter, key_position));
	if (site->is_large)
		warm_filter(site, fcinfo->flinfo, key_position);
	PG_RETURN_BOOL(bf_probe_one(
		site->cache.filter, bf_hash_key(site->reader, PG_GETARG_DATUM(key_position))));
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
	ProbeSite *site = get_site(fcinfo, 1, false);
	uint64 copies;

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	if (PG_ARGISNULL(0))
		PG_RETURN_FLOAT8(get_float8_infinity());
	if (!is_selected(site, PG_GETARG_DATUM(0)))
		select_filter(site, PG_GETARG_DATUM(0), 1, PG_GETARG_DATUM(1));
	else if (site->is_large)
		warm_filter(site, fcinfo->flinfo, 1);
	bf_require_multiset(site->cache.filter->kind, false);
	copies =
		bf_cache_count(&site->cache, bf_hash_key(site->reader, PG_GETARG_DATUM(1)));
	PG_RETURN_FLOAT8(copies == BF_COUNTLESS ? get_float8_infinity() : (float8) copies);
}

/* Opens the array argument, and selects the filter if there is work for it. */
static ProbeSite *
open_keys(FunctionCallInfo fcinfo, BfKeyArray *keys)
{
	ProbeSite *site = get_site(fcinfo, 1, true);

	bf_key_array_open(keys, &site->argument, PG_GETARG_DATUM(1));
	if (keys->count > 0 && !PG_ARGISNULL(0) && !is_selected(site, PG_GETARG_DATUM(0)))
		select_filter(site, PG_GETARG_DATUM(0), keys->count, bf_key_array_peek(keys));
	return site;
}

/* Answers for the next batch of keys, and returns how many it has. */
static size_t
probe_batch(FunctionCallInfo fcinfo, ProbeSite *site, BfKeyArray *keys, uint8_t *found)
{
	uint64_t hashes[BF_BATCH];
	size_t count = Min(keys->left, BF_BATCH);

	if (PG_ARGISNULL(0))
	{
		memset(found, true, count);
		keys->left -= (int) count;
	}
	else
	{
		bf_key_array_next(keys, site->reader, hashes);
		bf_cache_probe(&site->cache, hashes, count, found);
	}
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
