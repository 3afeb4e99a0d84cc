/*
 * cache.c
 *		The filter that one place in a query is probing.
 */
#include "postgres.h"

#include "core/remove.h"
#include "pg/memory.h"
#include "type/probe/cache.h"
#include "type/value.h"

/* Finding a slice costs about as much as reading this many more TOAST chunks. */
#define CHUNKS_PER_SLICE 4

static void
deselect(BfProbeCache *cache)
{
	if (cache->entry != NULL)
	{
		dlist_delete(&cache->holder_node);
		bf_pool_release(cache->pool, cache->entry);
	}
	cache->entry = NULL;
	cache->filter = NULL;
	cache->identity = NULL;
	cache->is_inline = cache->in_slices = cache->came_back = false;
}

void
bf_cache_init(BfProbeCache *cache, MemoryContext context)
{
	dlist_mutable_iter iter;

	*cache = (BfProbeCache){.context = context, .pool = bf_pool_of(context)};
	cache->scratch = MemoryContextAlloc(context, sizeof(BfFilter));

	/*
	 * Nothing tells a probe that its partition is done.  So as one starts, the others
	 * give up their filters, and those that go on select them again.
	 */
	dlist_foreach_modify(iter, bf_pool_holders(cache->pool))
		deselect(dlist_container(BfProbeCache, holder_node, iter.cur));
}

/* Places the image so that each block of a layer is one cache line. */
static void
load_stored(BfProbeCache *cache, BfStored *stored)
{
	BfFilter *filter = cache->scratch;
	Size before_layers = VARHDRSZ + bf_head_size(filter);
	char *memory =
		bf_alloc_large(cache->context, stored->pointer.va_rawsize + BF_CACHE_LINE);
	char *value = memory + (-((uintptr_t) memory + before_layers)) % BF_CACHE_LINE;

	bf_stored_read_all(stored, (struct varlena *) value);
	bf_attach(filter, (uint8 *) value + VARHDRSZ);
	bf_pool_keep(cache->pool, cache->entry, filter, memory);
}

static struct varlena *
decompress(BfProbeCache *cache, Datum datum)
{
	MemoryContext caller = MemoryContextSwitchTo(cache->context);
	struct varlena *value = bf_value_open(cache->scratch, datum);

	MemoryContextSwitchTo(caller);
	return value;
}

/* A compressed value has no useful slices. */
static void
load_compressed(BfProbeCache *cache, Datum datum)
{
	bf_pool_make_room(cache->pool, cache->entry, true);
	bf_pool_keep(cache->pool, cache->entry, cache->scratch, decompress(cache, datum));
}

/* has_head says that the scratch filter is this one's already. */
static void
select_stored(BfProbeCache *cache, int keys, bool has_head)
{
	BfPoolEntry *entry = cache->entry;
	bool load = (entry->slices + keys) * CHUNKS_PER_SLICE >=
				(int64) (entry->pointer.va_rawsize / TOAST_MAX_CHUNK_SIZE);
	BfStored stored;

	Assert(entry->filter == NULL && entry->users > 0);
	if (load && !bf_pool_make_room(cache->pool, entry, false))
	{
		load = false;
		entry->slices = 0;
	}
	if (has_head && !load)
		return;

	bf_stored_open(&stored, &entry->pointer);
	if (!has_head)
		bf_stored_read_head(&stored, cache->scratch);
	if (load)
		load_stored(cache, &stored);
	entry->slices += stored.slices;
	bf_stored_close(&stored);
}

/* `sliced` is the entry whose head is in the scratch filter, if any. */
static void
select_external(BfProbeCache *cache, Datum datum, int keys, const BfPoolEntry *sliced)
{
	struct varatt_external pointer;
	bool can_slice = bf_is_stored(datum, &pointer);
	bool has_head =
		sliced != NULL && memcmp(&sliced->pointer, &pointer, sizeof(pointer)) == 0;
	BfPoolEntry *entry = cache->entry = bf_pool_use(cache->pool, &pointer);

	dlist_push_head(bf_pool_holders(cache->pool), &cache->holder_node);
	cache->came_back = entry->filter != NULL;
	if (entry->filter == NULL && can_slice)
		select_stored(cache, keys, has_head);
	else if (entry->filter == NULL)
		load_compressed(cache, datum);

	cache->in_slices = entry->filter == NULL;
	cache->filter = cache->in_slices ? cache->scratch : entry->filter;
	if (!cache->in_slices)
		cache->identity = (char *) &entry->pointer;
}

/* Only a column whose storage was changed has these, and they are at most a page. */
static void
select_inline_compressed(BfProbeCache *cache, Datum datum)
{
	const struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	Size size = VARSIZE(value);

	if (cache->compressed != NULL && (VARSIZE(cache->compressed) != size ||
									  memcmp(cache->compressed, value, size) != 0))
	{
		pfree(cache->compressed);
		pfree(cache->expanded);
		cache->compressed = NULL;
	}
	if (cache->compressed == NULL)
	{
		cache->expanded = decompress(cache, datum);
		cache->compressed =
			memcpy(MemoryContextAlloc(cache->context, size), value, size);
	}
	bf_value_open(cache->scratch, PointerGetDatum(cache->expanded));
	cache->filter = cache->scratch;
}

static void
select_inline(BfProbeCache *cache, Datum datum)
{
	const char *value = (char *) bf_value_open(cache->scratch, datum);

	if (cache->head == NULL)
		cache->head = MemoryContextAlloc(cache->context, VARHDRSZ + BF_MAX_HEAD_BYTES);
	cache->identity = value;
	cache->identity_size = VARDATA_ANY(value) - value + bf_head_size(cache->scratch);
	memcpy(cache->head, value, cache->identity_size);
	cache->is_inline = true;
	cache->filter = cache->scratch;
}

void
bf_cache_select(BfProbeCache *cache, Datum datum, int keys)
{
	const BfPoolEntry *sliced = cache->in_slices ? cache->entry : NULL;

	/* Nothing is selected meanwhile, in case of an error that the caller survives. */
	deselect(cache);

	if (VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(datum)))
		select_external(cache, datum, keys, sliced);
	else if (VARATT_IS_COMPRESSED(DatumGetPointer(datum)))
		select_inline_compressed(cache, datum);
	else
		select_inline(cache, datum);
}

void
bf_cache_probe(BfProbeCache *cache, BfHashes hashes, uint8_t *found)
{
	BfStored stored;

	Assert(cache->filter != NULL && bf_is_batch_for(cache->filter, hashes));
	if (!cache->in_slices)
	{
		if (hashes.count == 1)
			found[0] = bf_probe_one(cache->filter, bf_get_hash(hashes, 0));
		else
			bf_probe(cache->filter, hashes, found);
		return;
	}
	bf_stored_open(&stored, &cache->entry->pointer);
	for (size_t i = 0; i < hashes.count; i++)
		found[i] = bf_probe_stored(cache->filter, bf_get_hash(hashes, i),
								   bf_stored_fetch, &stored);
	cache->entry->slices += stored.slices;
	bf_stored_close(&stored);
}

uint64
bf_cache_count(BfProbeCache *cache, BfHash hash)
{
	BfStored stored;
	uint64 copies;

	Assert(cache->filter != NULL);
	if (!cache->in_slices)
		return bf_count(cache->filter, hash, NULL, NULL);
	bf_stored_open(&stored, &cache->entry->pointer);
	copies = bf_count(cache->filter, hash, bf_stored_fetch, &stored);
	cache->entry->slices += stored.slices;
	bf_stored_close(&stored);
	return copies;
}
