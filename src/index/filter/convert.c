/*
 * convert.c
 *		Converting an index of release 0.1.0, for ALTER EXTENSION UPDATE.
 *
 * A session that still runs that release's library knows nothing of seals.  It refuses
 * today's format, so once it has read the metapage again it can do no harm.
 */
#include "postgres.h"

#include "index/catalog.h"
#include "index/filter/brief_lock.h"
#include "index/filter/meta.h"
#include "pg/compat.h"

#include "access/relation.h"

static void
convert(Oid id)
{
	Relation index = try_relation_open(id, AccessExclusiveLock);

	if (index == NULL)
		return;
	if (index->rd_rel->relkind == RELKIND_INDEX && bf_is_index_of(id, "bloomfilter") &&
		!RELATION_IS_OTHER_TEMP(index))
	{
		bf_convert_fork(index, MAIN_FORKNUM);
		if (index->rd_rel->relpersistence == RELPERSISTENCE_UNLOGGED)
			bf_convert_fork(index, INIT_FORKNUM);
		bf_announce_meta(index);
	}
	relation_close(index, NoLock);
}

/* It keeps no lock, so that any number of indexes fit in the lock table. */
BF_SQL_FUNCTION(bf_sql_index_convert);
Datum
bf_sql_index_convert(PG_FUNCTION_ARGS)
{
	bf_run_and_unlock(convert, PG_GETARG_OID(0));
	PG_RETURN_VOID();
}
