/*
 * directory.c
 *		Where a run's pages are, and the first pair of each.
 */
#include "postgres.h"

#include "index/map/directory.h"

#define ENTRY_BYTES (sizeof(BfPair) + sizeof(BlockNumber))

/* What has been read of one run's directory.  A node is NULL until then. */
typedef struct BfDirectory
{
	BfNode *root;
	uint32 leaf_room;
	BfNode *leaves[FLEXIBLE_ARRAY_MEMBER];
} BfDirectory;

static uint32
leaf_count(const BfRun *run)
{
	return (run->page_count + BF_NODE_ENTRIES - 1) / BF_NODE_ENTRIES;
}

BfNode *
bf_new_node(MemoryContext context, uint32 room)
{
	BfNode *node = MemoryContextAlloc(context, sizeof(BfNode) + room * ENTRY_BYTES);

	node->count = 0;
	node->blocks = (BlockNumber *) (node->firsts + room);
	return node;
}

static uint64
checksum(const BfMap *map, const BfMapPage *page, uint32 count)
{
	return bf_hash_next(
		bf_owner_seed(map, page->owner),
		bf_hash_bytes(page->body + sizeof(uint64), count * ENTRY_BYTES));
}

size_t
bf_store_node(const BfMap *map, const BfNode *node, BfMapPage *page)
{
	uint8 *firsts = page->body + sizeof(uint64);

	Assert(node->count > 0 && node->count <= BF_NODE_ENTRIES);
	memcpy(firsts, node->firsts, node->count * sizeof(BfPair));
	memcpy(firsts + node->count * sizeof(BfPair), node->blocks,
		   node->count * sizeof(BlockNumber));
	bf_store(page->body, sizeof(uint64), checksum(map, page, node->count));
	return sizeof(uint64) + node->count * ENTRY_BYTES;
}

static BfNode *
read_node(BfMap *map, BlockNumber block, BfOwner owner, uint32 count)
{
	Buffer buffer = bf_open_owned_page(map, block, owner);
	const BfMapPage *page;
	BfNode *node;

	Assert(count > 0 && count <= BF_NODE_ENTRIES);
	if (!BufferIsValid(buffer))
		return NULL;
	page = bf_map_page(buffer);
	if (bf_load(page->body, sizeof(uint64)) != checksum(map, page, count))
		bf_damaged_page(map->index, block);
	node = bf_new_node(map->context, count);
	node->count = count;
	memcpy(node->firsts, page->body + sizeof(uint64), count * ENTRY_BYTES);
	UnlockReleaseBuffer(buffer);
	return node;
}

/* Makes sure that there is room for the run's leaves. */
static BfDirectory *
get_directory(BfMap *map, int run)
{
	BfDirectory *old = map->directories[run];
	uint32 leaves = leaf_count(&map->meta.runs[run]);
	BfDirectory *new;

	Assert(run >= 0 && run < (int) map->meta.run_count && leaves > 0);
	if (likely(old != NULL && old->leaf_room >= leaves))
		return old;
	new = MemoryContextAllocZero(map->context,
								 sizeof(BfDirectory) + leaves * sizeof(BfNode *));
	if (old != NULL)
	{
		memcpy(new, old, sizeof(BfDirectory) + old->leaf_room * sizeof(BfNode *));
		pfree(old);
	}
	new->leaf_room = leaves;
	return map->directories[run] = new;
}

const BfNode *
bf_get_root(BfMap *map, int place)
{
	const BfRun *run = &map->meta.runs[place];
	BfDirectory *directory = get_directory(map, place);

	if (likely(directory->root != NULL))
		return directory->root;
	if (leaf_count(run) > 1)
		return directory->root =
				   read_node(map, run->directory,
							 bf_owner(map, BF_ROOT_PAGE, run->id, run->page_count),
							 leaf_count(run));
	directory->root = bf_new_node(map->context, 1);
	directory->root->count = 1;
	directory->root->firsts[0] = 0;
	directory->root->blocks[0] = run->directory;
	return directory->root;
}

const BfNode *
bf_get_leaf(BfMap *map, int place, uint32 leaf)
{
	const BfRun *run = &map->meta.runs[place];
	BfDirectory *directory = get_directory(map, place);
	const BfNode *root;

	Assert(leaf < leaf_count(run));
	if (unlikely(directory->leaves[leaf] == NULL) &&
		(root = bf_get_root(map, place)) != NULL)
	{
		uint32 end = Min((leaf + 1) * BF_NODE_ENTRIES, run->page_count);

		directory->leaves[leaf] = read_node(map, root->blocks[leaf],
											bf_owner(map, BF_LEAF_PAGE, run->id, end),
											end - leaf * BF_NODE_ENTRIES);
	}
	return directory->leaves[leaf];
}

/* The last entry that starts at or before the pair, or else the first. */
static uint32
find_entry(const BfNode *node, BfPair pair)
{
	if (node == NULL)
		return 0;
	return (uint32) bf_pairs_below(node->firsts + 1, node->count - 1, pair + 1);
}

uint32
bf_find_run_page(BfMap *map, int place, BfPair pair)
{
	uint32 leaf;

	Assert(pair >= map->meta.runs[place].low && pair != BF_NO_PAIR);
	leaf = find_entry(bf_get_root(map, place), pair);
	return leaf * BF_NODE_ENTRIES + find_entry(bf_get_leaf(map, place, leaf), pair);
}

BfPair
bf_run_page_start(BfMap *map, int place, uint32 page)
{
	const BfNode *leaf;

	if (page >= map->meta.runs[place].page_count)
		return BF_NO_PAIR;
	leaf = bf_get_leaf(map, place, page / BF_NODE_ENTRIES);
	return leaf != NULL ? leaf->firsts[page % BF_NODE_ENTRIES] : BF_NO_PAIR;
}

/* Forgets the root, and the leaves from this one on. */
static void
forget_nodes(BfDirectory *directory, uint32 first_leaf)
{
	if (directory->root != NULL)
		pfree(directory->root);
	directory->root = NULL;
	for (uint32 leaf = first_leaf; leaf < directory->leaf_room; leaf++)
	{
		if (directory->leaves[leaf] != NULL)
			pfree(directory->leaves[leaf]);
		directory->leaves[leaf] = NULL;
	}
}

/* Runs keep their order, and new ones come last. */
void
bf_carry_over_directories(BfMap *map, const BfMapMeta *next)
{
	uint32 kept = 0;

	for (uint32 place = 0; place < map->meta.run_count; place++)
	{
		const BfRun *run = &map->meta.runs[place];
		BfDirectory *directory = map->directories[place];

		map->directories[place] = NULL;
		if (next->identity == map->meta.identity && kept < next->run_count &&
			next->runs[kept].id == run->id)
		{
			if (directory != NULL && next->runs[kept].page_count != run->page_count)
				forget_nodes(directory, run->page_count / BF_NODE_ENTRIES);
			map->directories[kept++] = directory;
		}
		else if (directory != NULL)
		{
			forget_nodes(directory, 0);
			pfree(directory);
		}
	}
}
