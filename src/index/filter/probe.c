/*
 * probe.c
 *		bloom_index_might_contain, its form for arrays, and bloom_index_contains.
 */
#include "postgres.h"

#include "index/filter/exact.h"
#include "index/filter/live.h"
#include "index/filter/router.h"
#include "index/filter/resolve_cache.h"
#include "key/key.h"

#include "access/relation.h"
#include "miscadmin.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

/* Keys of an array between the prefetch of a page and its use. */
#define KEYS_AHEAD 4

/* What one call in a query keeps between rows. */
typedef struct ProbeSite
{
	BfArrayArgument argument;
	const BfBoundKey *bound;
	uint64 bound_for; /* the serial number of a resolved index, or 0 */
} ProbeSite;

static pg_noinline ProbeSite *
bind_site(FunctionCallInfo fcinfo, const BfResolvedIndex *resolved, bool is_array)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;

	if (site == NULL)
	{
		site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(ProbeSite));
		bf_array_argument_init(&site->argument, fcinfo, 1, is_array);
		fcinfo->flinfo->fn_extra = site;
	}
	site->bound = bf_bind_key(&site->argument.key, &resolved->key.type, (Datum) 0);
	site->bound_for = resolved->serial;
	return site;
}

/* Comparing the key types for each row would take a twentieth of a probe's time. */
static inline ProbeSite *
get_site(FunctionCallInfo fcinfo, const BfResolvedIndex *resolved, bool is_array)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;

	if (unlikely(site == NULL || site->bound_for != resolved->serial))
		site = bind_site(fcinfo, resolved, is_array);
	Assert(bf_key_type_equal(&site->bound->key_type, &resolved->key.type));
	return site;
}

/* Sets found[i] for each hash that some filter matches.  It must start as false. */
static pg_attribute_always_inline void
probe_filters(const BfFilters *filters, const uint64_t *hashes, size_t count,
			  uint8_t *found)
{
	size_t left = filters->uncovered ? 0 : count;

	/*
	 * `left` counts the keys not yet found.  It drops to 0 if any key may be present.
	 */
	for (int i = 0; i < list_length(filters->indexes) && left > 0; i++)
	{
		Relation index = relation_open(list_nth_oid(filters->indexes, i), NoLock);

		CHECK_FOR_INTERRUPTS();
		if (!bf_live_is_complete(index))
			left = 0;
		for (size_t key = 0; key < count && left > 0; key++)
		{
			if (key + KEYS_AHEAD < count)
				bf_live_prefetch(index, hashes[key + KEYS_AHEAD]);
			if (found[key])
				continue;
			found[key] = bf_live_probe(index, hashes[key]);
			bf_count_answer(index, found[key]);
			left -= found[key];
		}
		relation_close(index, NoLock);
	}
	if (left == 0)
		memset(found, true, count);
}

/* Probes for one key.  *resolved gets the index that answered. */
static pg_attribute_always_inline bool
might_contain(FunctionCallInfo fcinfo, bool is_array, Datum key,
			  BfResolvedIndex **resolved)
{
	const BfFilters *filters = NULL;
	uint8_t found = false;
	uint64_t hash;

	for (int attempt = 0; filters == NULL; attempt++)
	{
		const ProbeSite *site;
		int route = BF_WHOLE_TABLE;

		*resolved = bf_resolve_cached(PG_GETARG_OID(0));
		site = get_site(fcinfo, *resolved, is_array);
		hash = bf_hash_key(site->bound->reader, key);
		if ((*resolved)->router != NULL)
			route = bf_route(*resolved, key, site->argument.key.type);
		filters = bf_lock_route(*resolved, route, attempt);
	}
	probe_filters(filters, &hash, 1, &found);
	return found;
}

BF_SQL_FUNCTION(bf_sql_index_might_contain);
Datum
bf_sql_index_might_contain(PG_FUNCTION_ARGS)
{
	BfResolvedIndex *resolved;

	PG_RETURN_BOOL(might_contain(fcinfo, false, PG_GETARG_DATUM(1), &resolved));
}

BF_SQL_FUNCTION(bf_sql_index_contains);
Datum
bf_sql_index_contains(PG_FUNCTION_ARGS)
{
	Datum key = PG_GETARG_DATUM(1);
	BfResolvedIndex *resolved;

	if (!might_contain(fcinfo, false, key, &resolved))
		PG_RETURN_BOOL(false);
	PG_RETURN_BOOL(bf_table_contains(
		resolved, key, get_site(fcinfo, resolved, false)->argument.key.type));
}

static void
probe_in_batches(const ProbeSite *site, const BfFilters *filters, BfKeyArray *keys,
				 uint8_t *found)
{
	BfHashBuffer buffer;

	while (keys->left > 0)
	{
		BfHashes hashes = bf_key_array_next(keys, site->bound->reader, &buffer);

		probe_filters(filters, bf_words(hashes, BF_ONE_WORD), hashes.count, found);
		found += hashes.count;
	}
}

/* Each key has a partition of its own to probe. */
static void
probe_one_by_one(FunctionCallInfo fcinfo, ArrayType *keys, uint8_t *found)
{
	ArrayIterator iterator = array_create_iterator(keys, 0, NULL);
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "bloomfilter key", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	BfResolvedIndex *resolved;
	Datum key;
	bool isnull;

	while (array_iterate(iterator, &key, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		if (!isnull)
			*found++ = might_contain(fcinfo, true, key, &resolved);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/*
 * The filters that all keys are probed in, or NULL if the resolved index routes each
 * one.
 */
static const BfFilters *
lock_common_filters(Oid named, BfResolvedIndex **resolved)
{
	const BfFilters *filters = NULL;

	for (int attempt = 0; filters == NULL; attempt++)
	{
		*resolved = bf_resolve_cached(named);
		if ((*resolved)->router != NULL)
			break;
		filters = bf_lock_route(*resolved, BF_WHOLE_TABLE, attempt);
	}
	return filters;
}

BF_SQL_FUNCTION(bf_sql_index_might_contain_each);
Datum
bf_sql_index_might_contain_each(PG_FUNCTION_ARGS)
{
	BfResolvedIndex *resolved;
	const BfFilters *filters = lock_common_filters(PG_GETARG_OID(0), &resolved);
	ProbeSite *site = get_site(fcinfo, resolved, true);
	ArrayType *answers;
	BfKeyArray keys;

	bf_key_array_open(&keys, &site->argument, PG_GETARG_DATUM(1));
	answers = bf_answer_array(&keys);
	if (filters == NULL)
		probe_one_by_one(fcinfo, keys.array, (uint8_t *) ARR_DATA_PTR(answers));
	else
		probe_in_batches(site, filters, &keys, (uint8_t *) ARR_DATA_PTR(answers));
	PG_RETURN_ARRAYTYPE_P(answers);
}

/* A parallel worker cannot read a temporary index, and could only answer maybe. */
static void
keep_temporary_index_in_leader(const SupportRequestSimplify *request)
{
	const Const *index = linitial(request->fcall->args);

	if (request->root != NULL && request->root->glob != NULL && IsA(index, Const) &&
		!index->constisnull && get_rel_relkind(index->constvalue) != '\0' &&
		get_rel_persistence(index->constvalue) == RELPERSISTENCE_TEMP)
		request->root->glob->parallelModeOK = false;
}

BF_SQL_FUNCTION(bf_sql_index_probe_support);
Datum
bf_sql_index_probe_support(PG_FUNCTION_ARGS)
{
	Node *request = (Node *) PG_GETARG_POINTER(0);

	if (IsA(request, SupportRequestSimplify))
		keep_temporary_index_in_leader((SupportRequestSimplify *) request);
	PG_RETURN_POINTER(NULL);
}
