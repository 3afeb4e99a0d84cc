/*
 * shortcuts.h
 *		Where this session last found the rows of filter tables.
 *
 * A row stays at one address for as long as its updates are HOT, so a batch can skip
 * the index, and prefetch its next rows.  A shortcut is only a guess, and is never
 * invalidated: the caller checks that it leads to a visible row that covers the point.
 */
#ifndef BF_TABLE_SHORTCUTS_H
#define BF_TABLE_SHORTCUTS_H

#include "core/table/fill.h"
#include "table/table.h"

#include "storage/buf.h"

/* One call's use of them.  All zeros is a call that uses none. */
typedef struct BfShortcuts
{
	BlockNumber pages; /* of the table, which cannot shrink while it is locked */
	unsigned shift;    /* points that agree above these bits share a shortcut */
	uint32 start;      /* of its slots */
} BfShortcuts;

/* Uses none where they would not pay for so many keys. */
extern BfShortcuts bf_choose_shortcuts(const BfTable *table, int keys);

/* Returns false if there is no guess.  A guess is on a page that exists. */
extern bool bf_get_shortcut(const BfShortcuts *shortcuts, uint64 point,
							ItemPointer start);

/* Notes a row that the index led to.  The buffer is pinned, and not locked. */
extern void bf_set_shortcuts(const BfShortcuts *shortcuts, const BfRow *row,
							 ItemPointerData start, Buffer buffer);

/* Call it at each key, with those that follow. */
extern void bf_prefetch_rows(const BfShortcuts *shortcuts, const BfTableKey *next,
							 const BfTableKey *end);

#endif
