/*
 * shortcuts.c
 *		Where this session last found the rows of filter tables.
 *
 * The points of a table are cut into equal ranges, a few for each row, and each range
 * has a slot.  All tables share the slots, and there are as many as the largest needs.
 */
#include "postgres.h"

#include "core/hash.h"
#include "core/table/sorted_set.h"
#include "pg/memory.h"
#include "table/shortcuts.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "storage/buf_internals.h"

/* From 512 kB to 8 MB, which serves a table of up to 256 MB. */
#define LEAST_SLOT_BITS 16
#define MOST_SLOT_BITS 20

/* Finding the length of the table takes a system call. */
#define LEAST_KEYS 8

/* A page has about two to this power of rows, or fewer. */
#define ROW_BITS 5

/* Enough for the line pointers of a page, and for a row at the default error rate. */
#define PREFETCH_BYTES 256

typedef struct Shortcut
{
	uint16 page;
	OffsetNumber line; /* invalid in a slot that was never set */
	Buffer buffer;
} Shortcut;

StaticAssertDecl(MOST_SLOT_BITS - ROW_BITS <= 16, "a page number must fit its slot");

static Shortcut *slots;
static unsigned slot_bits;

static void
make_slots(unsigned bits)
{
	Shortcut *more;

	if (bits <= slot_bits)
		return;
	more = MemoryContextAllocZero(TopMemoryContext, sizeof(Shortcut) << bits);
	if (slots != NULL)
		pfree(slots);
	slots = more;
	slot_bits = bits;
}

BfShortcuts
bf_choose_shortcuts(const BfTable *table, int keys)
{
	BlockNumber pages;
	unsigned bits;

	/* In SERIALIZABLE, reading the wrong row could fail another transaction. */
	if (keys < LEAST_KEYS || IsolationIsSerializable())
		return (BfShortcuts){0};
	pages = RelationGetNumberOfBlocks(table->heap);
	bits = Max(bf_ceil_log2(pages) + ROW_BITS, 63 - table->settings.place_bits);
	if (bits > MOST_SLOT_BITS)
		return (BfShortcuts){0};

	/* Rows that were split have shorter ranges than the others. */
	bits = Min(bits + 1, MOST_SLOT_BITS);
	make_slots(Max(bits, LEAST_SLOT_BITS));
	return (BfShortcuts){.pages = pages,
						 .shift = 63 - bits,
						 .start = (uint32) bf_mix(RelationGetRelid(table->heap))};
}

static Shortcut *
slot_of(const BfShortcuts *shortcuts, uint64 point)
{
	return &slots[bf_low_bits(shortcuts->start + (point >> shortcuts->shift),
							  slot_bits)];
}

bool
bf_get_shortcut(const BfShortcuts *shortcuts, uint64 point, ItemPointer start)
{
	const Shortcut *slot;

	if (shortcuts->pages == 0)
		return false;
	slot = slot_of(shortcuts, point);
	ItemPointerSet(start, slot->page, slot->line);
	return slot->line != InvalidOffsetNumber && slot->page < shortcuts->pages;
}

static void
set_slots(const BfShortcuts *shortcuts, uint64 id, uint64 points, Shortcut shortcut,
		  bool replaces)
{
	for (uint64 offset = 0; offset < points; offset += UINT64_C(1) << shortcuts->shift)
	{
		Shortcut *slot = slot_of(shortcuts, id + offset);

		if (replaces || slot->line == InvalidOffsetNumber)
			*slot = shortcut;
	}
}

/* Reads the id of the row that starts at this line, if one does. */
static bool
id_at_line(Page page, OffsetNumber line, uint64 *id)
{
	ItemId start = PageGetItemId(page, line);
	ItemId version = ItemIdIsRedirected(start)
						 ? PageGetItemId(page, ItemIdGetRedirect(start))
						 : start;
	HeapTupleHeader header;

	if (!ItemIdIsNormal(version))
		return false;
	header = (HeapTupleHeader) PageGetItem(page, version);
	if ((version == start && HeapTupleHeaderIsHeapOnly(header)) ||
		ItemIdGetLength(version) < header->t_hoff + sizeof(*id))
		return false;
	memcpy(id, (const char *) header + header->t_hoff, sizeof(*id));
	return true;
}

/* Guesses that all of a page's rows are live, and cover so many points each. */
static void
learn_page(const BfShortcuts *shortcuts, uint64 points, Shortcut shortcut)
{
	Page page = BufferGetPage(shortcut.buffer);
	uint64 id;

	LockBuffer(shortcut.buffer, BUFFER_LOCK_SHARE);
	for (shortcut.line = PageGetMaxOffsetNumber(page); shortcut.line > 0;
		 shortcut.line--)
		if (id_at_line(page, shortcut.line, &id))
			set_slots(shortcuts, id, points, shortcut, false);
	LockBuffer(shortcut.buffer, BUFFER_LOCK_UNLOCK);
}

void
bf_set_shortcuts(const BfShortcuts *shortcuts, const BfRow *row, ItemPointerData start,
				 Buffer buffer)
{
	uint64 points = bf_row_points(row->settings, row->depth);
	BlockNumber page = ItemPointerGetBlockNumber(&start);
	Shortcut shortcut = {(uint16) page, ItemPointerGetOffsetNumber(&start), buffer};

	if (page >= shortcuts->pages)
		return;
	/* A new session then searches the index once for each page, and not each row. */
	if (slot_of(shortcuts, row->id)->line == InvalidOffsetNumber)
		learn_page(shortcuts, points, shortcut);
	set_slots(shortcuts, row->id, points, shortcut, true);
}

static void
prefetch(const char *start)
{
	for (int at = 0; at < PREFETCH_BYTES; at += BF_CACHE_LINE)
		__builtin_prefetch(start + at);
}

static void
prefetch_lines(const Shortcut *slot)
{
	if (slot->buffer <= 0)
		return;
	__builtin_prefetch(GetBufferDescriptor(slot->buffer - 1), 1);
	prefetch(BufferGetBlock(slot->buffer));
}

/* The buffer is not pinned, so it may hold anything by now. */
static void
prefetch_row(const Shortcut *slot)
{
	const PageHeaderData *page;
	ItemIdData line;

	if (slot->buffer <= 0)
		return;
	page = BufferGetBlock(slot->buffer);
	line = page->pd_linp[slot->line - 1];
	if (ItemIdIsRedirected(&line) && line.lp_off - 1U < MaxHeapTuplesPerPage)
		line = page->pd_linp[line.lp_off - 1];
	prefetch((const char *) page + line.lp_off);
	/* That is where its next version will go. */
	prefetch((const char *) page + page->pd_upper - PREFETCH_BYTES + 1);
}

/* Each step needs what the one before it fetched: a slot, line pointers, a row. */
void
bf_prefetch_rows(const BfShortcuts *shortcuts, const BfTableKey *next,
				 const BfTableKey *end)
{
	if (shortcuts->pages == 0)
		return;
	if (end - next > 2)
		__builtin_prefetch(slot_of(shortcuts, next[2].point));
	if (end - next > 1)
		prefetch_lines(slot_of(shortcuts, next[1].point));
	if (end - next > 0)
		prefetch_row(slot_of(shortcuts, next[0].point));
}
