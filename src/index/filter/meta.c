/*
 * meta.c
 *		Reading and writing the metapage.
 */
#include "postgres.h"

#include <float.h>

#include "index/filter/meta.h"

#include "access/generic_xlog.h"
#include "access/xlog.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/sinval.h"
#include "storage/standby.h"

#define META_MAGIC 0x49464C42 /* "BLFI" on a little-endian machine */
#define META_VERSION 2

typedef struct StoredLayer
{
	uint64 capacity;
	double limit;
	BlockNumber first_page; /* read in format 1 only */
	BlockNumber pages;
	uint32 screened;
	uint16 hashes;
	uint16 blocks;
} StoredLayer;

/* What format 2 adds for each layer. */
typedef struct StoredPlace
{
	uint32 id;
	BfExtent extents[BF_LAYER_EXTENTS];
} StoredPlace;

/* The metapage's contents, in the machine's byte order, as in every index. */
typedef struct StoredMeta
{
	uint32 magic;
	uint32 version;
	BfIndexKey key;
	double target;
	double stale_keys;
	uint32 layer_count;
	BlockNumber prepared_pages;
	StoredLayer layers[BF_MAX_LAYERS];
	uint64 checksum; /* of all before it */

	/* Format 1 ends here. */
	BfLastCount last_count;
	FullTransactionId horizon;
	double newest_target;
	double awaited_keys;
	uint64 generation_starts; /* a bit for each layer */
	uint64 last_layer_id;
	StoredPlace places[BF_MAX_LAYERS];
	uint64 second_checksum; /* of all between the two */
} StoredMeta;

#define META_START MAXALIGN(SizeOfPageHeaderData)
#define FORMAT_1_BYTES offsetof(StoredMeta, last_count)

StaticAssertDecl(META_START + sizeof(StoredMeta) <= BLCKSZ && BF_MAX_LAYERS <= 64,
				 "the list of layers must fit the metapage");

static uint64
checksum(const StoredMeta *stored)
{
	return bf_hash_bytes(stored, offsetof(StoredMeta, checksum));
}

static uint64
second_checksum(const StoredMeta *stored)
{
	return bf_hash_bytes((const char *) stored + FORMAT_1_BYTES,
						 offsetof(StoredMeta, second_checksum) - FORMAT_1_BYTES);
}

static int
listed_layers(const BfMeta *meta)
{
	return meta->layer_count + (meta->prepared_pages > 0);
}

/*
 * An index that is not complete stores an empty key type, with its state in place of
 * the fingerprint.  Release 0.1.0 knows of no states, but it too distrusts an index
 * whose stored key is not the one that it expects.
 */
static BfIndexKey
key_to_store(const BfMeta *meta)
{
	if (meta->state != BF_INDEX_COMPLETE)
		return (BfIndexKey){.composites = meta->state};
	Assert(meta->key.type.length > 0);
	return bf_stored_index_key(meta->key);
}

static BfIndexState
state_of(const BfIndexKey *stored)
{
	return stored->type.length > 0 ? BF_INDEX_COMPLETE
								   : (BfIndexState) stored->composites;
}

static bool
is_sound(const StoredMeta *stored)
{
	return stored->magic == META_MAGIC && stored->checksum == checksum(stored) &&
		   (stored->version == 1 || stored->second_checksum == second_checksum(stored));
}

static void
check_stored(Relation index, const StoredMeta *stored)
{
	if (stored->magic == META_MAGIC && stored->version > META_VERSION)
		ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
				errmsg("bloomfilter index \"%s\" has the unknown format version %u",
					   RelationGetRelationName(index), stored->version),
				errhint("REINDEX the index."));
	if (!is_sound(stored))
		bf_damaged_page(index, BF_META_PAGE);
}

static BfIndexLayer
load_layer(const StoredMeta *stored, int number)
{
	const StoredLayer *shape = &stored->layers[number];
	BfIndexLayer layer = {.base = {.bits = shape->pages * BF_PAGE_BITS,
								   .hashes = (uint8) shape->hashes,
								   .blocks = (uint8) shape->blocks,
								   .capacity = shape->capacity,
								   .limit = shape->limit,
								   .screened = (uint16) shape->screened},
						  .starts_generation = number == 0,
						  .extents = {{shape->first_page, shape->pages}}};

	if (stored->version > 1)
	{
		layer.id = stored->places[number].id;
		layer.starts_generation = stored->generation_starts >> number & 1;
		memcpy(layer.extents, stored->places[number].extents, sizeof(layer.extents));
	}
	return layer;
}

static void
load(BfMeta *meta, const StoredMeta *stored)
{
	memset(meta, 0, offsetof(BfMeta, layers));
	meta->is_format_1 = stored->version == 1;
	meta->state = state_of(&stored->key);
	meta->key = stored->key;
	meta->target = meta->newest_target = stored->target;
	meta->stale_keys = stored->stale_keys;
	meta->layer_count = (int) stored->layer_count;
	meta->prepared_pages = stored->prepared_pages;
	for (int i = 0; i < listed_layers(meta); i++)
		meta->layers[i] = load_layer(stored, i);
	if (meta->is_format_1)
		return;
	meta->last_count = stored->last_count;
	meta->horizon = stored->horizon;
	meta->newest_target = stored->newest_target;
	meta->awaited_keys = stored->awaited_keys;
	meta->last_layer_id = (uint32) stored->last_layer_id;
}

BfMeta *
bf_read_meta(Relation index)
{
	Buffer buffer = ReadBuffer(index, BF_META_PAGE);
	const StoredMeta *stored = (StoredMeta *) PageGetContents(BufferGetPage(buffer));

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	check_stored(index, stored);
	if (index->rd_amcache == NULL)
		index->rd_amcache = MemoryContextAlloc(index->rd_indexcxt, sizeof(BfMeta));
	load(index->rd_amcache, stored);
	UnlockReleaseBuffer(buffer);
	return index->rd_amcache;
}

static void
store_format_2(StoredMeta *stored, const BfMeta *meta)
{
	stored->last_count = meta->last_count;
	stored->horizon = meta->horizon;
	stored->newest_target = meta->newest_target;
	stored->awaited_keys = meta->awaited_keys;
	stored->last_layer_id = meta->last_layer_id;
	for (int i = 0; i < listed_layers(meta); i++)
	{
		const BfIndexLayer *layer = &meta->layers[i];

		stored->generation_starts |= (uint64) layer->starts_generation << i;
		stored->places[i].id = layer->id;
		memcpy(stored->places[i].extents, layer->extents, sizeof(layer->extents));
	}
	stored->second_checksum = second_checksum(stored);
}

static void
store(Page page, const BfMeta *meta)
{
	StoredMeta *stored = memset(PageGetContents(page), 0, sizeof(StoredMeta));

	Assert(meta->layer_count > 0 && listed_layers(meta) <= BF_MAX_LAYERS);
	stored->magic = META_MAGIC;
	stored->version = meta->is_format_1 ? 1 : META_VERSION;
	stored->key = key_to_store(meta);
	stored->target = meta->target;
	stored->stale_keys = meta->stale_keys;
	stored->layer_count = meta->layer_count;
	stored->prepared_pages = meta->prepared_pages;
	for (int i = 0; i < listed_layers(meta); i++)
	{
		const BfIndexLayer *layer = &meta->layers[i];

		stored->layers[i] = (StoredLayer){.capacity = layer->base.capacity,
										  .limit = layer->base.limit,
										  .first_page = layer->extents[0].first,
										  .pages = bf_layer_pages(layer),
										  .screened = layer->base.screened,
										  .hashes = layer->base.hashes,
										  .blocks = layer->base.blocks};
	}
	stored->checksum = checksum(stored);
	if (!meta->is_format_1)
		store_format_2(stored, meta);
	((PageHeader) page)->pd_lower =
		META_START + (meta->is_format_1 ? FORMAT_1_BYTES : sizeof(StoredMeta));
}

static void
put_meta(Relation index, ForkNumber fork, BlockNumber existing, const BfMeta *meta)
{
	PGAlignedBlock image;

	PageInit(image.data, BLCKSZ, 0);
	store(image.data, meta);
	bf_put_page(index, fork, BF_META_PAGE, existing, image.data);
}

void
bf_create_meta(Relation index, ForkNumber fork, const BfMeta *meta)
{
	/* ON COMMIT DELETE ROWS, for one, rebuilds an index with no invalidation. */
	if (index->rd_amcache != NULL)
		pfree(index->rd_amcache);
	index->rd_amcache = NULL;
	put_meta(index, fork, 0, meta);
}

void
bf_convert_fork(Relation index, ForkNumber fork)
{
	BlockNumber pages = RelationGetNumberOfBlocksInFork(index, fork);
	StoredMeta stored;
	Buffer buffer;
	BfMeta meta;

	/* A concurrent build that failed may have written nothing. */
	if (pages == 0)
		return;
	buffer = ReadBufferExtended(index, fork, BF_META_PAGE, RBM_NORMAL, NULL);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	memcpy(&stored, PageGetContents(BufferGetPage(buffer)), sizeof(stored));
	UnlockReleaseBuffer(buffer);
	if (stored.version != 1 || !is_sound(&stored))
		return;

	load(&meta, &stored);
	meta.is_format_1 = false;
	/* Nothing tells how many rows were removed, so the next VACUUM must count. */
	meta.last_count.rows_removed_since = FLT_MAX;
	put_meta(index, fork, pages, &meta);
}

void
bf_lock_meta(Relation index, BfMeta *copy)
{
	LockPage(index, BF_META_PAGE, ExclusiveLock);
	*copy = *bf_read_meta(index);
}

#ifdef USE_ASSERT_CHECKING
static bool
holds_growth_lock(Relation index)
{
	LOCKTAG tag;

	SET_LOCKTAG_PAGE(tag, index->rd_lockInfo.lockRelId.dbId,
					 index->rd_lockInfo.lockRelId.relId, BF_META_PAGE);
	return bf_lock_held_by_me(&tag, ExclusiveLock);
}
#endif

void
bf_write_meta(Relation index, const BfMeta *meta)
{
	Buffer buffer = ReadBuffer(index, BF_META_PAGE);
	GenericXLogState *record;

	Assert(holds_growth_lock(index));
	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	record = GenericXLogStart(index);
	store(GenericXLogRegisterBuffer(record, buffer, 0), meta);
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
	bf_read_meta(index);
}

void
bf_unlock_meta(Relation index)
{
	UnlockPage(index, BF_META_PAGE, ExclusiveLock);
}

/*
 * CacheInvalidateRelcache() would not do: its message is sent only after the commit,
 * and not at all after a rollback.
 */
void
bf_announce_meta(Relation index)
{
	SharedInvalidationMessage message;

	memset(&message, 0, sizeof(message));
	message.rc.id = SHAREDINVALRELCACHE_ID;
	message.rc.dbId = MyDatabaseId;
	message.rc.relId = RelationGetRelid(index);
	if (RelationNeedsWAL(index) && XLogStandbyInfoActive())
		LogStandbyInvalidations(1, &message, false);
	SendSharedInvalidMessages(&message, 1);
}
