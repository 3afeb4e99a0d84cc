/*
 * probe.c
 *		bloom_index_might_contain, its form for arrays, and bloom_index_contains.
 */
#include "postgres.h"

#include "index/exact.h"
#include "index/live.h"
#include "index/router.h"
#include "type/key_array.h"

#include "access/relation.h"
#include "miscadmin.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

/* Keys of an array between the prefetch of a page and its use. */
#define KEYS_AHEAD 4

typedef struct ProbeSite
{
	BfArrayArgument argument;
	const BfBoundKey *bound; /* the last one used */
} ProbeSite;

static ProbeSite *
get_site(FunctionCallInfo fcinfo, const BfTarget *target, bool is_array)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;

	if (site == NULL)
	{
		site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(ProbeSite));
		bf_array_argument_init(&site->argument, fcinfo, 1, is_array);
		fcinfo->flinfo->fn_extra = site;
	}
	if (site->bound == NULL ||
		!bf_key_type_equal(&site->bound->key_type, &target->key.type))
		site->bound = bf_bind_key(&site->argument.key, &target->key.type, (Datum) 0);
	return site;
}

/* Sets found[i] for each hash that some filter matches.  It must start as false. */
static pg_attribute_always_inline void
probe_filters(const BfFilters *filters, const uint64_t *hashes, size_t count,
			  uint8_t *found)
{
	size_t left = filters->uncovered ? 0 : count;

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
			if (!found[key] && bf_live_probe(index, hashes[key]))
			{
				found[key] = true;
				left--;
			}
		}
		relation_close(index, NoLock);
	}
	if (left == 0)
		memset(found, true, count);
}

static bool
might_contain(const ProbeSite *site, const BfTarget *target, Datum key)
{
	uint64_t hash = bf_hash_key(site->bound->reader, key);
	uint8_t found = false;

	probe_filters(target->router ? bf_route(target, key, site->argument.key.type)
								 : &target->filters,
				  &hash, 1, &found);
	return found;
}

BF_SQL_FUNCTION(bf_sql_index_might_contain);
Datum
bf_sql_index_might_contain(PG_FUNCTION_ARGS)
{
	const BfTarget *target = bf_target(PG_GETARG_OID(0));

	PG_RETURN_BOOL(
		might_contain(get_site(fcinfo, target, false), target, PG_GETARG_DATUM(1)));
}

BF_SQL_FUNCTION(bf_sql_index_contains);
Datum
bf_sql_index_contains(PG_FUNCTION_ARGS)
{
	const BfTarget *target = bf_target(PG_GETARG_OID(0));
	const ProbeSite *site = get_site(fcinfo, target, false);
	Datum key = PG_GETARG_DATUM(1);

	PG_RETURN_BOOL(might_contain(site, target, key) &&
				   bf_table_contains(target, key, site->argument.key.type));
}

static void
probe_in_batches(const ProbeSite *site, const BfTarget *target, BfKeyArray *keys,
				 uint8_t *found)
{
	uint64_t hashes[BF_BATCH];

	while (keys->left > 0)
	{
		size_t count = bf_key_array_next(keys, site->bound->reader, hashes);

		probe_filters(&target->filters, hashes, count, found);
		found += count;
	}
}

/* Each key has a partition of its own to probe. */
static void
probe_one_by_one(const ProbeSite *site, const BfTarget *target, ArrayType *keys,
				 uint8_t *found)
{
	ArrayIterator iterator = array_create_iterator(keys, 0, NULL);
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "bloomfilter key", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Datum key;
	bool isnull;

	while (array_iterate(iterator, &key, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		if (!isnull)
			*found++ = might_contain(site, target, key);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

BF_SQL_FUNCTION(bf_sql_index_might_contain_each);
Datum
bf_sql_index_might_contain_each(PG_FUNCTION_ARGS)
{
	const BfTarget *target = bf_target(PG_GETARG_OID(0));
	ProbeSite *site = get_site(fcinfo, target, true);
	ArrayType *answers;
	BfKeyArray keys;

	bf_key_array_open(&keys, &site->argument, PG_GETARG_DATUM(1));
	answers = bf_answer_array(&keys);
	if (target->router != NULL)
		probe_one_by_one(site, target, keys.array, (uint8_t *) ARR_DATA_PTR(answers));
	else
		probe_in_batches(site, target, &keys, (uint8_t *) ARR_DATA_PTR(answers));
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
