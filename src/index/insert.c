/*
 * insert.c
 *		Adding the key of a new row version.
 */
#include "postgres.h"

#include "index/index.h"
#include "index/live.h"

#include "nodes/execnodes.h"
#include "utils/memutils.h"

/* Kept for a statement. */
typedef struct Inserter
{
	BfColumnHasher *hasher;
	MemoryContext scratch;
} Inserter;

static Inserter *
make_inserter(Relation index, MemoryContext statement)
{
	MemoryContext caller = MemoryContextSwitchTo(statement);
	Inserter *inserter = palloc(sizeof(Inserter));

	inserter->hasher = bf_column_hasher(index, NULL);
	inserter->scratch =
		AllocSetContextCreate(statement, "bloomfilter insert", ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(caller);

	if (!bf_live_has_key(index, &inserter->hasher->key))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("key of bloomfilter index \"%s\" has changed since it was built",
				   RelationGetRelationName(index)),
			errdetail(
				"A composite type was altered, or the database folds letter case differently."),
			errhint("REINDEX the index."));
	return inserter;
}

/* "unchanged" is only a hint: the old version may not have met the predicate. */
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
	caller = MemoryContextSwitchTo(inserter->scratch);
	if (bf_hash_columns(inserter->hasher, values, nulls, &hash))
		bf_live_add(index, hash);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(inserter->scratch);
	return false;
}
