/*
 * shrink.c
 *		Giving back the free pages of an index that was once much larger.
 */
#include "postgres.h"

#include "index/filter/brief_lock.h"
#include "index/filter/layer_plan.h"
#include "index/filter/shrink.h"
#include "pg/compat.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/storage.h"
#include "commands/vacuum.h"
#include "miscadmin.h"
#include "storage/lmgr.h"

/*
 * Steady churn needs room for a layer, one that grows from it, and one to replace them.
 */
#define USEFUL_LAYERS 3

/* A lock that is waited for would hold up queries, so we only try for a while. */
#define LOCK_ATTEMPTS 100
#define MICROSECONDS_BETWEEN 5000

static bool
is_too_long(const BfMeta *meta, BlockNumber pages)
{
	uint64 used = 0;

	for (int i = 0; i < meta->layer_count; i++)
		used += bf_layer_pages(&meta->layers[i]);
	return pages > BF_META_PAGE + 1 + USEFUL_LAYERS * used;
}

/*
 * The lock can cancel queries on a standby, so the table's option forbids it here too.
 * A parallel VACUUM cannot log such a lock.
 */
static bool
may_truncate(Relation index)
{
	Relation table = relation_open(index->rd_index->indrelid, NoLock);
	bool is_allowed = bf_vacuum_may_truncate((const StdRdOptions *) table->rd_options);

	relation_close(table, NoLock);
	return is_allowed && !IsInParallelMode();
}

bool
bf_should_move_forward(Relation index, const BfMeta *meta)
{
	return is_too_long(meta, bf_end_of_layers(meta)) && may_truncate(index);
}

/*
 * Whoever locks the index after us drops any list that names the pages that are gone.
 */
static void
truncate_if_unused(Oid id)
{
	Relation index;
	BlockNumber end;

	for (int attempt = 1; !ConditionalLockRelationOid(id, AccessExclusiveLock);
		 attempt++)
	{
		if (attempt == LOCK_ATTEMPTS)
			return;
		CHECK_FOR_INTERRUPTS();
		pg_usleep(MICROSECONDS_BETWEEN);
	}
	index = relation_open(id, NoLock);
	bf_announce_meta(index);
	end = bf_end_of_layers(bf_read_meta(index));
	if (end < RelationGetNumberOfBlocks(index))
		RelationTruncate(index, end);
	relation_close(index, NoLock);
}

void
bf_shrink_file(Relation index, const BfMeta *meta)
{
	BlockNumber pages = RelationGetNumberOfBlocks(index);

	if (is_too_long(meta, pages) && bf_end_of_layers(meta) < pages &&
		may_truncate(index))
		bf_run_and_unlock(truncate_if_unused, RelationGetRelid(index));
}
