/*
 * convert.c
 *		Converting an index of release 0.1.0, for ALTER EXTENSION UPDATE.
 *
 * A session that still runs that release's library knows nothing of seals.  It refuses
 * today's format, so once it has read the metapage again it can do no harm.
 */
#include "postgres.h"

#include "index/catalog.h"
#include "index/filter/meta.h"
#include "pg/compat.h"

#include "access/relation.h"
#include "access/xact.h"
#include "utils/resowner.h"

static void
convert(Relation index)
{
	bf_convert_fork(index, MAIN_FORKNUM);
	if (index->rd_rel->relpersistence == RELPERSISTENCE_UNLOGGED)
		bf_convert_fork(index, INIT_FORKNUM);
	bf_announce_meta(index);
}

/*
 * Converting is no part of a transaction.  So it is done in a subtransaction that is
 * rolled back, which frees the lock here and on standbys.  Any number of indexes then
 * fit in the lock table.
 */
BF_SQL_FUNCTION(bf_sql_index_convert);
Datum
bf_sql_index_convert(PG_FUNCTION_ARGS)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		Relation index = try_relation_open(PG_GETARG_OID(0), AccessExclusiveLock);

		if (index != NULL && index->rd_rel->relkind == RELKIND_INDEX &&
			bf_is_index_of(RelationGetRelid(index), "bloomfilter") &&
			!RELATION_IS_OTHER_TEMP(index))
			convert(index);
		if (index != NULL)
			relation_close(index, NoLock);
	}
	PG_FINALLY();
	{
		RollbackAndReleaseCurrentSubTransaction();
		MemoryContextSwitchTo(caller);
		CurrentResourceOwner = owner;
	}
	PG_END_TRY();
	PG_RETURN_VOID();
}
