/*
 * own_pages.c
 *		Repeating one process's part of a parallel scan.
 */
#include "postgres.h"

#include "plan/batch/own_pages.h"

#include "access/tableam.h"

typedef struct PageRange
{
	BlockNumber first;
	BlockNumber count;
} PageRange;

static void
note_page(BfOwnPages *own, BlockNumber page)
{
	PageRange *range = own->ranges != NIL ? llast(own->ranges) : NULL;

	/* A very large page comes in several parts. */
	if (range != NULL && page >= range->first && page <= range->first + range->count)
	{
		range->count = Max(range->count, page - range->first + 1);
		return;
	}
	range = palloc(sizeof(PageRange));
	*range = (PageRange){.first = page, .count = 1};
	own->ranges = lappend(own->ranges, range);
}

static void
start_range(BfOwnPages *own, BfPageRows *rows, const PageRange *range)
{
	if (own->scan == NULL)
		own->scan = table_beginscan_strat(rows->scan->rs_rd, rows->scan->rs_snapshot, 0,
										  NULL, true, false);
	else
		table_rescan(own->scan, NULL);
	heap_setscanlimits(own->scan, range->first, range->count);
	bf_start_page_rows(rows, own->scan);
}

static bool
read_first_time(BfOwnPages *own, BfPageRows *rows)
{
	if (bf_next_page_rows(rows, ForwardScanDirection))
	{
		note_page(own, ItemPointerGetBlockNumber(&rows->stored.t_self));
		return true;
	}
	own->are_known = true;
	own->next_range = list_length(own->ranges);
	return false;
}

static bool
read_again(BfOwnPages *own, BfPageRows *rows)
{
	if (rows->page != NULL && bf_next_page_rows(rows, ForwardScanDirection))
		return true;
	while (own->next_range < list_length(own->ranges))
	{
		start_range(own, rows, list_nth(own->ranges, own->next_range++));
		if (bf_next_page_rows(rows, ForwardScanDirection))
			return true;
	}
	return false;
}

bool
bf_next_own_page(BfOwnPages *own, BfPageRows *rows, MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	bool has_page = own->are_known ? read_again(own, rows) : read_first_time(own, rows);

	MemoryContextSwitchTo(caller);
	return has_page;
}

/* The planner puts this scan only in a join that reads all its rows each time. */
void
bf_restart_own_pages(BfOwnPages *own, BfPageRows *rows)
{
	if (!own->are_known && own->ranges != NIL)
		elog(ERROR, "parallel batch scan was restarted before its end");
	own->next_range = 0;
	bf_start_page_rows(rows, rows->scan);
}

void
bf_forget_own_pages(BfOwnPages *own)
{
	if (own->scan != NULL)
		table_endscan(own->scan);
	list_free_deep(own->ranges);
	*own = (BfOwnPages){0};
}
