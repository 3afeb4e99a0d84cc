/*
 * layer_page.c
 *		Reading and changing the pages that hold a layer's blocks.
 */
#include "postgres.h"

#include "core/filter.h"
#include "core/kernels/kernel.h"
#include "index/buffer_hint.h"
#include "index/filter/layer_page.h"

#include "miscadmin.h"

typedef struct Mark
{
	uint16 layers;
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
		index, layer->first_page + bf_page_of(layer, hash));

	if (page == NULL)
		return;
	__builtin_prefetch(page->blocks[slot_of(layer, hash)]);
	__builtin_prefetch(&page->checks[slot_of(layer, hash)]);
	__builtin_prefetch(&page->mark);
}

static inline OpenPage
open_page(Relation index, const BfIndexLayer *layer, BlockNumber page, int mode)
{
	OpenPage open = {.index = index, .number = layer->first_page + page};

	Assert(layer->first_page > BF_META_PAGE && page < bf_layer_pages(layer));
	open.salt = page_salt(layer, open.number);
	open.buffer = bf_pin_page(index, open.number);
	open.page = (DataPage *) BufferGetPage(open.buffer);
	LockBuffer(open.buffer, mode);
	return open;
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
	if (unlikely((open->page->mark.layers ^ open->page->mark.inverted) !=
				 PG_UINT16_MAX))
		bf_damaged_page(open->index, open->number);
	return open->page->mark.layers;
}

static Mark
make_mark(int layers)
{
	Assert(layers > 0 && layers <= BF_MAX_LAYERS);
	return (Mark){(uint16) layers, (uint16) ~layers};
}

static void
change_block(const OpenPage *open, uint32 slot, const uint8 *block)
{
	uint16 check = block_check(block, open->salt);
	BfPageChange changes[] = {{&open->page->checks[slot], &check, sizeof(check)},
							  {open->page->blocks[slot], block, BF_BLOCK_BYTES}};

	bf_change_page(open->index, open->buffer, changes, lengthof(changes));
}

/* Returns whether the bits were set before. */
static pg_attribute_always_inline bool
visit_block(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark, bool set)
{
	uint32 slot = slot_of(layer, hash);
	OpenPage open = open_page(index, layer, bf_page_of(layer, hash),
							  set ? BUFFER_LOCK_EXCLUSIVE : BUFFER_LOCK_SHARE);
	const uint8 *block = checked_block(&open, slot);
	bool found = bf_kernel->test_block(block, hash, layer->base.hashes);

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
	return found;
}

bool
bf_test_block(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark)
{
	return visit_block(index, layer, hash, mark, false);
}

bool
bf_set_block(Relation index, const BfIndexLayer *layer, uint64 hash, int *mark)
{
	return visit_block(index, layer, hash, mark, true);
}

void
bf_raise_mark(Relation index, const BfIndexLayer *layer, uint64 hash, int mark)
{
	OpenPage open =
		open_page(index, layer, bf_page_of(layer, hash), BUFFER_LOCK_EXCLUSIVE);

	Assert(layer->first_page == BF_META_PAGE + 1);
	if (checked_mark(&open) < mark)
	{
		Mark raised = make_mark(mark);

		bf_change_page(index, open.buffer,
					   &(BfPageChange){&open.page->mark, &raised, sizeof(raised)}, 1);
	}
	UnlockReleaseBuffer(open.buffer);
}

void
bf_read_layer_page(Relation index, const BfIndexLayer *layer, BlockNumber page,
				   BfTally *tally, uint8 *copy)
{
	OpenPage open;

	CHECK_FOR_INTERRUPTS();
	open = open_page(index, layer, page, BUFFER_LOCK_SHARE);
	checked_mark(&open);
	for (uint32 slot = 0; slot < BF_PAGE_BLOCKS; slot++)
		checked_block(&open, slot);
	if (tally != NULL)
		bf_blocked_kind.tally(&layer->base, (uint8 *) open.page->blocks, BF_PAGE_BYTES,
							  tally);
	if (copy != NULL)
		memcpy(copy, open.page->blocks, BF_PAGE_BYTES);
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

	Assert(layer->first_page > BF_META_PAGE && first + count <= bf_layer_pages(layer));
	memset(page, 0, sizeof(DataPage));
	bf_set_page_header(image.data, BLCKSZ);
	page->mark = make_mark(1);

	for (BlockNumber i = 0; i < count; i++)
	{
		BlockNumber number = layer->first_page + first + i;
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
