/*
 * reader.h
 *		Finding the rows of a filter table, as one snapshot sees them.
 */
#ifndef BF_TABLE_READER_H
#define BF_TABLE_READER_H

#include "core/table/fill.h"
#include "table/shortcuts.h"

#include "access/genam.h"

typedef struct BfTableReader
{
	const BfTable *table;
	Snapshot snapshot;
	IndexScanDesc scan;
	ScanKeyData bounds[2];
	BfShortcuts shortcuts;

	/* The row that was found last.  Its page stays pinned. */
	BfRow row;
	ItemPointerData version;
	Buffer buffer;
} BfTableReader;

/* Takes the snapshot that a new query would, so it sees its transaction's adds. */
extern void bf_begin_reading(BfTableReader *reader, const BfTable *table, int keys);
extern void bf_end_reading(BfTableReader *reader);

/*
 * Finds the row that covers a key, or returns false if its home has had no key.  The
 * keys from there to `end` will be looked for next.
 */
extern bool bf_find_row(BfTableReader *reader, const BfTableKey *key,
						const BfTableKey *end);

/* Calls `visit` for every row, and checks that none is missing from a home. */
extern void bf_visit_rows(BfTableReader *reader, void (*visit)(void *, const BfRow *),
						  void *context);

#endif
