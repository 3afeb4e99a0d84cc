/*
 * buckets.c
 *		Fetching early what a hash join will look up for a page's rows.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "plan/join/buckets.h"

#include "executor/hashjoin.h"
#include "executor/nodeHash.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

List *
bf_make_bucket_prefetch(const HashJoin *join, AttrNumber column)
{
	Oid outer_hash;
	Oid inner_hash;

	Assert(list_length(join->hashoperators) == 1);
	get_op_hash_functions(linitial_oid(join->hashoperators), &outer_hash, &inner_hash);
	return list_make2(list_make2_int(innerPlan(join)->plan_node_id, column),
					  list_make2_oid(outer_hash, linitial_oid(join->hashcollations)));
}

List *
bf_init_bucket_prefetches(List *packed, Relation table)
{
	List *prefetches = NIL;
	ListCell *cell;

	foreach(cell, packed)
	{
		List *numbers = linitial((List *) lfirst(cell));
		List *oids = lsecond((List *) lfirst(cell));
		BfBucketPrefetch *prefetch = palloc0(sizeof(BfBucketPrefetch));

		prefetch->hash_id = linitial_int(numbers);
		prefetch->column = bf_describe_column(RelationGetDescr(table),
											  (AttrNumber) lsecond_int(numbers));
		fmgr_info(linitial_oid(oids), &prefetch->function);
		prefetch->collation = lsecond_oid(oids);
		prefetches = lappend(prefetches, prefetch);
	}
	return prefetches;
}

/*
 * A Parallel Hash with several batches reads its whole outer side before it loads one.
 */
static bool
is_being_probed(HashJoinTable table)
{
	return table != NULL && table->curbatch == 0 &&
		   (table->parallel_state == NULL || table->nbatch == 1);
}

/*
 * Returns how many of the rows will be looked up now, and starts to fetch their
 * buckets.
 */
static int
find_buckets(BfBucketPrefetch *prefetch, BfPageRows *rows, int *buckets)
{
	HashJoinTable table = prefetch->hash->hashtable;
	Datum keys[BF_PAGE_ROWS];
	uint8 has_key[BF_PAGE_ROWS];
	int count = 0;

	bf_read_column(rows, prefetch->column, keys, has_key);
	for (int row = 0; row < rows->count; row++)
	{
		Datum hash;
		int batch;

		if (!has_key[row])
			continue;
		hash = FunctionCall1Coll(&prefetch->function, prefetch->collation, keys[row]);
		bf_drop_garbage(CurrentMemoryContext);
		ExecHashGetBucketAndBatch(table, DatumGetUInt32(hash), &buckets[count], &batch);
		count += batch == 0;
	}
	for (int i = 0; i < count; i++)
		if (table->parallel_state != NULL)
			__builtin_prefetch(&table->buckets.shared[buckets[i]]);
		else
			__builtin_prefetch(&table->buckets.unshared[buckets[i]]);
	return count;
}

static inline HashJoinTuple
first_in_bucket(HashJoinTable table, int bucket)
{
	if (table->parallel_state == NULL)
		return table->buckets.unshared[bucket];
	return dsa_get_address(table->area,
						   dsa_pointer_atomic_read(&table->buckets.shared[bucket]));
}

static inline HashJoinTuple
next_in_bucket(HashJoinTable table, HashJoinTuple entry)
{
	if (table->parallel_state == NULL)
		return entry->next.unshared;
	return dsa_get_address(table->area, entry->next.shared);
}

/* Keeps an entry, if there is one, and starts to fetch its link and its key. */
static inline int
fetch_entry(HashJoinTuple *entries, int count, HashJoinTuple entry)
{
	__builtin_prefetch(entry);
	__builtin_prefetch((void *) ((uintptr_t) entry + HJTUPLE_OVERHEAD + 24));
	entries[count] = entry;
	return count + (entry != NULL);
}

void
bf_prefetch_buckets(BfBucketPrefetch *prefetch, BfPageRows *rows)
{
	HashJoinTable table = prefetch->hash != NULL ? prefetch->hash->hashtable : NULL;
	int buckets[BF_PAGE_ROWS];
	HashJoinTuple entries[BF_PAGE_ROWS];
	int found;
	int count = 0;

	if (!is_being_probed(table) || table->totalTuples <= BF_CACHED_HASH_ROWS ||
		!bf_column_is_narrow(rows, prefetch->column))
		return;
	found = find_buckets(prefetch, rows, buckets);
	for (int i = 0; i < found; i++)
		count = fetch_entry(entries, count, first_in_bucket(table, buckets[i]));
	for (int i = 0, second = 0; i < count; i++)
		second = fetch_entry(entries, second, next_in_bucket(table, entries[i]));
}
