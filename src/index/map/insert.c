/*
 * insert.c
 *		Adding the pairs of a new row version.
 */
#include "postgres.h"

#include "index/map/hash_version.h"
#include "index/map/keys.h"
#include "index/map/list.h"
#include "index/map/method.h"
#include "index/map/run_reader.h"

#include "access/xact.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

/* Kept for a statement. */
typedef struct Inserter
{
	uint64 hash_version;
	MemoryContext scratch;
} Inserter;

static Inserter *
make_inserter(BfMap *map, MemoryContext statement)
{
	Inserter *inserter = MemoryContextAlloc(statement, sizeof(Inserter));

	inserter->hash_version = bf_map_hash_version(map);
	inserter->scratch =
		AllocSetContextCreate(statement, "bloommap insert", ALLOCSET_DEFAULT_SIZES);
	return inserter;
}

/*
 * A concurrent build ends by offering every row again.  A pair that a run has stays in
 * the index, since VACUUM cannot run meanwhile, so it need not be added.
 */
static void
drop_known_pairs(BfMap *map, uint64 hash_version, BlockNumber page, BfKeyList *keys)
{
	size_t kept = 0;

	bf_read_map_meta(map, NULL);
	if (!bf_has_hash_version(&map->meta, hash_version))
		return;
	for (size_t i = 0; i < keys->count; i++)
	{
		if (bf_count_in_runs(map, bf_pair(keys->hashes[i], page)) == 0)
			keys->hashes[kept++] = keys->hashes[i];
		bf_catch_up(map, NULL);
	}
	keys->count = kept;
}

/* After the pairs are in: either a scan finds them, or we find its lock. */
static void
find_conflicts(const BfMap *map, Relation table, const BfKeyList *keys)
{
	for (size_t i = 0; i < keys->count; i++)
		CheckForSerializableConflictIn(map->index, NULL,
									   bf_map_lock_page(keys->hashes[i]));
	if (keys->count == 0)
		CheckForSerializableConflictIn(map->index, NULL, InvalidBlockNumber);

	/* A change of the hash version, seen by us or not, moves the locks to the table. */
	CheckForSerializableConflictIn(table, NULL, InvalidBlockNumber);
}

bool
bf_map_insert(Relation index, Datum *values, bool *nulls, ItemPointer row,
			  Relation table, IndexUniqueCheck unique, bool unchanged, IndexInfo *info)
{
	BfMap *map = bf_get_map(index);
	BlockNumber page = ItemPointerGetBlockNumber(row);
	Inserter *inserter = info->ii_AmCache;
	MemoryContext caller;
	BfKeyList keys;

	if (inserter == NULL)
		info->ii_AmCache = inserter = make_inserter(map, info->ii_Context);
	caller = MemoryContextSwitchTo(inserter->scratch);
	bf_init_key_list(&keys);
	bf_hash_row(map, values, nulls, &keys);
	if (unlikely(info->ii_Concurrent))
		drop_known_pairs(map, inserter->hash_version, page, &keys);
	bf_add_to_list(map, inserter->hash_version, page, keys.hashes, keys.count);
	if (IsolationIsSerializable())
		find_conflicts(map, table, &keys);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(inserter->scratch);
	return false;
}
