/*
 * layer_page.c
 *		Reading and changing the pages that hold a layer's blocks.
 */
#include "postgres.h"

#include "core/filter.h"
#include "core/kernels/kernel.h"
#include "index/buffer_hint.h"
#include "index/filter/layer_page.h"
#include "index/filter/meta.h"

#include "miscadmin.h"

typedef struct Mark
{
	uint16 value;
	uint16 inverted; /* so that damage shows */
} Mark;

/* The blocks end with the page, so that each is one cache line. */
typedef struct DataPage
{
	char header[SizeOfPageHeaderData];
	Mark mark;
	uint16 checks[(BLCKSZ - BF_PAGE_BYTES - SizeOfPageHeaderData) / sizeof(uint16) - 2];
	uint8 blocks[BF_PAGE_BLOCKS][BF_BLOCK_BYTES];
} DataPage;

StaticAssertDecl(sizeof(DataPage) == BLCKSZ, "a data page must fill a page");

/* Indexes have no other use for this field of the header, which format 1 leaves 0. */
#define OWNER(page) (((PageHeader) (page))->pd_prune_xid)

/* A page that is pinned and locked. */
typedef struct OpenPage
{
	Relation index;
	BlockNumber number;
	Buffer buffer;
	DataPage *page;
	uint16 salt;
} OpenPage;

/*
 * The salt is mixed into each of a page's checks.  It is never 0, so that a page of
 * zeroes fails them.  It differs between pages and layers, so that a misplaced page
 * fails too.
 */
static uint16
page_salt(const BfIndexLayer *layer, BlockNumber number)
{
	return (uint16) ((number + bf_block_count(&layer->base)) % PG_UINT16_MAX + 1);
}

static inline BlockNumber
place_in_file(const BfIndexLayer *layer, BlockNumber page)
{
	const BfExtent *extent = layer->extents;

	Assert(page < bf_layer_pages(layer));
	for (; page >= extent->pages; extent++)
		page -= extent->pages;
	Assert(extent < layer->extents + BF_LAYER_EXTENTS && extent->first > BF_META_PAGE);
	return extent->first + page;
}

/*
 * One changed bit adds or subtracts a shifted copy of the multiplier.  That has no run
 * of 16 zeroes or 16 ones, so the top 16 bits of the product always change.
 */
static uint16
block_check(const uint8 *block, uint16 salt)
{
	uint64 sum = 0;

	for (size_t word = 0; word < BF_BLOCK_WORDS; word++)
		sum += bf_load(block + word * sizeof(uint64), sizeof(uint64));
	return (uint16) ((sum * BF_GOLDEN) >> 48) ^ salt;
}

static inline uint32
slot_of(const BfIndexLayer *layer, uint64 hash)
{
	return bf_block_of(hash, bf_block_count(&layer->base)) % BF_PAGE_BLOCKS;
}

void
bf_prefetch_block(Relation index, const BfIndexLayer *layer, uint64 hash)
{
	const DataPage *page = (const DataPage *) bf_guess_page(
		index, place_in_file(layer, bf_page_of(layer, hash)));

	if (page == NULL)
		return;
	__builtin_prefetch(page->blocks[slot_of(layer, hash)]);
	__builtin_prefetch(&page->checks[slot_of(layer, hash)]);
	__builtin_prefetch(&page->mark);
}

/* A page with another owner is sound only if the layer is no longer listed. */
static pg_noinline void
require_dropped(Relation index, uint32 id, BlockNumber number)
{
	const BfMeta *meta = bf_read_meta(index);

	for (int i = 0; i < meta->layer_count; i++)
		if (meta->layers[i].id == id)
			bf_damaged_page(index, number);
}

/* Returns false, with nothing open, if the layer is gone. */
static inline bool
open_page(OpenPage *open, Relation index, const BfIndexLayer *layer, BlockNumber page,
		  int mode)
{
	open->index = index;
	open->number = place_in_file(layer, page);
	open->salt = page_salt(layer, open->number);
	open->buffer = bf_pin_page(index, open->number);
	open->page = (DataPage *) BufferGetPage(open->buffer);
	LockBuffer(open->buffer, mode);
	if (likely(OWNER(open->page) == layer->id))
		return true;
	UnlockReleaseBuffer(open->buffer);
	require_dropped(index, layer->id, open->number);
	return false;
}

static inline const uint8 *
checked_block(const OpenPage *open, uint32 slot)
{
	const uint8 *block = open->page->blocks[slot];

	if (unlikely(block_check(block, open->salt) != open->page->checks[slot]))
		bf_damaged_page(open->index, open->number);
	return block;
}

static inline int
checked_mark(const OpenPage *open)
{
	if (unlikely((open->page->mark.value ^ open->page->mark.inverted) != PG_UINT16_MAX))
		bf_damaged_page(open->index, open->number);
	return open->page->mark.value;
}

static Mark
make_mark(int mark)
{
	Assert(bf_marked_layers(mark) > 0 && bf_marked_layers(mark) <= BF_MAX_LAYERS);
	return (Mark){(uint16) mark, (uint16) ~mark};
}

static void
change_block(const OpenPage *open, uint32 slot, const uint8 *block)
{
	uint16 check = block_check(block, open->salt);
	BfPageChange changes[] = {{&open->page->checks[slot], &check, sizeof(check)},
							  {open->page->blocks[slot], block, BF_BLOCK_BYTES}};

	bf_change_page(open->index, open->buffer, changes, lengthof(changes));
}

static pg_attribute_always_inline BfBlockAnswer
visit_block(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark, bool set)
{
	uint32 slot = slot_of(layer, hash);
	const uint8 *block;
	OpenPage open;
	bool found;

	if (!open_page(&open, index, layer, bf_page_of(layer, hash),
				   set ? BUFFER_LOCK_EXCLUSIVE : BUFFER_LOCK_SHARE))
		return BF_LAYER_GONE;
	block = checked_block(&open, slot);
	found = bf_kernel->test_block(block, hash, layer->base.hashes);
	if (mark != NULL)
		*mark = checked_mark(&open);
	if (set && !found)
	{
		uint8 changed[BF_BLOCK_BYTES];
		BfLayer one = {
			.bits = BF_BLOCK_BITS, .hashes = layer->base.hashes, .data = changed};
		uint64_t hashes[] = {hash};

		memcpy(changed, block, BF_BLOCK_BYTES);
		bf_kernel->set_blocks(&one, hashes, 1);
		change_block(&open, slot, changed);
	}
	UnlockReleaseBuffer(open.buffer);
	return found ? BF_BITS_SET : BF_BITS_CLEAR;
}

BfBlockAnswer
bf_test_block(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark)
{
	return visit_block(index, layer, hash, mark, false);
}

BfBlockAnswer
bf_set_block(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark)
{
	return visit_block(index, layer, hash, mark, true);
}

bool
bf_raise_mark(Relation index, const BfIndexLayer *layer, BlockNumber page, int mark)
{
	OpenPage open;
	int old;

	Assert(layer->starts_generation);
	if (!open_page(&open, index, layer, page, BUFFER_LOCK_EXCLUSIVE))
		return false;
	old = checked_mark(&open);
	mark = Max(bf_marked_layers(old), bf_marked_layers(mark)) |
		   ((old | mark) & BF_MARK_SEALED);
	if (mark != old)
	{
		Mark raised = make_mark(mark);

		bf_change_page(index, open.buffer,
					   &(BfPageChange){&open.page->mark, &raised, sizeof(raised)}, 1);
	}
	UnlockReleaseBuffer(open.buffer);
	return true;
}

bool
bf_read_layer_page(Relation index, const BfIndexLayer *layer, BlockNumber page,
				   BfTally *tally, uint8 *copy)
{
	OpenPage open;

	CHECK_FOR_INTERRUPTS();
	if (!open_page(&open, index, layer, page, BUFFER_LOCK_SHARE))
		return false;
	checked_mark(&open);
	for (uint32 slot = 0; slot < BF_PAGE_BLOCKS; slot++)
		checked_block(&open, slot);
	if (tally != NULL)
		bf_blocked_kind.tally(&layer->base, (uint8 *) open.page->blocks, BF_PAGE_BYTES,
							  tally);
	if (copy != NULL)
		memcpy(copy, open.page->blocks, BF_PAGE_BYTES);
	UnlockReleaseBuffer(open.buffer);
	return true;
}

void
bf_unite_layer_page(Relation index, const BfIndexLayer *layer, BlockNumber page,
					const uint8 *blocks)
{
	DataPage united;
	OpenPage open;

	if (!open_page(&open, index, layer, page, BUFFER_LOCK_EXCLUSIVE))
		bf_damaged_page(index, open.number);
	memcpy(united.blocks, blocks, BF_PAGE_BYTES);
	for (uint32 slot = 0; slot < BF_PAGE_BLOCKS; slot++)
	{
		bf_blocked_kind.unite(united.blocks[slot], checked_block(&open, slot),
							  BF_BLOCK_BYTES);
		united.checks[slot] = block_check(united.blocks[slot], open.salt);
	}
	bf_change_page(index, open.buffer,
				   (BfPageChange[]){{open.page->checks, united.checks,
									 BF_PAGE_BLOCKS * sizeof(uint16)},
									{open.page->blocks, united.blocks, BF_PAGE_BYTES}},
				   2);
	UnlockReleaseBuffer(open.buffer);
}

void
bf_write_layer_pages(Relation index, ForkNumber fork, const BfIndexLayer *layer,
					 BlockNumber first, BlockNumber count, const uint8 *blocks)
{
	static const uint8 empty[BF_BLOCK_BYTES];
	BlockNumber existing = RelationGetNumberOfBlocksInFork(index, fork);
	PGAlignedBlock image;
	DataPage *page = (DataPage *) image.data;

	memset(page, 0, sizeof(DataPage));
	bf_set_page_header(image.data, BLCKSZ);
	OWNER(image.data) = layer->id;
	page->mark = make_mark(1);

	for (BlockNumber i = 0; i < count; i++)
	{
		BlockNumber number = place_in_file(layer, first + i);
		uint16 salt = page_salt(layer, number);

		CHECK_FOR_INTERRUPTS();
		for (uint32 slot = 0; slot < BF_PAGE_BLOCKS; slot++)
		{
			const uint8 *block =
				blocks ? blocks + i * BF_PAGE_BYTES + slot * BF_BLOCK_BYTES : empty;

			memcpy(page->blocks[slot], block, BF_BLOCK_BYTES);
			page->checks[slot] = block_check(block, salt);
		}
		bf_put_page(index, fork, number, existing, image.data);
	}
}
