/*
 * map.c
 *		The metapage of a bloommap index, and each backend's copy of it.
 */
#include "postgres.h"

#include "core/hash.h"
#include "index/buffer_hint.h"
#include "index/map/directory.h"
#include "pg/compat.h"

#include "access/generic_xlog.h"
#include "common/pg_prng.h"
#include "utils/memutils.h"

#define META_MAGIC 0x4D464C42 /* "BLFM" on a little-endian machine */
#define META_FORMAT 1

#define META_START MAXALIGN(SizeOfPageHeaderData)

StaticAssertDecl(META_START + sizeof(BfMapMeta) <= BLCKSZ, "the runs must fit a page");

static dlist_head maps = DLIST_STATIC_INIT(maps);

static void
forget_map(void *map)
{
	dlist_delete(&((BfMap *) map)->node);
}

static BfMap *
find_or_add_map(Relation index)
{
	MemoryContext context;
	dlist_iter place;
	BfMap *map;

	dlist_foreach(place, &maps)
	{
		map = dlist_container(BfMap, node, place.cur);
		if (MemoryContextGetParent(map->context) == index->rd_indexcxt)
			return map;
	}
	context =
		AllocSetContextCreate(index->rd_indexcxt, "bloommap", ALLOCSET_SMALL_SIZES);
	map = MemoryContextAllocZero(context, sizeof(BfMap));
	map->context = context;
	map->callback = (MemoryContextCallback){.func = forget_map, .arg = map};
	MemoryContextRegisterResetCallback(context, &map->callback);
	dlist_push_head(&maps, &map->node);
	return map;
}

/*
 * The server frees rd_amcache at any invalidation, even while we are using the map.  So
 * that holds only a pointer, and its loss tells us that the index may have a new file.
 */
BfMap *
bf_get_map(Relation index)
{
	if (unlikely(index->rd_amcache == NULL))
	{
		BfMap *map = find_or_add_map(index);
		uint64 file =
			bf_hash_bytes(&bf_relation_file(index), sizeof(bf_relation_file(index)));

		/* A copy to another tablespace keeps its identity, and can be rolled back. */
		if (file != map->file)
			map->meta.identity = 0;
		map->file = file;
		map->index = index;
		map->tail = (BfListTail){0};
		index->rd_amcache = MemoryContextAlloc(index->rd_indexcxt, sizeof(BfMap *));
		*(BfMap **) index->rd_amcache = map;
	}
	return *(BfMap **) index->rd_amcache;
}

static size_t
meta_size(const BfMapMeta *meta)
{
	return offsetof(BfMapMeta, runs) + meta->run_count * sizeof(BfRun);
}

static uint64
checksum(const BfMapMeta *meta)
{
	return bf_hash_bytes(&meta->identity,
						 meta_size(meta) - offsetof(BfMapMeta, identity));
}

static void
take_copy(BfMap *map, const BfMapMeta *stored)
{
	if (stored->magic == META_MAGIC && stored->format != META_FORMAT)
		ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
				errmsg("bloommap index \"%s\" has the unknown format version %u",
					   RelationGetRelationName(map->index), stored->format),
				errhint("REINDEX the index."));
	if (stored->magic != META_MAGIC || stored->run_count > BF_MAX_RUNS ||
		stored->checksum != checksum(stored))
		bf_damaged_page(map->index, BF_META_PAGE);

	if (stored->identity != map->meta.identity)
		map->tail = (BfListTail){0};
	bf_carry_over_directories(map, stored);
	memcpy(&map->meta, stored, meta_size(stored));
}

void
bf_read_map_meta(BfMap *map, Snapshot snapshot)
{
	Buffer buffer = bf_pin_page(map->index, BF_META_PAGE);
	Page page = BufferGetPage(buffer);
	const BfMapMeta *stored = (BfMapMeta *) PageGetContents(page);

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	bf_test_for_old_snapshot(snapshot, map->index, page);
	if (map->meta.magic == 0 ||
		memcmp(stored, &map->meta, offsetof(BfMapMeta, hash_version)) != 0)
		take_copy(map, stored);
	UnlockReleaseBuffer(buffer);
	map->outdated = 0;
}

/* A page changes hands only after the metapage has changed. */
bool
bf_catch_up(BfMap *map, Snapshot snapshot)
{
	BlockNumber page = map->outdated;
	uint64 changes = map->meta.changes;

	if (likely(page == 0))
		return false;
	bf_read_map_meta(map, snapshot);
	if (map->meta.changes == changes)
		bf_damaged_page(map->index, page);
	return true;
}

static void
store(Page page, BfMapMeta *meta)
{
	meta->changes++;
	meta->checksum = checksum(meta);
	memcpy(PageGetContents(page), meta, meta_size(meta));
	((PageHeader) page)->pd_lower = (LocationIndex) (META_START + meta_size(meta));
}

void
bf_create_map(Relation index, ForkNumber fork, uint64 hash_version)
{
	BfMapMeta meta = {.magic = META_MAGIC,
					  .format = META_FORMAT,
					  .identity = pg_prng_uint64(&pg_global_prng_state),
					  .hash_version = hash_version,
					  .list_start = BF_LIST_PAGES};
	PGAlignedBlock image;

	/* ON COMMIT DELETE ROWS, for one, rebuilds an index with no invalidation. */
	bf_get_map(index)->tail = (BfListTail){0};

	PageInit(image.data, BLCKSZ, 0);
	store(image.data, &meta);
	bf_put_page(index, fork, BF_META_PAGE, 0, image.data);
}

void
bf_write_map_meta(BfMap *map, BfMapMeta *meta)
{
	Buffer buffer = ReadBuffer(map->index, BF_META_PAGE);
	GenericXLogState *record;

	Assert(meta->changes == map->meta.changes);
	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	record = GenericXLogStart(map->index);
	store(GenericXLogRegisterBuffer(record, buffer, 0), meta);
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
	bf_read_map_meta(map, NULL);
}
