/*
 * upkeep.c
 *		The upkeep lock, the draft of the metapage, and finding free pages.
 */
#include "postgres.h"

#include "index/map/directory.h"
#include "index/map/upkeep.h"

#include "port/pg_bitutils.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

BfUpkeep *
bf_begin_upkeep(BfMap *map, bool wait)
{
	MemoryContext context;
	BfUpkeep *upkeep;

	if (wait)
		LockPage(map->index, BF_META_PAGE, ExclusiveLock);
	else if (!ConditionalLockPage(map->index, BF_META_PAGE, ExclusiveLock))
		return NULL;
	bf_read_map_meta(map, NULL);

	context = AllocSetContextCreate(CurrentMemoryContext, "bloommap upkeep",
									ALLOCSET_DEFAULT_SIZES);
	upkeep = MemoryContextAlloc(context, sizeof(BfUpkeep));
	*upkeep = (BfUpkeep){.map = map, .context = context, .draft = map->meta};
	upkeep->caller = MemoryContextSwitchTo(context);
	return upkeep;
}

/* Under the lock the metapage cannot be out of date, so another's page is damage. */
static void
require_whole_reads(const BfMap *map)
{
	if (map->outdated != 0)
		bf_damaged_page(map->index, map->outdated);
}

void
bf_commit_upkeep(BfUpkeep *upkeep)
{
	BfMapMeta *draft = &upkeep->draft;
	uint32 kept = 0;

	require_whole_reads(upkeep->map);
	for (uint32 place = 0; place < draft->run_count; place++)
		if (bf_run_pages(&draft->runs[place]) > 0)
			draft->runs[kept++] = draft->runs[place];
	draft->run_count = kept;
	bf_write_map_meta(upkeep->map, draft);
}

void
bf_end_upkeep(BfUpkeep *upkeep)
{
	UnlockPage(upkeep->map->index, BF_META_PAGE, ExclusiveLock);
	MemoryContextSwitchTo(upkeep->caller);
	MemoryContextDelete(upkeep->context);
}

static void
mark_used(const BfMap *map, uint8 *is_used, BlockNumber size, const BlockNumber *blocks,
		  uint32 count)
{
	for (uint32 i = 0; i < count; i++)
	{
		if (unlikely(blocks[i] >= size))
			bf_damaged_page(map->index, blocks[i]);
		is_used[blocks[i] / 8] |= 1 << (blocks[i] % 8);
	}
}

static void
mark_run(BfMap *map, int place, uint8 *is_used, BlockNumber size)
{
	const BfRun *run = &map->meta.runs[place];
	const BfNode *root = bf_get_root(map, place);
	const BfNode *leaf;
	uint32 page = run->first_page;

	if (root == NULL)
		return;
	mark_used(map, is_used, size, &run->directory, 1);
	mark_used(map, is_used, size, root->blocks, root->count);
	while (page < run->page_count &&
		   (leaf = bf_get_leaf(map, place, page / BF_NODE_ENTRIES)) != NULL)
	{
		uint32 first = page % BF_NODE_ENTRIES;

		mark_used(map, is_used, size, leaf->blocks + first, leaf->count - first);
		page += leaf->count - first;
	}
}

/* A list block of 0 is not in use yet, and marks the metapage once more. */
static uint8 *
find_used_pages(BfMap *map, BlockNumber size)
{
	uint8 *is_used = palloc0(size / 8 + 1);

	is_used[0] = 1 << BF_META_PAGE;
	mark_used(map, is_used, size, map->meta.list_blocks, BF_LIST_PAGES);
	for (int run = 0; run < (int) map->meta.run_count; run++)
		mark_run(map, run, is_used, size);
	return is_used;
}

/* Pages that a commit gives up count as used until the lock is taken again. */
static BlockNumber
take_free_block(BfUpkeep *upkeep)
{
	if (upkeep->is_used == NULL)
	{
		upkeep->surveyed = upkeep->size = RelationGetNumberOfBlocks(upkeep->map->index);
		upkeep->is_used = find_used_pages(upkeep->map, upkeep->size);
		require_whole_reads(upkeep->map);
	}
	while (upkeep->next_try < upkeep->surveyed)
	{
		BlockNumber block = upkeep->next_try++;

		if (upkeep->is_used[block / 8] == PG_UINT8_MAX)
			upkeep->next_try = block / 8 * 8 + 8;
		else if ((upkeep->is_used[block / 8] >> (block % 8) & 1) == 0)
			return block;
	}
	return upkeep->size;
}

BlockNumber
bf_write_free_page(BfUpkeep *upkeep, BfMapPage *page, size_t used)
{
	BlockNumber block = take_free_block(upkeep);

	bf_set_page_header((char *) page, offsetof(BfMapPage, body) + used);
	bf_put_page(upkeep->map->index, MAIN_FORKNUM, block, upkeep->size, (char *) page);
	upkeep->size = Max(upkeep->size, block + 1);
	return block;
}

BlockNumber
bf_count_used_pages(BfMap *map, BlockNumber size)
{
	uint8 *is_used = find_used_pages(map, size);
	uint64 count = pg_popcount((char *) is_used, (int) (size / 8 + 1));

	pfree(is_used);
	return (BlockNumber) count;
}
