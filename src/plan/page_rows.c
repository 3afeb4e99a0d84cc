/*
 * page_rows.c
 *		Reading a heap a page at a time.
 */
#include "postgres.h"

#include "pg/compat.h"
#include "plan/page_rows.h"

#include "access/table.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"

#define PAGES_TO_TRUST_ORDER 16

/* Asking for a page that is not in the buffers costs a system call. */
#define PAGES_AFTER_MISS 256

#define NARROW_BYTES 80 /* on average */

void
bf_start_page_rows(BfPageRows *rows, TableScanDesc scan)
{
	rows->scan = scan;
	rows->row_type = RelationGetDescr(scan->rs_rd);
	rows->page = NULL;
	rows->count = rows->pages_in_order = rows->pages_until_asking = 0;
}

/* Takes the scan's row and those beyond it.  Only a very large page has some left. */
static void
take_list(BfPageRows *rows, const HeapScanDescData *heap, bool is_forward)
{
	Relation table = heap->rs_base.rs_rd;
	int current = (int) heap->rs_cindex;
	int beyond = is_forward ? (int) heap->rs_ntuples - current : current + 1;

	rows->count = Min(beyond, BF_PAGE_ROWS);
	rows->first_taken = is_forward ? current : current + 1 - rows->count;
	rows->last_taken = rows->first_taken + rows->count - 1;
	memcpy(rows->offsets, heap->rs_vistuples + rows->first_taken,
		   rows->count * sizeof(OffsetNumber));

	/* The server has counted one of them. */
	if (pgstat_should_count_relation(table))
		bf_rows_read(table) += rows->count - 1;
}

/*
 * Where the table's next page is in memory, or 0.  A table that was read in order often
 * lies in order in the buffers.  Otherwise we ask the server, which then finds the page
 * faster when it is wanted.
 */
static uintptr_t
find_next_page(BfPageRows *rows, Page previous)
{
	const HeapScanDescData *heap = (const HeapScanDescData *) rows->scan;
	bool is_in_order = (uintptr_t) rows->page == (uintptr_t) previous + BLCKSZ;
	Buffer buffer;

	rows->pages_in_order =
		is_in_order ? Min(rows->pages_in_order + 1, PAGES_TO_TRUST_ORDER) : 0;
	if (rows->pages_in_order == PAGES_TO_TRUST_ORDER)
		return (uintptr_t) rows->page + BLCKSZ;
	if (rows->pages_until_asking > 0 || heap->rs_cblock + 1 >= heap->rs_nblocks)
	{
		rows->pages_until_asking = Max(rows->pages_until_asking - 1, 0);
		return 0;
	}
	buffer = PrefetchBuffer(heap->rs_base.rs_rd, MAIN_FORKNUM, heap->rs_cblock + 1)
				 .recent_buffer;
	if (BufferIsValid(buffer))
		return (uintptr_t) BufferGetBlock(buffer);
	rows->pages_until_asking = PAGES_AFTER_MISS;
	return 0;
}

static void
plan_prefetch(BfPageRows *rows, Page previous)
{
	uintptr_t next = find_next_page(rows, previous);

	rows->ahead =
		(BfNextPage){.line = next,
					 .end = next != 0 ? next + BLCKSZ : 0,
					 .lines_per_row = BLCKSZ / BF_CACHE_LINE / rows->count + 1};
}

bool
bf_next_page_rows(BfPageRows *rows, ScanDirection direction)
{
	HeapScanDesc heap = (HeapScanDesc) rows->scan;
	bool is_forward = ScanDirectionIsForward(direction);
	Page previous = rows->page;
	HeapTuple row;

	/* Under a snapshot that is not MVCC the server makes no list. */
	bool has_list = (rows->scan->rs_flags & SO_ALLOW_PAGEMODE) != 0;

	if (rows->page != NULL && has_list)
		heap->rs_cindex = is_forward ? rows->last_taken : rows->first_taken;
	rows->page = NULL;
	rows->count = 0;
	row = heap_getnext(rows->scan, direction);
	if (row == NULL)
		return false;

	rows->page = BufferGetPage(heap->rs_cbuf);
	rows->stored = *row;
	if (has_list)
		take_list(rows, heap, is_forward);
	else
		rows->offsets[rows->count++] = ItemPointerGetOffsetNumber(&row->t_self);
	plan_prefetch(rows, previous);
	return true;
}

int
bf_keep_page_rows(BfPageRows *rows, const uint8 *keep)
{
	int before = rows->count;
	int kept = 0;

	for (int i = 0; i < before; i++)
	{
		Assert(keep[i] <= 1);
		rows->offsets[kept] = rows->offsets[i];
		kept += keep[i];
	}
	rows->count = kept;
	return before - kept;
}

int
bf_test_page_rows(BfPageRows *rows, ExprState *test, ExprContext *context)
{
	uint8 keep[BF_PAGE_ROWS];

	for (int row = 0; row < rows->count; row++)
	{
		CHECK_FOR_INTERRUPTS();
		bf_store_page_row(rows, row, context->ecxt_scantuple);
		keep[row] = ExecQualAndReset(test, context);
	}
	return bf_keep_page_rows(rows, keep);
}

/* Where the column is in a row that has no NULL, or -1 if that varies. */
static int
fixed_offset(TupleDesc row_type, AttrNumber number)
{
	int offset = 0;

	for (int i = 0; i < number; i++)
	{
		Form_pg_attribute field = TupleDescAttr(row_type, i);
		int aligned = att_align_nominal(offset, field->attalign);

		/* A short varlena is not aligned. */
		if (field->attlen < 0)
			return i == number - 1 && aligned == offset ? offset : -1;
		offset = aligned + (i < number - 1 ? field->attlen : 0);
	}
	return offset;
}

BfColumn
bf_describe_column(TupleDesc row_type, AttrNumber number)
{
	Form_pg_attribute field = TupleDescAttr(row_type, number - 1);

	Assert(number > 0 && number <= row_type->natts);
	return (BfColumn){.number = number,
					  .is_varlena = field->attlen == -1,
					  .offset = fixed_offset(row_type, number),
					  .length = field->attbyval ? field->attlen : 0};
}

static pg_noinline Datum
read_any_value(const BfPageRows *rows, HeapTupleHeader header, AttrNumber number,
			   uint8 *has_value)
{
	HeapTupleData row = {.t_data = header};
	bool isnull;
	Datum value = heap_getattr(&row, number, rows->row_type, &isnull);

	*has_value = !isnull;
	return value;
}

/* The length is a constant in each copy of this loop. */
static pg_attribute_always_inline void
read_values(BfPageRows *rows, BfColumn column, int length, Datum *values,
			uint8 *has_value)
{
	Page page = rows->page;
	int count = rows->count;
	BfNextPage ahead = rows->ahead;

	for (int i = 0; i < count; i++)
	{
		HeapTupleHeader row =
			(HeapTupleHeader) PageGetItem(page, PageGetItemId(page, rows->offsets[i]));

		bf_prefetch_some(&ahead);
		if (likely((row->t_infomask & HEAP_HASNULL) == 0 && column.offset >= 0 &&
				   HeapTupleHeaderGetNatts(row) >= column.number))
			values[i] = fetch_att((char *) row + row->t_hoff + column.offset,
								  length > 0, length);
		else
			values[i] = read_any_value(rows, row, column.number, &has_value[i]);
	}
	rows->ahead = ahead;
}

void
bf_read_column(BfPageRows *rows, BfColumn column, Datum *values, uint8 *has_value)
{
	memset(has_value, true, rows->count);
	if (column.length == sizeof(int32))
		read_values(rows, column, sizeof(int32), values, has_value);
	else if (column.length == sizeof(Datum))
		read_values(rows, column, sizeof(Datum), values, has_value);
	else if (column.length == 0)
		read_values(rows, column, 0, values, has_value);
	else
		read_values(rows, column, column.length, values, has_value);
}

bool
bf_column_is_narrow(BfPageRows *rows, BfColumn column)
{
	Datum values[BF_PAGE_ROWS];
	uint8 has_value[BF_PAGE_ROWS];
	Size bytes = 0;

	if (!column.is_varlena)
		return true;
	bf_read_column(rows, column, values, has_value);
	for (int row = 0; row < rows->count; row++)
	{
		const char *value = DatumGetPointer(values[row]);

		if (!has_value[row])
			continue;
		if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value))
			return false;
		bytes += VARSIZE_ANY(value);
	}
	return bytes <= (Size) rows->count * NARROW_BYTES;
}
