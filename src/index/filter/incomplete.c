/*
 * incomplete.c
 *		Giving up on an index that cannot take a row's key.
 *
 * The hash of a key can change under an index: the C library folds the case of citext
 * in another way, or a composite type is altered.  A backend that notices answers
 * maybe, and leaves its rows out.  But others may still hash in the old way, such as an
 * older session or a standby with the old C library, and the change may be undone.  So
 * the metapage must say that rows are missing, and every reader must have heard so
 * before one of those rows can be visible.
 *
 * Like growth, this is no part of a transaction, and a rollback does not undo it.
 */
#include "postgres.h"

#include "index/filter/incomplete.h"
#include "index/filter/meta.h"

#include "access/xlog.h"
#include "storage/predicate.h"

/*
 * The metapage is written twice, so that after a crash in between the next insert tells
 * the readers again.  Returns false if there was nothing left to do.
 */
static bool
mark_and_announce(Relation index)
{
	BfMeta meta;
	bool needed;

	bf_lock_meta(index, &meta);
	needed = meta.state != BF_INDEX_INCOMPLETE;
	if (needed)
	{
		Assert(!RecoveryInProgress());
		meta.state = BF_INDEX_BEING_MARKED;
		bf_write_meta(index, &meta);

		bf_announce_meta(index);
		/* Serializable probes locked hashes that inserts will no longer look for. */
		TransferPredicateLocksToHeapRelation(index);

		meta.state = BF_INDEX_INCOMPLETE;
		bf_write_meta(index, &meta);
	}
	bf_unlock_meta(index);
	return needed;
}

void
bf_mark_incomplete(Relation index)
{
	if (bf_cached_meta(index)->state != BF_INDEX_INCOMPLETE && mark_and_announce(index))
		ereport(
			WARNING, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("bloomfilter index \"%s\" will match every key until it is rebuilt",
				   RelationGetRelationName(index)),
			errdetail(
				"Since it was built, a composite type in its key was altered, or the database has come to fold letter case differently."),
			errhint("REINDEX the index."));
}
