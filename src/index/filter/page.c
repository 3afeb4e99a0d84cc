/*
 * page.c
 *		Reading, changing and logging the pages that hold a layer's blocks.
 */
#include "postgres.h"

#include "core/kernels/kernel.h"
#include "index/buffer_hint.h"
#include "index/filter/page.h"
#include "pg/compat.h"

#include "access/generic_xlog.h"
#include "access/xloginsert.h"
#include "miscadmin.h"

/* The blocks end with the page, so that each is one cache line. */
typedef struct DataPage
{
	char header[SizeOfPageHeaderData];
	uint16 mark;
	uint16 mark_inverted;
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

/* How a generic WAL record introduces each range of bytes that changed. */
typedef struct Fragment
{
	OffsetNumber offset;
	OffsetNumber length;
} Fragment;

void
bf_damaged_page(Relation index, BlockNumber page)
{
	ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("page %u of bloomfilter index \"%s\" is damaged", page,
				   RelationGetRelationName(index)),
			errhint("REINDEX the index."));
}

/* Never 0, so that a page of zeroes fails.  So does one from another place or layer. */
static uint16
page_salt(const BfLayer *layer, BlockNumber number)
{
	return (uint16) ((number + bf_block_count(layer)) % PG_UINT16_MAX + 1);
}

/* No 16 bits in a row of the multiplier are equal, so any one changed bit shows. */
static uint16
block_check(const uint8 *block, uint16 salt)
{
	uint64 sum = 0;

	for (size_t word = 0; word < BF_BLOCK_WORDS; word++)
		sum += bf_load(block + word * sizeof(uint64), sizeof(uint64));
	return (uint16) ((sum * BF_GOLDEN) >> 48) ^ salt;
}

static inline uint32
slot_of(const BfLayer *layer, uint64 hash)
{
	return bf_block_of(hash, bf_block_count(layer)) % BF_PAGE_BLOCKS;
}

void
bf_prefetch_block(Relation index, const BfLayer *layer, uint64 hash)
{
	const DataPage *page = (const DataPage *) bf_guess_page(
		index, (BlockNumber) layer->offset + bf_page_of(layer, hash));

	if (page == NULL)
		return;
	__builtin_prefetch(page->blocks[slot_of(layer, hash)]);
	__builtin_prefetch(&page->checks[slot_of(layer, hash)]);
	__builtin_prefetch(&page->mark);
}

static inline OpenPage
open_page(Relation index, const BfLayer *layer, BlockNumber page, int mode)
{
	OpenPage open = {.index = index, .number = (BlockNumber) layer->offset + page};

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
	if (unlikely((open->page->mark ^ open->page->mark_inverted) != PG_UINT16_MAX))
		bf_damaged_page(open->index, open->number);
	return open->page->mark;
}

static void
set_mark(DataPage *page, int mark)
{
	page->mark = (uint16) mark;
	page->mark_inverted = (uint16) ~mark;
}

static void
put_block(DataPage *page, uint32 slot, const uint8 *block, uint16 salt)
{
	memcpy(page->blocks[slot], block, BF_BLOCK_BYTES);
	page->checks[slot] = block_check(block, salt);
}

static char *
append_fragment(char *end, const DataPage *page, const void *changed, size_t length)
{
	Fragment fragment = {(OffsetNumber) ((const char *) changed - page->header),
						 (OffsetNumber) length};

	memcpy(end, &fragment, sizeof(Fragment));
	memcpy(end + sizeof(Fragment), changed, length);
	return end + sizeof(Fragment) + length;
}

/* The record that GenericXLogFinish() would write, without comparing a whole page. */
static void
log_block(const OpenPage *open, uint32 slot)
{
	DataPage *page = open->page;
	char delta[2 * sizeof(Fragment) + sizeof(uint16) + BF_BLOCK_BYTES];
	char *end = append_fragment(delta, page, &page->checks[slot], sizeof(uint16));
	XLogRecPtr position;

	append_fragment(end, page, page->blocks[slot], BF_BLOCK_BYTES);
	XLogBeginInsert();
	XLogRegisterBuffer(0, open->buffer, REGBUF_STANDARD);
	XLogRegisterBufData(0, delta, sizeof(delta));
	position = XLogInsert(RM_GENERIC_ID, 0);
	PageSetLSN((Page) page, position);
}

static void
change_block(const OpenPage *open, uint32 slot, const uint8 *block)
{
	bool logged = RelationNeedsWAL(open->index);

	if (logged && !BF_KNOWN_GENERIC_WAL)
	{
		GenericXLogState *record = GenericXLogStart(open->index);

		put_block((DataPage *) GenericXLogRegisterBuffer(record, open->buffer, 0), slot,
				  block, open->salt);
		GenericXLogFinish(record);
		return;
	}
	START_CRIT_SECTION();
	put_block(open->page, slot, block, open->salt);
	MarkBufferDirty(open->buffer);
	if (logged)
		log_block(open, slot);
	END_CRIT_SECTION();
}

/* Returns whether the bits were set before. */
static pg_attribute_always_inline bool
visit_block(Relation index, const BfLayer *layer, uint64 hash, int *mark, bool set)
{
	uint32 slot = slot_of(layer, hash);
	OpenPage open = open_page(index, layer, bf_page_of(layer, hash),
							  set ? BUFFER_LOCK_EXCLUSIVE : BUFFER_LOCK_SHARE);
	const uint8 *block = checked_block(&open, slot);
	bool found = bf_kernel->test_block(block, hash, layer->hashes);

	if (mark != NULL)
		*mark = checked_mark(&open);
	if (set && !found)
	{
		uint8 changed[BF_BLOCK_BYTES];
		BfLayer one = {.bits = BF_BLOCK_BITS, .hashes = layer->hashes, .data = changed};
		uint64_t hashes[] = {hash};

		memcpy(changed, block, BF_BLOCK_BYTES);
		bf_kernel->set_blocks(&one, hashes, 1);
		change_block(&open, slot, changed);
	}
	UnlockReleaseBuffer(open.buffer);
	return found;
}

bool
bf_test_block(Relation index, const BfLayer *layer, uint64 hash, int *mark)
{
	return visit_block(index, layer, hash, mark, false);
}

bool
bf_set_block(Relation index, const BfLayer *layer, uint64 hash, int *mark)
{
	return visit_block(index, layer, hash, mark, true);
}

void
bf_raise_mark(Relation index, const BfLayer *layer, uint64 hash, int mark)
{
	OpenPage open =
		open_page(index, layer, bf_page_of(layer, hash), BUFFER_LOCK_EXCLUSIVE);

	if (checked_mark(&open) < mark)
	{
		GenericXLogState *record = GenericXLogStart(index);

		set_mark((DataPage *) GenericXLogRegisterBuffer(record, open.buffer, 0), mark);
		GenericXLogFinish(record);
	}
	UnlockReleaseBuffer(open.buffer);
}

void
bf_read_page(Relation index, const BfLayer *layer, BlockNumber page, BfTally *tally,
			 uint8 *copy)
{
	OpenPage open;

	CHECK_FOR_INTERRUPTS();
	open = open_page(index, layer, page, BUFFER_LOCK_SHARE);
	checked_mark(&open);
	for (uint32 slot = 0; slot < BF_PAGE_BLOCKS; slot++)
		checked_block(&open, slot);
	if (tally != NULL)
		bf_blocked_kind.tally(layer, (uint8 *) open.page->blocks, BF_PAGE_BYTES, tally);
	if (copy != NULL)
		memcpy(copy, open.page->blocks, BF_PAGE_BYTES);
	UnlockReleaseBuffer(open.buffer);
}

/* Only a build, or the holder of the growth lock, extends an index. */
void
bf_put_page(Relation index, ForkNumber fork, BlockNumber number, BlockNumber existing,
			const char *contents)
{
	Buffer buffer = ReadBufferExtended(index, fork, number < existing ? number : P_NEW,
									   RBM_ZERO_AND_LOCK, NULL);

	/* The file is shorter than the metapage says. */
	if (BufferGetBlockNumber(buffer) != number)
		bf_damaged_page(index, BufferGetBlockNumber(buffer));
	START_CRIT_SECTION();
	memcpy(BufferGetPage(buffer), contents, BLCKSZ);
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(index) || fork == INIT_FORKNUM)
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

void
bf_write_pages(Relation index, ForkNumber fork, const BfLayer *layer, BlockNumber first,
			   BlockNumber count, const uint8 *blocks)
{
	static const uint8 empty[BF_BLOCK_BYTES];
	BlockNumber existing = RelationGetNumberOfBlocksInFork(index, fork);
	PGAlignedBlock image;
	DataPage *page = (DataPage *) image.data;

	/* With no free space, neither a page image nor replay leaves anything out. */
	PageInit(image.data, BLCKSZ, 0);
	((PageHeader) image.data)->pd_lower = BLCKSZ;
	set_mark(page, 1);

	for (BlockNumber i = 0; i < count; i++)
	{
		BlockNumber number = (BlockNumber) layer->offset + first + i;
		uint16 salt = page_salt(layer, number);

		CHECK_FOR_INTERRUPTS();
		for (uint32 slot = 0; slot < BF_PAGE_BLOCKS; slot++)
			put_block(page, slot,
					  blocks ? blocks + i * BF_PAGE_BYTES + slot * BF_BLOCK_BYTES
							 : empty,
					  salt);
		bf_put_page(index, fork, number, existing, image.data);
	}
}
