/*
 * probe.c
 *		@>, <@, &&, the bloom_might_contain functions and bloom_count.
 *
 * A NULL filter is an unknown set, which may hold any key.
 */
#include "postgres.h"

#include "key/key.h"
#include "pg/report.h"
#include "type/probe/cache.h"
#include "type/probe/lookahead.h"

#include "utils/float.h"

/* A smaller filter stays in the processor's cache during a scan. */
#define LARGE_FILTER_BYTES ((size_t) 1024 * 1024)

/* So many filters can take turns at one place in a query with no set-up in between. */
#define LANES 4

/* A lane that was not used in so many turns is given to another filter. */
#define STALE_TURNS 256

/* A filter that is ready to be probed. */
typedef struct Lane
{
	BfProbeCache cache;
	BfKeyReader *reader; /* NULL until a filter has been selected without an error */
	bool is_large;
	BfLookahead ahead;
	uint64 last_turn;
} Lane;

typedef struct ProbeSite
{
	Lane *current;
	int lane_count;
	uint64 turn;
	BfArrayArgument argument;
	Lane lanes[LANES];
} ProbeSite;

static Lane *
add_lane(ProbeSite *site)
{
	Lane *lane = &site->lanes[site->lane_count];

	bf_cache_init(&lane->cache, site->argument.key.context);
	site->lane_count++;
	return lane;
}

static ProbeSite *
get_site(FunctionCallInfo fcinfo, int key_position, bool is_array)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;

	if (site == NULL)
	{
		site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(ProbeSite));
		bf_array_argument_init(&site->argument, fcinfo, key_position, is_array);
		site->current = add_lane(site);
		fcinfo->flinfo->fn_extra = site;
	}
	return site;
}

static inline bool
holds(const Lane *lane, Datum filter)
{
	return lane->reader != NULL && bf_cache_holds(&lane->cache, filter);
}

/*
 * Most often filters come one after another, and each replaces the last.  One that has
 * come back after others is likely to come again, so it keeps its lane if it can.
 */
static Lane *
lane_to_replace(ProbeSite *site)
{
	Lane *rotating = NULL;
	Lane *oldest = site->lanes;

	for (Lane *lane = site->lanes; lane < site->lanes + site->lane_count; lane++)
	{
		if (!lane->cache.came_back)
			return lane;
		if (lane->last_turn < oldest->last_turn)
			oldest = lane;
		rotating = lane;
	}
	if (site->lane_count < LANES)
		return add_lane(site);
	return site->turn - oldest->last_turn > STALE_TURNS ? oldest : rotating;
}

/* The lane of a filter that is about to be probed for this many keys. */
static Lane *
select_filter(ProbeSite *site, Datum filter, int keys, Datum first_key)
{
	Lane *lane = site->lanes;

	while (lane < site->lanes + site->lane_count && !holds(lane, filter))
		lane++;
	if (lane == site->lanes + site->lane_count)
	{
		lane = lane_to_replace(site);
		lane->reader = NULL;
		bf_cache_select(&lane->cache, filter, keys);
		lane->is_large = bf_image_size(lane->cache.filter) > LARGE_FILTER_BYTES;
		lane->reader =
			bf_bind_key(&site->argument.key, &lane->cache.filter->key_type, first_key)
				->reader;
	}
	lane->last_turn = ++site->turn;
	return site->current = lane;
}

/* Brings the blocks of the keys to come into the cache. */
static pg_noinline void
warm_filter(Lane *lane, const FmgrInfo *call, int key_position)
{
	uint64_t hashes[BF_BATCH];
	size_t count =
		bf_look_ahead(&lane->ahead, call, key_position, lane->reader, hashes);

	if (count > 0)
		bf_prefetch(lane->cache.filter, hashes, count);
}

/* The same as select_filter() for one key of a scan.  The filter is argument 0 or 1. */
static Lane *
select_for_key(FunctionCallInfo fcinfo, int key_position)
{
	Lane *lane = select_filter(get_site(fcinfo, key_position, false),
							   PG_GETARG_DATUM(1 - key_position), 1,
							   PG_GETARG_DATUM(key_position));

	if (lane->is_large && !lane->cache.in_slices)
		warm_filter(lane, fcinfo->flinfo, key_position);
	return lane;
}

static pg_noinline bool
probe_other_filter(FunctionCallInfo fcinfo, int key_position)
{
	Lane *lane = select_for_key(fcinfo, key_position);
	uint64_t hash = bf_hash_key(lane->reader, PG_GETARG_DATUM(key_position));
	uint8_t found;

	bf_cache_probe(&lane->cache, &hash, 1, &found);
	return found;
}

static pg_attribute_always_inline Datum
probe(FunctionCallInfo fcinfo, int filter_position, int key_position)
{
	const ProbeSite *site = fcinfo->flinfo->fn_extra;
	Lane *lane;

	if (unlikely(PG_ARGISNULL(key_position)))
		PG_RETURN_NULL();
	if (unlikely(PG_ARGISNULL(filter_position)))
		PG_RETURN_BOOL(true);
	if (unlikely(site == NULL ||
				 !holds(site->current, PG_GETARG_DATUM(filter_position))))
		PG_RETURN_BOOL(probe_other_filter(fcinfo, key_position));
	lane = site->current;
	if (lane->is_large)
		warm_filter(lane, fcinfo->flinfo, key_position);
	PG_RETURN_BOOL(bf_probe_one(
		lane->cache.filter, bf_hash_key(lane->reader, PG_GETARG_DATUM(key_position))));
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
	Lane *lane;
	uint64 copies;

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	if (PG_ARGISNULL(0))
		PG_RETURN_FLOAT8(get_float8_infinity());
	lane = select_for_key(fcinfo, 1);
	bf_require_multiset(lane->cache.filter->kind, false);
	copies =
		bf_cache_count(&lane->cache, bf_hash_key(lane->reader, PG_GETARG_DATUM(1)));
	PG_RETURN_FLOAT8(copies == BF_COUNTLESS ? get_float8_infinity() : (float8) copies);
}

/* Opens the array argument, and selects the filter if there is work for it. */
static ProbeSite *
open_keys(FunctionCallInfo fcinfo, BfKeyArray *keys)
{
	ProbeSite *site = get_site(fcinfo, 1, true);

	bf_key_array_open(keys, &site->argument, PG_GETARG_DATUM(1));
	if (keys->count > 0 && !PG_ARGISNULL(0))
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
		bf_key_array_next(keys, site->current->reader, hashes);
		bf_cache_probe(&site->current->cache, hashes, count, found);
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
