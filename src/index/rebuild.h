/*
 * rebuild.h
 *		Reading a table's keys again inside VACUUM, while writes and queries go on.
 *
 * Our indexes hold no row pointers, so VACUUM cannot tell them which keys to drop. They
 * shed the keys of deleted rows in three steps instead:
 *
 * 1. Seal what the index holds, so that later inserts go to new storage.
 * 2. Only then read the table's pages.  A row is in the table before it is in an index,
 *	  so this finds every row whose key went into sealed storage.
 * 3. Replace the sealed storage with the keys that were found, and record the horizon.
 *
 * This file has the second step, and what keeps a failure from stopping VACUUM.
 */
#ifndef BF_REBUILD_H
#define BF_REBUILD_H

#include "access/genam.h"
#include "access/transam.h"

typedef struct BfTableReader BfTableReader;

/* Gets a row's index columns.  Its memory context is reset for the next row. */
typedef void (*BfRowVisitor)(BlockNumber page, Datum *values, bool *nulls, void *state);

extern BfTableReader *bf_open_table_reader(const IndexVacuumInfo *vacuum);

/* The table's length when the reader was opened. */
extern BlockNumber bf_pages_to_read(const BfTableReader *reader);

/* Visits each row that the index covers and that any snapshot may see, now or later. */
extern void bf_read_table_page(BfTableReader *reader, BlockNumber page,
							   BfRowVisitor visit, void *state);

/* Returns the horizon: the newest deletion of a row that was passed over, if any. */
extern FullTransactionId bf_close_table_reader(BfTableReader *reader);

/*
 * Whether the snapshot may see a row that a rebuild left out.  Only one from a standby
 * can, since nothing tells the standby to cancel it.
 */
extern bool bf_predates_horizon(Snapshot snapshot, FullTransactionId horizon);

/* The same for the rows that CREATE INDEX or REINDEX left out. */
extern bool bf_predates_build(Snapshot snapshot, Relation index);

/*
 * Runs part of a VACUUM in a memory context of its own.  An error other than a cancel
 * becomes a warning and a result of false, so that the table still gets frozen.  Where
 * errors cannot be caught, it does nothing and returns false.
 */
extern bool bf_try_in_vacuum(const IndexVacuumInfo *vacuum,
							 void (*work)(const IndexVacuumInfo *vacuum));

/* Whether this call of amvacuumcleanup is one that may rebuild. */
extern bool bf_is_time_for_upkeep(const IndexVacuumInfo *vacuum);

extern void bf_report_rebuild(const IndexVacuumInfo *vacuum);

/* What amvacuumcleanup returns.  `result` is NULL unless rows were removed. */
extern IndexBulkDeleteResult *bf_end_index_vacuum(const IndexVacuumInfo *vacuum,
												  IndexBulkDeleteResult *result);

/* The memory that a rebuild may use, in bytes. */
extern Size bf_rebuild_memory(void);

#endif
