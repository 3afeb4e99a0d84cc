/*
 * live.c
 *		Probing and adding keys across the layers of an index.
 *
 * Neither reads the metapage as a rule.  A key's first page in a generation has a mark,
 * which is raised before the key goes into a later layer or a later generation.  Where
 * a mark or a page's owner shows that our copy of the metapage is out of date, we read
 * it again and start over.
 */
#include "postgres.h"

#include "index/filter/grow.h"
#include "index/filter/live.h"
#include "index/filter/layer_page.h"
#include "index/rebuild.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/index.h"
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

bool
bf_predates_layers(const BfMeta *meta)
{
	return ActiveSnapshotSet() &&
		   (bf_snapshot_is_too_old(GetActiveSnapshot()) ||
			(FullTransactionIdIsValid(meta->horizon) &&
			 bf_predates_horizon(GetActiveSnapshot(), meta->horizon)));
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

/* `mark` is as for bf_test_block(). */
static inline BfBlockAnswer
test_layer(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark)
{
	BfBlockAnswer answer = bf_test_block(index, layer, hash, mark);

	for (int round = 1; answer == BF_BITS_SET && round < layer->base.blocks; round++)
	{
		hash = bf_mix(hash);
		answer = bf_test_block(index, layer, hash, NULL);
	}
	return answer;
}

/* Tests the layers after `first`.  The newer are the larger, so the likelier. */
static inline BfBlockAnswer
test_later_layers(Relation index, const BfIndexLayer *first, int count, uint64 hash)
{
	BfBlockAnswer answer = BF_BITS_CLEAR;

	for (int i = count - 1; i > 0 && answer == BF_BITS_CLEAR; i--)
		answer = test_layer(index, first + i, hash, NULL);
	return answer;
}

/* Whether the list has all that this mark of the layer at `first` tells of. */
static inline bool
explains_mark(const BfMeta *meta, int first, int mark)
{
	int end = first + 1;

	while (end < meta->layer_count && !meta->layers[end].starts_generation)
		end++;
	return bf_marked_layers(mark) <= end - first &&
		   ((mark & BF_MARK_SEALED) == 0 || end < meta->layer_count);
}

/*
 * A layer is listed before any mark tells of it, so the new copy must explain this one.
 */
static pg_noinline void
catch_up_with_mark(Relation index, uint32 id, int mark)
{
	const BfMeta *meta = bf_read_meta(index);

	for (int i = 0; i < meta->layer_count; i++)
		if (meta->layers[i].id == id && meta->layers[i].starts_generation &&
			!explains_mark(meta, i, mark))
			bf_damaged_page(index, BF_META_PAGE);
}

/* If this is false, `meta` has been read again. */
static inline bool
knows_mark(Relation index, const BfMeta *meta, int first, int mark)
{
	if (likely(mark == 1 || explains_mark(meta, first, mark)))
		return true;
	catch_up_with_mark(index, meta->layers[first].id, mark);
	return false;
}

/* Tests the generation that starts at `first`, and those that its seal leads to. */
static inline BfBlockAnswer
test_generations(Relation index, const BfMeta *meta, int first, uint64 hash)
{
	for (;;)
	{
		const BfIndexLayer *layer = &meta->layers[first];
		int mark;
		BfBlockAnswer answer = test_layer(index, layer, hash, &mark);

		if (answer != BF_BITS_CLEAR)
			return answer;
		if (!knows_mark(index, meta, first, mark))
			return BF_LAYER_GONE;
		answer = test_later_layers(index, layer, bf_marked_layers(mark), hash);
		if (answer != BF_BITS_CLEAR || (mark & BF_MARK_SEALED) == 0)
			return answer;
		do
			first++;
		while (!meta->layers[first].starts_generation);
	}
}

bool
bf_live_probe(Relation index, uint64 hash)
{
	const BfMeta *meta;
	BfBlockAnswer answer;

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
	bf_live_prefetch(index, hash);
	meta = bf_cached_meta(index);
	do
		answer = test_generations(index, meta, 0, hash);
	while (unlikely(answer == BF_LAYER_GONE));
	return answer == BF_BITS_SET || bf_predates_layers(meta);
}

bool
bf_newest_generation_has(Relation index, uint64 hash)
{
	const BfMeta *meta = bf_cached_meta(index);

	return test_generations(index, meta, bf_newest_generation(meta), hash) ==
		   BF_BITS_SET;
}

/* BF_BITS_CLEAR if the key was new to the layer. */
static BfBlockAnswer
add_to_layer(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark)
{
	BfBlockAnswer answer = bf_set_block(index, layer, hash, mark);

	for (int round = 1; answer != BF_LAYER_GONE && round < layer->base.blocks; round++)
	{
		BfBlockAnswer next;

		hash = bf_mix(hash);
		next = bf_set_block(index, layer, hash, NULL);
		if (next != BF_BITS_SET)
			answer = next;
	}
	return answer;
}

/*
 * The mark is read with the key's first block.  If it has no seal then, the row is in
 * the table before a rebuild starts to read it, and the generation may take the key.
 */
static BfBlockAnswer
add_to_generation(Relation index, const BfMeta *meta, int first, uint64 hash)
{
	const BfIndexLayer *layer = &meta->layers[first];
	int count = meta->layer_count - first;
	int mark;
	BfBlockAnswer answer = count == 1 ? add_to_layer(index, layer, hash, &mark)
									  : test_layer(index, layer, hash, &mark);

	if (answer == BF_LAYER_GONE || !knows_mark(index, meta, first, mark))
		return BF_LAYER_GONE;
	if (count == 1 || answer == BF_BITS_SET)
		return answer;

	/* Probes stop at the mark, so raise it even if a later layer matches already. */
	if (mark < count && !bf_raise_mark(index, layer, bf_page_of(layer, hash), count))
		return BF_LAYER_GONE;
	answer = test_later_layers(index, layer, count - 1, hash);
	return answer == BF_BITS_CLEAR ? add_to_layer(index, layer + count - 1, hash, NULL)
								   : answer;
}

/* Probes come to the newest generation only through the seals of all before it. */
static BfBlockAnswer
try_to_add(Relation index, const BfMeta *meta, uint64 hash)
{
	int newest = bf_newest_generation(meta);

	for (const BfIndexLayer *layer = meta->layers; layer < meta->layers + newest;
		 layer++)
		if (layer->starts_generation &&
			!bf_raise_mark(index, layer, bf_page_of(layer, hash), BF_MARK_SEALED))
			return BF_LAYER_GONE;
	return add_to_generation(index, meta, newest, hash);
}

void
bf_live_add(Relation index, uint64 hash)
{
	const BfMeta *meta = bf_cached_meta(index);
	const BfIndexLayer *newest = &meta->layers[meta->layer_count - 1];
	BfBlockAnswer answer;

	bf_live_prefetch(index, hash);
	if (newest->base.blocks > 1)
		bf_prefetch_block(index, newest, bf_mix(hash));
	do
		answer = try_to_add(index, meta, hash);
	while (unlikely(answer == BF_LAYER_GONE));
	CheckForSerializableConflictIn(index, NULL, lock_page_of(hash));
	if (answer == BF_BITS_CLEAR)
		bf_grow_if_full(index, hash);
}
