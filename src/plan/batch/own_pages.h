/*
 * own_pages.h
 *		Repeating one process's part of a parallel scan.
 *
 * In a nested loop whose outer side has the filters, each process goes through all the
 * filters, and the processes share the pages of the inner table.  The server cannot
 * restart a parallel scan for the second filter.  So each process notes the pages that
 * it got for the first, and reads just those again.
 */
#ifndef BF_BATCH_OWN_PAGES_H
#define BF_BATCH_OWN_PAGES_H

#include "plan/page_rows.h"

/* Starts as zeros. */
typedef struct BfOwnPages
{
	List *ranges;
	bool are_known;     /* the parallel scan has ended */
	int next_range;     /* when they are read again */
	TableScanDesc scan; /* that does so */
} BfOwnPages;

/*
 * As bf_next_page_rows(), for a scan that goes forward.  The ranges go in this context.
 */
extern bool bf_next_own_page(BfOwnPages *own, BfPageRows *rows, MemoryContext context);

/* For the loop's next outer row. */
extern void bf_restart_own_pages(BfOwnPages *own, BfPageRows *rows);

/* When the parallel scan itself starts again, or the node ends. */
extern void bf_forget_own_pages(BfOwnPages *own);

#endif
