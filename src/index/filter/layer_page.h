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

/* A run of pages in the file. */
typedef struct BfExtent
{
	BlockNumber first;
	BlockNumber pages;
} BfExtent;

#define BF_LAYER_EXTENTS 3

/* A blocked layer whose bits lie in whole pages, and not in memory. */
typedef struct BfIndexLayer
{
	BfLayer base; /* with no data and no offset */
	uint32 id;    /* which each of its pages bears; 0 for all layers of format 1 */
	bool starts_generation;
	BfExtent extents[BF_LAYER_EXTENTS];
} BfIndexLayer;

/*
 * The mark of a page in a generation's first layer is about the keys whose first block
 * is on that page.  It says how many of the generation's layers may hold them.  With
 * this bit, the next generation may hold them too.
 */
#define BF_MARK_SEALED 0x8000
#define bf_marked_layers(mark) ((mark) & ~BF_MARK_SEALED)

typedef enum BfBlockAnswer
{
	BF_BITS_CLEAR,
	BF_BITS_SET,
	BF_LAYER_GONE /* a rebuild has dropped it; the cached metapage is now up to date */
} BfBlockAnswer;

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
 * before.  If mark is not NULL it gets the page's mark.
 */
extern BfBlockAnswer bf_test_block(Relation index, const BfIndexLayer *layer,
								   uint64 hash, int *mark);
extern BfBlockAnswer bf_set_block(Relation index, const BfIndexLayer *layer,
								  uint64 hash, int *mark);

/*
 * Gives a page's mark at least the layers of this one, and its seal if it has that.
 * Returns false if the layer is gone.
 */
extern bool bf_raise_mark(Relation index, const BfIndexLayer *layer, BlockNumber page,
						  int mark);

/* Adds a page's blocks to the tally, or copies them, or both.  False if it is gone. */
extern bool bf_read_layer_page(Relation index, const BfIndexLayer *layer,
							   BlockNumber page, BfTally *tally, uint8 *copy);

/*
 * Sets the bits of these blocks in a page of a layer that cannot be dropped meanwhile.
 */
extern void bf_unite_layer_page(Relation index, const BfIndexLayer *layer,
								BlockNumber page, const uint8 *blocks);

/* Writes whole pages of a layer from these blocks, or with no bit set if NULL. */
extern void bf_write_layer_pages(Relation index, ForkNumber fork,
								 const BfIndexLayer *layer, BlockNumber first,
								 BlockNumber count, const uint8 *blocks);

#endif
