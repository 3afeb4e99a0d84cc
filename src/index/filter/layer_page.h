/*
 * layer_page.h
 *		The pages that hold a layer's blocks.
 *
 * Whatever reads a block here checks it, and raises an error if it is damaged.
 */
#ifndef BF_LAYER_PAGE_H
#define BF_LAYER_PAGE_H

#include "core/kernels/block.h"
#include "index/page.h"

/* After its header and its mark, a page has a 16-bit check for each block. */
#define BF_PAGE_BLOCKS                                                                 \
	((uint32) ((BLCKSZ - SizeOfPageHeaderData - 2 * sizeof(uint16)) /                  \
			   (BF_BLOCK_BYTES + sizeof(uint16))))
#define BF_PAGE_BYTES ((size_t) BF_PAGE_BLOCKS * BF_BLOCK_BYTES)
#define BF_PAGE_BITS ((uint64) BF_PAGE_BLOCKS * BF_BLOCK_BITS)

/* A blocked layer whose bits lie in a run of whole pages, and not in memory. */
typedef struct BfIndexLayer
{
	BfLayer base; /* with no data and no offset */
	BlockNumber first_page;
} BfIndexLayer;

static inline BlockNumber
bf_layer_pages(const BfIndexLayer *layer)
{
	Assert(layer->base.bits > 0 && layer->base.bits % BF_PAGE_BITS == 0);
	return (BlockNumber) (layer->base.bits / BF_PAGE_BITS);
}

/* Which page of its layer, counted from 0, has the block for this hash. */
static inline BlockNumber
bf_page_of(const BfIndexLayer *layer, uint64 hash)
{
	return bf_block_of(hash, bf_block_count(&layer->base)) / BF_PAGE_BLOCKS;
}

/* Starts to fetch what a test of this hash will read, if it is known where that is. */
extern void bf_prefetch_block(Relation index, const BfIndexLayer *layer, uint64 hash);

/*
 * Tests or sets the bits of a hash in its block, and returns whether they were all set
 * before.  If mark is not NULL it gets the page's mark: how many layers may hold the
 * keys whose first block is on this page.
 */
extern bool bf_test_block(Relation index, const BfIndexLayer *layer, uint64 hash,
						  int *mark);
extern bool bf_set_block(Relation index, const BfIndexLayer *layer, uint64 hash,
						 int *mark);

/* Raises the mark of the hash's page, in the first layer, to at least this. */
extern void bf_raise_mark(Relation index, const BfIndexLayer *layer, uint64 hash,
						  int mark);

/* Adds a page's blocks to the tally, or copies them, or both. */
extern void bf_read_layer_page(Relation index, const BfIndexLayer *layer,
							   BlockNumber page, BfTally *tally, uint8 *copy);

/* Writes whole pages of a layer from these blocks, or with no bit set if NULL. */
extern void bf_write_layer_pages(Relation index, ForkNumber fork,
								 const BfIndexLayer *layer, BlockNumber first,
								 BlockNumber count, const uint8 *blocks);

#endif
