/*
 * page_rows.c
 *		Reading a heap a page at a time.
 */
#include "postgres.h"

#include "plan/page_rows.h"

#include "access/table.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"

bool
bf_is_heap(Oid table)
{
	Relation opened = table_open(table, NoLock);
	bool is_heap = opened->rd_tableam == GetHeapamTableAmRoutine();

	table_close(opened, NoLock);
	return is_heap;
}

void
bf_start_page_rows(BfPageRows *rows, TableScanDesc scan)
{
	rows->scan = scan;
	rows->row_type = RelationGetDescr(scan->rs_rd);
	rows->page = NULL;
	rows->count = 0;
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
	for (int left = rows->count - 1; left > 0; left--)
		pgstat_count_heap_getnext(table);
}

bool
bf_next_page_rows(BfPageRows *rows, ScanDirection direction)
{
	HeapScanDesc heap = (HeapScanDesc) rows->scan;
	bool is_forward = ScanDirectionIsForward(direction);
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
