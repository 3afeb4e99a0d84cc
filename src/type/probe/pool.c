/*
 * pool.c
 *		The stored filters that a statement has been probing.
 */
#include "postgres.h"

#include "core/format.h"
#include "type/probe/pool.h"

#include "miscadmin.h"
#include "utils/hsearch.h"

/* So many filters can wait for their turn in memory, whatever work_mem is. */
#define FILTERS_IN_TURN 2

struct BfPool
{
	MemoryContext context;
	MemoryContextCallback callback;
	dlist_node node;
	dlist_head holders;

	BfPoolEntry first; /* spares most statements the hash table */
	HTAB *entries;     /* all after the first */
	long forget_at;    /* entries */
	BfLru idle; /* the entries that are loaded and not in use, weighed in bytes */
	Size largest_bytes;
	uint64 clock;
};

static dlist_head pools = DLIST_STATIC_INIT(pools);

static void
forget_pool(void *pool)
{
	dlist_delete(&((BfPool *) pool)->node);
}

BfPool *
bf_pool_of(MemoryContext context)
{
	dlist_iter iter;
	BfPool *pool;

	dlist_foreach(iter, &pools)
	{
		pool = dlist_container(BfPool, node, iter.cur);
		if (pool->context == context)
			return pool;
	}
	pool = MemoryContextAllocZero(context, sizeof(BfPool));
	pool->context = context;
	pool->callback = (MemoryContextCallback){.func = forget_pool, .arg = pool};
	dlist_init(&pool->holders);
	dlist_push_head(&pools, &pool->node);
	MemoryContextRegisterResetCallback(context, &pool->callback);
	return pool;
}

dlist_head *
bf_pool_holders(BfPool *pool)
{
	return &pool->holders;
}

static inline Size
work_mem_bytes(void)
{
	return (Size) work_mem * 1024;
}

/* A scan of many filters would otherwise remember every one. */
static void
forget_unloaded(BfPool *pool)
{
	HASH_SEQ_STATUS scan;
	BfPoolEntry *entry;

	hash_seq_init(&scan, pool->entries);
	while ((entry = hash_seq_search(&scan)) != NULL)
		if (entry->filter == NULL && entry->users == 0)
			hash_search(pool->entries, &entry->pointer, HASH_REMOVE, NULL);
	pool->forget_at = hash_get_num_entries(pool->entries) +
					  (long) (work_mem_bytes() / sizeof(BfPoolEntry));
}

static BfPoolEntry *
find_entry(BfPool *pool, const struct varatt_external *pointer)
{
	BfPoolEntry *entry;
	bool found;

	if (!OidIsValid(pool->first.pointer.va_toastrelid))
		pool->first.pointer = *pointer;
	if (memcmp(&pool->first.pointer, pointer, sizeof(*pointer)) == 0)
		return &pool->first;

	if (pool->entries == NULL)
	{
		HASHCTL control = {.keysize = sizeof(*pointer),
						   .entrysize = sizeof(BfPoolEntry),
						   .hcxt = pool->context};

		pool->entries = hash_create("bloom filter pool", 64, &control,
									HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	}
	if (hash_get_num_entries(pool->entries) >= pool->forget_at)
		forget_unloaded(pool);
	entry = hash_search(pool->entries, pointer, HASH_ENTER, &found);
	if (!found)
		*entry = (BfPoolEntry){.pointer = *pointer};
	return entry;
}

BfPoolEntry *
bf_pool_use(BfPool *pool, const struct varatt_external *pointer)
{
	BfPoolEntry *entry = find_entry(pool, pointer);

	if (entry->users++ == 0 && entry->filter != NULL)
		bf_lru_remove(&pool->idle, &entry->idle_node);
	entry->last_used = ++pool->clock;
	if (entry->slices == 0)
		entry->since = pool->clock;
	return entry;
}

void
bf_pool_release(BfPool *pool, BfPoolEntry *entry)
{
	Assert(entry->users > 0);
	if (--entry->users == 0 && entry->filter != NULL)
		bf_lru_add(&pool->idle, &entry->idle_node, entry->pointer.va_rawsize);
}

/* Whether this filter and the idle ones fit in work_mem plus so many of the largest. */
static bool
has_room(const BfPool *pool, Size bytes, int largest_filters)
{
	return pool->idle.weight + bytes <=
		   largest_filters * Max(pool->largest_bytes, bytes) + work_mem_bytes();
}

/*
 * Unloads idle filters, oldest first, until this one fits.  It stops at a filter that
 * was used while this one was being read in slices, since the two are then probed in
 * turn.  Such filters get some extra room.  If that is not enough, this one stays
 * unloaded, unless `must`: in a join that cycles through filters, each would only evict
 * the next.
 */
bool
bf_pool_make_room(BfPool *pool, const BfPoolEntry *entry, bool must)
{
	Size bytes = entry->pointer.va_rawsize;

	while (!has_room(pool, bytes, 1))
	{
		BfPoolEntry *oldest = bf_lru_oldest(BfPoolEntry, idle_node, &pool->idle);

		if (!must && oldest->last_used >= entry->since)
			return has_room(pool, bytes, FILTERS_IN_TURN);
		Assert(oldest->users == 0 && oldest->filter != NULL);
		bf_lru_remove(&pool->idle, &oldest->idle_node);
		pfree(oldest->memory);
		pfree(oldest->filter);
		oldest->filter = NULL;
		oldest->slices = 0;
	}
	return true;
}

void
bf_pool_keep(BfPool *pool, BfPoolEntry *entry, const BfFilter *filter, void *memory)
{
	Size size = BF_FILTER_SIZE(filter->layer_count);

	Assert(entry->users > 0 && entry->filter == NULL);
	entry->filter = memcpy(MemoryContextAlloc(pool->context, size), filter, size);
	entry->memory = memory;
	pool->largest_bytes = Max(pool->largest_bytes, (Size) entry->pointer.va_rawsize);
}
