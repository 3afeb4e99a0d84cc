/*
 * probe.c
 *		bloom_index_might_contain, its form for arrays, and bloom_index_contains.
 */
#include "postgres.h"

#include "index/exact.h"
#include "index/live.h"
#include "type/key_array.h"

#include "access/relation.h"
#include "miscadmin.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "utils/lsyscache.h"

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
		if (is_array)
			bf_array_argument_init(&site->argument, fcinfo, 1);
		else
			bf_key_argument_init(&site->argument.key, fcinfo, 1, false);
		fcinfo->flinfo->fn_extra = site;
	}
	if (site->bound == NULL ||
		!bf_key_type_equal(&site->bound->key_type, &target->key.type))
		site->bound = bf_bind_key(&site->argument.key, &target->key.type, (Datum) 0);
	return site;
}

/* Sets found[i] for each hash that some filter matches.  It must start as false. */
static pg_attribute_always_inline void
probe_target(const BfTarget *target, const uint64_t *hashes, size_t count,
			 uint8_t *found)
{
	size_t left = target->uncovered ? 0 : count;

	for (int i = 0; i < list_length(target->filters) && left > 0; i++)
	{
		Relation index = relation_open(list_nth_oid(target->filters, i), NoLock);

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
might_contain(FunctionCallInfo fcinfo, const BfTarget *target)
{
	uint64_t hash =
		bf_hash_key(get_site(fcinfo, target, false)->bound->reader, PG_GETARG_DATUM(1));
	uint8_t found = false;

	probe_target(target, &hash, 1, &found);
	return found;
}

BF_SQL_FUNCTION(bf_sql_index_might_contain);
Datum
bf_sql_index_might_contain(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(might_contain(fcinfo, bf_target(PG_GETARG_OID(0))));
}

BF_SQL_FUNCTION(bf_sql_index_contains);
Datum
bf_sql_index_contains(PG_FUNCTION_ARGS)
{
	const BfTarget *target = bf_target(PG_GETARG_OID(0));

	PG_RETURN_BOOL(
		might_contain(fcinfo, target) &&
		bf_table_contains(target, PG_GETARG_DATUM(1),
						  get_site(fcinfo, target, false)->argument.key.type));
}

BF_SQL_FUNCTION(bf_sql_index_might_contain_each);
Datum
bf_sql_index_might_contain_each(PG_FUNCTION_ARGS)
{
	const BfTarget *target = bf_target(PG_GETARG_OID(0));
	ProbeSite *site = get_site(fcinfo, target, true);
	uint64_t hashes[BF_BATCH];
	ArrayType *answers;
	BfKeyArray keys;

	bf_key_array_open(&keys, &site->argument, PG_GETARG_DATUM(1));
	answers = bf_answer_array(&keys);
	for (uint8_t *found = (uint8_t *) ARR_DATA_PTR(answers); keys.left > 0;)
	{
		size_t count = bf_key_array_next(&keys, site->bound->reader, hashes);

		probe_target(target, hashes, count, found);
		found += count;
	}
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
