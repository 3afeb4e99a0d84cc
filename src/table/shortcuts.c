/*
 * shortcuts.c
 *		Where this session last found the rows of filter tables.
 */
#include "postgres.h"

#include "core/hash.h"
#include "core/table/sorted_set.h"
#include "pg/memory.h"
#include "table/shortcuts.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "storage/bufmgr.h"

/* All tables share 768 kB. */
#define SLOT_BITS 16

/* Finding the length of the table takes a system call. */
#define LEAST_KEYS 8

/* A page has about two to this power of rows, or fewer. */
#define ROW_BITS 5

/* Enough for the line pointers of a page, and for a row at the default error rate. */
#define PREFETCH_BYTES 256

typedef struct Shortcut
{
	ItemPointerData start;
	uint16 tag; /* tells most other tables' shortcuts apart */
	Buffer buffer;
} Shortcut;

static Shortcut *slots;

BfShortcuts
bf_choose_shortcuts(const BfTable *table, int keys)
{
	const BfTableSettings *settings = &table->settings;
	BlockNumber pages;
	unsigned bits;

	/* In SERIALIZABLE, reading the wrong row could fail another transaction. */
	if (keys < LEAST_KEYS || IsolationIsSerializable())
		return (BfShortcuts){0};
	pages = RelationGetNumberOfBlocks(table->heap);
	bits = Max(bf_ceil_log2(pages) + ROW_BITS + 1, 63 - settings->place_bits);
	if (bits > SLOT_BITS + 1)
		return (BfShortcuts){0};
	if (slots == NULL)
		slots = MemoryContextAllocZero(TopMemoryContext, sizeof(Shortcut) << SLOT_BITS);
	return (BfShortcuts){.pages = pages,
						 .shift = 63 - Min(bits, SLOT_BITS),
						 .salt = (uint32) bf_hash_next(RelationGetRelid(table->heap), bits)};
}

static Shortcut *
slot_of(const BfShortcuts *shortcuts, uint64 point)
{
	return &slots[bf_low_bits((point >> shortcuts->shift) + shortcuts->salt, SLOT_BITS)];
}

static uint16
tag_of(const BfShortcuts *shortcuts)
{
	return shortcuts->salt >> 16 | 1;
}

static const Shortcut *
find_shortcut(const BfShortcuts *shortcuts, uint64 point)
{
	const Shortcut *slot;

	if (shortcuts->pages == 0)
		return NULL;
	slot = slot_of(shortcuts, point);
	return slot->tag == tag_of(shortcuts) &&
				   ItemPointerGetBlockNumber(&slot->start) < shortcuts->pages
			   ? slot
			   : NULL;
}

const ItemPointerData *
bf_get_shortcut(const BfShortcuts *shortcuts, uint64 point)
{
	const Shortcut *slot = find_shortcut(shortcuts, point);

	return slot != NULL ? &slot->start : NULL;
}

void
bf_set_shortcuts(const BfShortcuts *shortcuts, const BfRow *row, ItemPointerData start,
				Buffer buffer)
{
	uint64 end = row->id + bf_row_points(row->settings, row->depth);

	for (uint64 point = row->id; point < end && shortcuts->pages > 0; point += UINT64_C(1) << shortcuts->shift)
		*slot_of(shortcuts, point) = (Shortcut){start, tag_of(shortcuts), buffer};
}

/* The buffer is not pinned, so it may hold anything by now. */
static const char *
page_of(const Shortcut *slot)
{
	return slot != NULL && slot->buffer > 0 ? BufferGetBlock(slot->buffer) : NULL;
}

static void
prefetch(const char *start)
{
	for (int at = 0; at < PREFETCH_BYTES; at += BF_CACHE_LINE)
		__builtin_prefetch(start + at);
}

static void
prefetch_lines(const BfShortcuts *shortcuts, uint64 point)
{
	const char *page = page_of(find_shortcut(shortcuts, point));

	if (page != NULL)
		prefetch(page);
}

static void
prefetch_row(const BfShortcuts *shortcuts, uint64 point)
{
	const Shortcut *slot = find_shortcut(shortcuts, point);
	const PageHeaderData *page = (const PageHeaderData *) page_of(slot);
	ItemIdData line;

	if (page == NULL)
		return;
	line = page->pd_linp[ItemPointerGetOffsetNumber(&slot->start) - 1];
	if (ItemIdIsRedirected(&line) && line.lp_off - 1U < MaxHeapTuplesPerPage)
		line = page->pd_linp[line.lp_off - 1];
	prefetch((const char *) page + line.lp_off);
	/* That is where its next version will go. */
	prefetch((const char *) page + page->pd_upper - PREFETCH_BYTES + 1);
}

/* Each step needs what the one before it fetched: a shortcut, line pointers, a row. */
void
bf_prefetch_rows(const BfShortcuts *shortcuts, const BfTableKey *next, const BfTableKey *end)
{
	if (shortcuts->pages == 0)
		return;
	if (end - next > 2)
		__builtin_prefetch(slot_of(shortcuts, next[2].point));
	if (end - next > 1)
		prefetch_lines(shortcuts, next[1].point);
	if (end - next > 0)
		prefetch_row(shortcuts, next[0].point);
}
