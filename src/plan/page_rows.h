/*
 * page_rows.h
 *		Reading a heap a page at a time.
 *
 * The server's sequential scan pins a page and lists its visible rows, and then gives
 * them out one by one.  Here we take that list whole, so that a caller can work on one
 * column of all the rows and strike out those that it does not want.  The server still
 * does all the reading, locking and checking of visibility.
 */
#ifndef BF_PAGE_ROWS_H
#define BF_PAGE_ROWS_H

#include "core/hashes.h"
#include "pg/memory.h"

#include "access/heapam.h"
#include "access/htup_details.h"
#include "nodes/execnodes.h"

#define BF_PAGE_ROWS Min(MaxHeapTuplesPerPage, BF_BATCH)

/* What is left to prefetch of the buffer that we expect to be given next. */
typedef struct BfNextPage
{
	uintptr_t line;
	uintptr_t end;
	int lines_per_row;
} BfNextPage;

/* A little for each row, since a whole page at once would stall the processor. */
static inline void
bf_prefetch_some(BfNextPage *ahead)
{
	for (int i = 0; i < ahead->lines_per_row && ahead->line < ahead->end; i++)
	{
		__builtin_prefetch((const void *) ahead->line, 0, 2);
		ahead->line += BF_CACHE_LINE;
	}
}

typedef struct BfPageRows
{
	TableScanDesc scan; /* the caller begins and ends it */
	TupleDesc row_type;
	Page page; /* NULL before the scan's first page and after its last */
	int count; /* of the rows that are left */
	OffsetNumber offsets[BF_PAGE_ROWS];

	/* The part of the server's list that we took. */
	int first_taken;
	int last_taken;

	BfNextPage ahead;
	int pages_in_order;
	int pages_until_asking;

	HeapTupleData stored; /* what a slot points to */
} BfPageRows;

/* Call after beginning or restarting the scan. */
extern void bf_start_page_rows(BfPageRows *rows, TableScanDesc scan);

/* Moves to the next page that has visible rows, or returns false. */
extern bool bf_next_page_rows(BfPageRows *rows, ScanDirection direction);

/* Leaves the rows whose byte is 1, and returns how many went. */
extern int bf_keep_page_rows(BfPageRows *rows, const uint8 *keep);

/*
 * The same for the rows that pass a qual.  The context's scan slot is the table's kind.
 */
extern int bf_test_page_rows(BfPageRows *rows, ExprState *test, ExprContext *context);

/* What it takes to find one of a table's columns in a row. */
typedef struct BfColumn
{
	AttrNumber number;
	int16 length; /* of a value that is passed by value, or 0 */
	bool is_varlena;
	int offset;
} BfColumn;

extern BfColumn bf_describe_column(TupleDesc row_type, AttrNumber number);

/* Gives each row's value, and 1 or 0 for whether that is not NULL. */
extern void bf_read_column(BfPageRows *rows, BfColumn column, Datum *values,
						   uint8 *has_value);

/*
 * Whether its values are short, and neither compressed nor out of line.  Hashing others
 * costs more than most conditions do, so it must not be done for a row that may not
 * need it.
 */
extern bool bf_column_is_narrow(BfPageRows *rows, BfColumn column);

/* The slot is of the table's own kind, and is good until the next row is stored. */
static inline void
bf_store_page_row(BfPageRows *rows, int row, TupleTableSlot *slot)
{
	ItemId item = PageGetItemId(rows->page, rows->offsets[row]);

	Assert(row >= 0 && row < rows->count);
	bf_prefetch_some(&rows->ahead);
	rows->stored.t_data = (HeapTupleHeader) PageGetItem(rows->page, item);
	rows->stored.t_len = ItemIdGetLength(item);
	ItemPointerSetOffsetNumber(&rows->stored.t_self, rows->offsets[row]);
	ExecStoreBufferHeapTuple(&rows->stored, slot, ((HeapScanDesc) rows->scan)->rs_cbuf);
}

#endif
