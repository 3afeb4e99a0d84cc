/*
 * meta.c
 *		Reading and writing the metapage.
 */
#include "postgres.h"

#include "index/filter/meta.h"

#include "access/generic_xlog.h"
#include "storage/lmgr.h"

#define META_MAGIC 0x49464C42 /* "BLFI" on a little-endian machine */
#define META_VERSION 1

typedef struct StoredLayer
{
	uint64 capacity;
	double limit;
	BlockNumber first_page;
	BlockNumber pages;
	uint32 screened;
	uint16 hashes;
	uint16 blocks;
} StoredLayer;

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
} StoredMeta;

#define META_END (MAXALIGN(SizeOfPageHeaderData) + sizeof(StoredMeta))

StaticAssertDecl(META_END <= BLCKSZ, "the list of layers must fit the metapage");

static uint64
checksum(const StoredMeta *stored)
{
	return bf_hash_bytes(stored, offsetof(StoredMeta, checksum));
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

static void
check_stored(Relation index, const StoredMeta *stored)
{
	if (stored->magic == META_MAGIC && stored->version != META_VERSION)
		ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
				errmsg("bloomfilter index \"%s\" has the unknown format version %u",
					   RelationGetRelationName(index), stored->version),
				errhint("REINDEX the index."));
	if (stored->magic != META_MAGIC || stored->checksum != checksum(stored))
		bf_damaged_page(index, BF_META_PAGE);
}

BfMeta *
bf_read_meta(Relation index)
{
	Buffer buffer = ReadBuffer(index, BF_META_PAGE);
	const StoredMeta *stored = (StoredMeta *) PageGetContents(BufferGetPage(buffer));
	BfMeta *meta = index->rd_amcache;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	check_stored(index, stored);
	if (meta == NULL)
		index->rd_amcache = meta =
			MemoryContextAlloc(index->rd_indexcxt, sizeof(BfMeta));
	meta->state = state_of(&stored->key);
	meta->key = stored->key;
	meta->target = stored->target;
	meta->stale_keys = stored->stale_keys;
	meta->layer_count = (int) stored->layer_count;
	meta->prepared_pages = stored->prepared_pages;
	for (int i = 0; i < listed_layers(meta); i++)
	{
		const StoredLayer *layer = &stored->layers[i];

		meta->layers[i].first_page = layer->first_page;
		meta->layers[i].base = (BfLayer){.bits = layer->pages * BF_PAGE_BITS,
										 .hashes = (uint8) layer->hashes,
										 .blocks = (uint8) layer->blocks,
										 .capacity = layer->capacity,
										 .limit = layer->limit,
										 .screened = (uint16) layer->screened};
	}
	UnlockReleaseBuffer(buffer);
	return meta;
}

static void
store(Page page, const BfMeta *meta)
{
	StoredMeta *stored = memset(PageGetContents(page), 0, sizeof(StoredMeta));

	Assert(meta->layer_count > 0 && listed_layers(meta) <= BF_MAX_LAYERS);
	stored->magic = META_MAGIC;
	stored->version = META_VERSION;
	stored->key = key_to_store(meta);
	stored->target = meta->target;
	stored->stale_keys = meta->stale_keys;
	stored->layer_count = meta->layer_count;
	stored->prepared_pages = meta->prepared_pages;
	for (int i = 0; i < listed_layers(meta); i++)
	{
		const BfLayer *layer = &meta->layers[i].base;

		stored->layers[i] = (StoredLayer){.capacity = layer->capacity,
										  .limit = layer->limit,
										  .first_page = meta->layers[i].first_page,
										  .pages = bf_layer_pages(&meta->layers[i]),
										  .screened = layer->screened,
										  .hashes = layer->hashes,
										  .blocks = layer->blocks};
	}
	stored->checksum = checksum(stored);
	((PageHeader) page)->pd_lower = META_END;
}

void
bf_create_meta(Relation index, ForkNumber fork, const BfMeta *meta)
{
	PGAlignedBlock image;

	/* ON COMMIT DELETE ROWS, for one, rebuilds an index with no invalidation. */
	if (index->rd_amcache != NULL)
		pfree(index->rd_amcache);
	index->rd_amcache = NULL;

	PageInit(image.data, BLCKSZ, 0);
	store(image.data, meta);
	bf_put_page(index, fork, BF_META_PAGE, 0, image.data);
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
