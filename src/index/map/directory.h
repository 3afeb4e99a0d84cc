/*
 * directory.h
 *		Where a run's pages are, and the first pair of each.
 *
 * A directory is leaves that list the run's pages, and a root that lists the leaves if
 * there are several.  Its pages are never changed: when a run grows, it gets a new last
 * leaf and a new root.  A backend keeps those that it has read, at 12 bytes for each
 * page of the run, so a look-up reads no page of a run but the one with its key.
 *
 * A run is named here by its place in the map's copy of the metapage.
 */
#ifndef BF_DIRECTORY_H
#define BF_DIRECTORY_H

#include "index/map/owner.h"

/* A page has a checksum, then the first pairs of its entries, then their blocks. */
#define BF_NODE_ENTRIES                                                                \
	((uint32) ((BF_BODY_BYTES - sizeof(uint64)) /                                      \
			   (sizeof(BfPair) + sizeof(BlockNumber))))
#define BF_MAX_RUN_PAGES (BF_NODE_ENTRIES * BF_NODE_ENTRIES)

/* A leaf or a root, in memory. */
typedef struct BfNode
{
	uint32 count;
	BlockNumber *blocks;
	BfPair firsts[FLEXIBLE_ARRAY_MEMBER];
} BfNode;

/* An empty node with room for this many entries. */
extern BfNode *bf_new_node(MemoryContext context, uint32 room);

/* Each is NULL if the read is outdated.  A single leaf gets a root in memory only. */
extern const BfNode *bf_get_root(BfMap *map, int place);
extern const BfNode *bf_get_leaf(BfMap *map, int place, uint32 leaf);

/* The run's page that would hold the pair, if that is not below the run's `low`. */
extern uint32 bf_find_run_page(BfMap *map, int place, BfPair pair);

/* The first pair of a run's page, or BF_NO_PAIR past the last. */
extern BfPair bf_run_page_start(BfMap *map, int place, uint32 page);

/*
 * Fills in the body of a directory page that has its owner.  Returns the body's size.
 */
extern size_t bf_store_node(const BfMap *map, const BfNode *node, BfMapPage *page);

/* Before the copy of the metapage becomes `next`: keeps what will still hold. */
extern void bf_carry_over_directories(BfMap *map, const BfMapMeta *next);

#endif
