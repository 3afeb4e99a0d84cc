/*
 * insert.c
 *		Adding the key of a new row version.
 */
#include "postgres.h"

#include "index/filter/incomplete.h"
#include "index/filter/index.h"
#include "index/filter/live.h"

#include "nodes/execnodes.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

/* Kept for a statement. */
typedef struct Inserter
{
	BfColumnHasher *hasher; /* NULL if keys no longer hash as the index's did */
	MemoryContext scratch;
} Inserter;

static Inserter *
make_inserter(Relation index, MemoryContext statement)
{
	MemoryContext caller = MemoryContextSwitchTo(statement);
	Inserter *inserter = palloc(sizeof(Inserter));

	inserter->hasher =
		bf_can_describe_index_key(index) ? bf_column_hasher(index, NULL) : NULL;
	inserter->scratch =
		AllocSetContextCreate(statement, "bloomfilter insert", ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(caller);

	if (inserter->hasher != NULL && !bf_live_hashes_as(index, &inserter->hasher->key))
		inserter->hasher = NULL;
	return inserter;
}

/*
 * The key is added even if it is "unchanged" by an UPDATE: in a partial index, the old
 * version of the row may have been left out.
 */
bool
bf_index_insert(Relation index, Datum *values, bool *nulls, ItemPointer row,
				Relation table, IndexUniqueCheck unique, bool unchanged,
				IndexInfo *info)
{
	Inserter *inserter = info->ii_AmCache;
	MemoryContext caller;
	uint64 hash;

	if (inserter == NULL)
		info->ii_AmCache = inserter = make_inserter(index, info->ii_Context);
	if (inserter->hasher == NULL)
	{
		bf_mark_incomplete(index);
		/* That moved the locks of serializable probes to the table. */
		CheckForSerializableConflictIn(table, NULL, InvalidBlockNumber);
		return false;
	}
	caller = MemoryContextSwitchTo(inserter->scratch);
	if (bf_hash_columns(inserter->hasher, values, nulls, &hash))
		bf_live_add(index, hash);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(inserter->scratch);
	return false;
}
