/*
 * lookahead.h
 *		Guessing the keys that a probe will be given next.
 *
 * The executor passes one row at a time, so each probe of a large filter would wait
 * for memory on its own.  If the key is a column of a sequential scan, the rest of
 * the scan's page tells what is coming, and those waits can overlap.  The guess
 * only warms the processor's cache: no answer depends on it.
 */
#ifndef BF_LOOKAHEAD_H
#define BF_LOOKAHEAD_H

#include "core/filter.h"
#include "key/key.h"

#include "access/attnum.h"
#include "storage/block.h"

/* Starts as zeros. */
typedef struct BfLookahead
{
	const struct ScanState *scan; /* NULL if there is none, or until it is sought */
	AttrNumber column;
	BlockNumber page;
	uint64 probes; /* on this page, or in all if there is no scan */
} BfLookahead;

extern void bf_lookahead_install(void);

/*
 * Call for each row.  On the first of a page, it prefetches what the page's other keys
 * will read of the filter, which must be in memory.
 */
extern void bf_look_ahead(BfLookahead *ahead, const FmgrInfo *call, int key_position,
						  BfKeyReader *reader, const BfFilter *filter);

#endif
