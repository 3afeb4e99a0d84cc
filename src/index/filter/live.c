/*
 * live.c
 *		Probing and adding keys across the layers of an index.
 *
 * Neither reads the metapage as a rule.  A key's first page in the first layer has a
 * mark, which is raised before the key goes into any later layer.
 */
#include "postgres.h"

#include "index/filter/grow.h"
#include "index/filter/live.h"
#include "index/filter/layer_page.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

/* Whether the row was written before every snapshot that this backend holds. */
static bool
predates_snapshots(HeapTuple catalog_row)
{
	return TransactionIdPrecedes(HeapTupleHeaderGetXmin(catalog_row->t_data),
								 TransactionXmin);
}

/* A concurrent build ends by writing to pg_index, and any other to pg_class. */
static bool
was_built_before_snapshots(Relation index)
{
	HeapTuple class =
		SearchSysCache1(RELOID, ObjectIdGetDatum(RelationGetRelid(index)));
	bool before;

	if (!HeapTupleIsValid(class))
		elog(ERROR, "cache lookup failed for relation %u", RelationGetRelid(index));
	before = predates_snapshots(class) && predates_snapshots(index->rd_indextuple);
	ReleaseSysCache(class);
	return before;
}

/* After a promotion, a parallel worker's transaction is newer than its snapshot. */
static inline bool
has_standby_snapshot(void)
{
	return !ActiveSnapshotSet() || GetActiveSnapshot()->takenDuringRecovery;
}

bool
bf_live_is_complete(Relation index)
{
	/* A build leaves out the keys of row versions that a HOT update replaced. */
	if (index->rd_index->indcheckxmin && !predates_snapshots(index->rd_indextuple))
		return false;
	/* It also leaves out deleted rows, which a snapshot on a standby may still see. */
	if (has_standby_snapshot() && !was_built_before_snapshots(index))
		return false;
	return index->rd_index->indisvalid &&
		   !ReindexIsProcessingIndex(RelationGetRelid(index)) &&
		   bf_cached_meta(index)->state == BF_INDEX_COMPLETE;
}

/*
 * A key's predicate lock is on a page number that is made from its hash.  Its real
 * pages would not do, since they change when the index grows.
 */
static BlockNumber
lock_page_of(uint64 hash)
{
	return (BlockNumber) (hash >> 33);
}

void
bf_live_prefetch(Relation index, uint64 hash)
{
	const BfMeta *meta = bf_cached_meta(index);

	for (int i = 0; i < meta->layer_count; i++)
		bf_prefetch_block(index, &meta->layers[i], hash);
}

/* Goes on from a key's first block, which matched. */
static bool
other_blocks_match(Relation index, const BfIndexLayer *layer, uint64 hash)
{
	for (int round = 1; round < layer->base.blocks; round++)
	{
		hash = bf_mix(hash);
		if (!bf_test_block(index, layer, hash, NULL))
			return false;
	}
	return true;
}

static inline bool
layer_matches(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark)
{
	return bf_test_block(index, layer, hash, mark) &&
		   other_blocks_match(index, layer, hash);
}

/* The newer layers are the larger, so the likelier to hold the key. */
static bool
later_layer_matches(Relation index, const BfMeta *meta, int count, uint64 hash)
{
	Assert(count <= meta->layer_count);
	for (int i = count - 1; i > 0; i--)
		if (layer_matches(index, &meta->layers[i], hash, NULL))
			return true;
	return false;
}

/* Reads the metapage again if the mark tells of a layer that our copy lacks. */
static inline const BfMeta *
meta_for_mark(Relation index, const BfMeta *meta, int mark)
{
	if (unlikely(mark > meta->layer_count))
	{
		meta = bf_read_meta(index);
		if (mark > meta->layer_count)
			bf_damaged_page(index, BF_META_PAGE);
	}
	return meta;
}

bool
bf_live_probe(Relation index, uint64 hash)
{
	const BfMeta *meta;
	int mark;

	/*
	 * Lock before reading the bits, so that a writer whose bits we miss finds the lock.
	 */
	if (IsolationIsSerializable())
	{
		PredicateLockPage(index, lock_page_of(hash), GetActiveSnapshot());
		/* Likewise for a writer that marks the index incomplete. */
		if (bf_read_meta(index)->state != BF_INDEX_COMPLETE)
			return true;
	}
	pgstat_count_index_scan(index);

	bf_live_prefetch(index, hash);
	meta = bf_cached_meta(index);
	if (layer_matches(index, &meta->layers[0], hash, &mark))
		return true;
	return later_layer_matches(index, meta_for_mark(index, meta, mark), mark, hash);
}

/* Returns whether the key is new to the layer. */
static bool
add_to_layer(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark)
{
	bool found = bf_set_block(index, layer, hash, mark);

	for (int round = 1; round < layer->base.blocks; round++)
	{
		hash = bf_mix(hash);
		found &= bf_set_block(index, layer, hash, NULL);
	}
	return !found;
}

/* Returns whether the key is new to the index. */
static bool
add_to_grown(Relation index, const BfMeta *meta, uint64 hash)
{
	int mark;

	Assert(meta->layer_count > 1);
	if (layer_matches(index, &meta->layers[0], hash, &mark))
		return false;

	/* Probes stop at the mark, so raise it even if a later layer matches already. */
	meta = meta_for_mark(index, meta, mark);
	if (mark < meta->layer_count)
		bf_raise_mark(index, &meta->layers[0], hash, meta->layer_count);
	return !later_layer_matches(index, meta, meta->layer_count - 1, hash) &&
		   add_to_layer(index, &meta->layers[meta->layer_count - 1], hash, NULL);
}

void
bf_live_add(Relation index, uint64 hash)
{
	const BfMeta *meta = bf_cached_meta(index);
	const BfIndexLayer *newest = &meta->layers[meta->layer_count - 1];
	bool added;

	bf_live_prefetch(index, hash);
	if (newest->base.blocks > 1)
		bf_prefetch_block(index, newest, bf_mix(hash));
	if (meta->layer_count > 1)
		added = add_to_grown(index, meta, hash);
	else
	{
		int mark;

		/* If the index has grown, this one key does the full layer no harm. */
		added = add_to_layer(index, &meta->layers[0], hash, &mark);
		meta_for_mark(index, meta, mark);
	}
	CheckForSerializableConflictIn(index, NULL, lock_page_of(hash));
	if (added)
		bf_grow_if_full(index, hash);
}
