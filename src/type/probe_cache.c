/*
 * probe_cache.c
 *		The filters that one place in a query has been probing.
 */
#include "postgres.h"

#include "type/memory.h"
#include "type/probe_cache.h"
#include "type/value.h"

#include "miscadmin.h"
#include "utils/hsearch.h"

/* Finding a slice costs about as much as reading this many more TOAST chunks. */
#define CHUNKS_PER_SLICE 4

struct BfCacheEntry
{
	struct varatt_external pointer; /* the hash key */
	int64 slices;                   /* paid for since `since` */
	uint64 since;
	uint64 last_used;

	/* If loaded.  The filter has only the layers that it needs. */
	BfFilter *filter;
	void *memory;
	Size bytes;
	dlist_node node;
};

static inline Size
work_mem_bytes(void)
{
	return (Size) work_mem * 1024;
}

void
bf_cache_init(BfProbeCache *cache, MemoryContext context)
{
	*cache = (BfProbeCache){.context = context};
	cache->scratch = MemoryContextAlloc(context, sizeof(BfFilter));
	dlist_init(&cache->loaded);
}

static void
unload(BfProbeCache *cache, BfCacheEntry *entry)
{
	dlist_delete(&entry->node);
	cache->loaded_bytes -= entry->bytes;
	if (entry->bytes == cache->largest_bytes)
		cache->largest_bytes = 0;
	pfree(entry->memory);
	pfree(entry->filter);
	entry->filter = NULL;
	entry->slices = 0;
}

/* A scan of many filters would otherwise remember every one. */
static void
forget_unloaded(BfProbeCache *cache)
{
	HASH_SEQ_STATUS scan;
	BfCacheEntry *entry;

	hash_seq_init(&scan, cache->entries);
	while ((entry = hash_seq_search(&scan)) != NULL)
		if (entry->filter == NULL)
			hash_search(cache->entries, &entry->pointer, HASH_REMOVE, NULL);
}

static BfCacheEntry *
find_entry(BfProbeCache *cache, const struct varatt_external *pointer)
{
	BfCacheEntry *entry;
	bool found = false;

	if (cache->first == NULL)
		entry = cache->first = MemoryContextAlloc(cache->context, sizeof(BfCacheEntry));
	else if (memcmp(&cache->first->pointer, pointer, sizeof(*pointer)) == 0)
		return cache->first;
	else
	{
		if (cache->entries == NULL)
		{
			HASHCTL control = {.keysize = sizeof(*pointer),
							   .entrysize = sizeof(BfCacheEntry),
							   .hcxt = cache->context};

			cache->entries = hash_create("bloom filter cache", 64, &control,
										 HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
		}
		if ((Size) hash_get_num_entries(cache->entries) * sizeof(BfCacheEntry) >
			work_mem_bytes())
			forget_unloaded(cache);
		entry = hash_search(cache->entries, pointer, HASH_ENTER, &found);
	}
	if (!found)
		*entry = (BfCacheEntry){.pointer = *pointer};
	return entry;
}

/*
 * Keeps the loaded filters, but for the largest, within work_mem.  A filter that
 * was used while this one was paying for slices stays, unless `must`: in a join
 * that cycles through more filters than fit, each would only evict the next.
 */
static bool
make_room(BfProbeCache *cache, const BfCacheEntry *entry, Size bytes, bool must)
{
	while (cache->loaded_bytes + bytes - Max(cache->largest_bytes, bytes) >
		   work_mem_bytes())
	{
		BfCacheEntry *oldest = dlist_tail_element(BfCacheEntry, node, &cache->loaded);

		if (!must && oldest->last_used >= entry->since)
			return false;
		unload(cache, oldest);
	}
	return true;
}

/* Takes over the memory, in which the filter's layers lie. */
static void
keep(BfProbeCache *cache, BfCacheEntry *entry, const BfFilter *filter, void *memory)
{
	Size size = BF_FILTER_SIZE(filter->layer_count);

	entry->filter = memcpy(MemoryContextAlloc(cache->context, size), filter, size);
	entry->memory = memory;
	entry->bytes = entry->pointer.va_rawsize;
	cache->loaded_bytes += entry->bytes;
	cache->largest_bytes = Max(cache->largest_bytes, entry->bytes);
	dlist_push_head(&cache->loaded, &entry->node);
}

/* Places the image so that each block of a layer is one cache line. */
static void
load_stored(BfProbeCache *cache, BfCacheEntry *entry, BfStored *stored)
{
	BfFilter *filter = cache->scratch;
	Size before_layers = VARHDRSZ + bf_head_size(filter);
	char *memory =
		bf_alloc_large(cache->context, entry->pointer.va_rawsize + BF_CACHE_LINE);
	char *value = memory + (-((uintptr_t) memory + before_layers)) % BF_CACHE_LINE;

	bf_stored_read_all(stored, (struct varlena *) value);
	bf_attach(filter, (uint8 *) value + VARHDRSZ);
	keep(cache, entry, filter, memory);
}

/* A compressed value has no useful slices. */
static void
load_compressed(BfProbeCache *cache, BfCacheEntry *entry, Datum datum)
{
	MemoryContext caller;
	struct varlena *value;

	make_room(cache, entry, entry->pointer.va_rawsize, true);
	caller = MemoryContextSwitchTo(cache->context);
	value = bf_value_open(cache->scratch, datum);
	MemoryContextSwitchTo(caller);
	keep(cache, entry, cache->scratch, value);
}

/* has_head says that the scratch filter is this one's already. */
static void
select_stored(BfProbeCache *cache, BfCacheEntry *entry, int keys, bool has_head)
{
	Size size = entry->pointer.va_rawsize;
	bool load;
	BfStored stored;

	if (entry->slices == 0)
		entry->since = cache->clock;
	load = (entry->slices + keys) * CHUNKS_PER_SLICE >=
		   (int64) (size / TOAST_MAX_CHUNK_SIZE);
	if (load && !make_room(cache, entry, size, false))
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
		load_stored(cache, entry, &stored);
	entry->slices += stored.slices;
	bf_stored_close(&stored);
}

/* Only a column whose storage was changed has these, and they are at most a page. */
static BfCacheEntry *
select_inline_compressed(BfProbeCache *cache, Datum datum)
{
	const struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	BfCacheEntry *entry = cache->compressed;
	Size size = VARSIZE(value);

	/* A copy of the compressed bytes follows the entry, and identifies it. */
	if (entry != NULL &&
		(VARSIZE(entry + 1) != size || memcmp(entry + 1, value, size) != 0))
	{
		if (entry->filter != NULL)
			unload(cache, entry);
		pfree(entry);
		entry = cache->compressed = NULL;
	}
	if (entry == NULL)
	{
		entry = MemoryContextAllocZero(cache->context, sizeof(BfCacheEntry) + size);
		entry->pointer.va_rawsize = (int32) toast_raw_datum_size(datum);
		memcpy(entry + 1, value, size);
		cache->compressed = entry;
	}
	if (entry->filter == NULL)
		load_compressed(cache, entry, datum);
	return entry;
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
	const char *value = DatumGetPointer(datum);
	BfCacheEntry *sliced = cache->in_slices ? cache->entry : NULL;
	struct varatt_external pointer;
	BfCacheEntry *entry;

	/* Nothing is selected meanwhile, in case of an error that the caller survives. */
	cache->entry = NULL;
	cache->identity = NULL;
	cache->is_inline = cache->in_slices = false;
	cache->clock++;

	if (VARATT_IS_EXTERNAL_ONDISK(value))
	{
		bool can_slice = bf_is_stored(datum, &pointer);
		bool has_head =
			sliced != NULL && memcmp(&sliced->pointer, &pointer, sizeof(pointer)) == 0;

		entry = find_entry(cache, &pointer);
		if (entry->filter == NULL && can_slice)
			select_stored(cache, entry, keys, has_head);
		else if (entry->filter == NULL)
			load_compressed(cache, entry, datum);
	}
	else if (VARATT_IS_COMPRESSED(value))
		entry = select_inline_compressed(cache, datum);
	else
	{
		select_inline(cache, datum);
		return;
	}

	cache->entry = entry;
	cache->in_slices = entry->filter == NULL;
	cache->filter = cache->in_slices ? cache->scratch : entry->filter;
	if (!cache->in_slices)
	{
		entry->last_used = cache->clock;
		dlist_move_head(&cache->loaded, &entry->node);
		if (entry != cache->compressed)
			cache->identity = (char *) &entry->pointer;
	}
}

void
bf_cache_probe(BfProbeCache *cache, const uint64_t *hashes, size_t count,
			   uint8_t *found)
{
	BfStored stored;

	if (!cache->in_slices)
	{
		if (count == 1)
			found[0] = bf_probe_one(cache->filter, hashes[0]);
		else
			bf_probe(cache->filter, hashes, count, found);
		return;
	}
	bf_stored_open(&stored, &cache->entry->pointer);
	for (size_t i = 0; i < count; i++)
		found[i] = bf_probe_stored(cache->filter, hashes[i], bf_stored_fetch, &stored);
	cache->entry->slices += stored.slices;
	bf_stored_close(&stored);
}
