/*
 * reader.c
 *		Finding the rows of a filter table, as one snapshot sees them.
 *
 * A point's row is the one with the greatest id that is not above it.
 *
 * We follow the index into the heap ourselves, because the server's way prunes a page
 * whenever it is fuller than its fillfactor.  For a filter table that is after every
 * update, and a probe would write WAL.  writer.c prunes once the room has run out.
 */
#include "postgres.h"

#include "table/reader.h"

#include "access/heapam.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

static void pg_attribute_cold
report_damage(const BfTableReader *reader, const char *detail)
{
	ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg("filter table \"%s\" is damaged",
				   RelationGetRelationName(reader->table->heap)),
			errdetail("%s", detail),
			errhint("Restore it, or TRUNCATE it and add its keys again."));
}

static bool
is_newer_than_snapshot(Relation index, Snapshot snapshot)
{
	HeapTuple tuple =
		SearchSysCache1(RELOID, ObjectIdGetDatum(RelationGetRelid(index)));
	TransactionId made;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", RelationGetRelid(index));
	made = HeapTupleHeaderGetXmin(tuple->t_data);
	ReleaseSysCache(tuple);
	return !TransactionIdIsCurrentTransactionId(made) &&
		   XidInMVCCSnapshot(made, snapshot);
}

/*
 * A row that is found is right, but that none is found may prove nothing.  TRUNCATE,
 * a rewrite of the table and, on a standby, REINDEX drop rows that an older snapshot
 * would see.  Nor does REINDEX CONCURRENTLY wait for a standby before it retires an
 * index.  Each changes the index's entry in the catalog.
 */
static void
require_whole_index(const BfTableReader *reader)
{
	Relation index = reader->table->index;

	AcceptInvalidationMessages();
	if (!index->rd_index->indisready ||
		(IsolationUsesXactSnapshot() &&
		 is_newer_than_snapshot(index, reader->snapshot)))
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg(
				"filter table \"%s\" was made or rebuilt after this transaction began",
				RelationGetRelationName(reader->table->heap)),
			errhint("Retry the transaction."));
}

static void pg_attribute_cold
report_gap(const BfTableReader *reader)
{
	require_whole_index(reader);
	report_damage(reader, "A row has been deleted, or replaced by an older version.");
}

void
bf_begin_reading(BfTableReader *reader, const BfTable *table, int keys)
{
	reader->table = table;
	reader->snapshot = RegisterSnapshot(GetTransactionSnapshot());
	reader->scan = bf_begin_index_scan(table->heap, table->index, reader->snapshot,
									   lengthof(reader->bounds));
	ScanKeyInit(&reader->bounds[0], 1, BTGreaterEqualStrategyNumber, F_INT8GE, 0);
	ScanKeyInit(&reader->bounds[1], 1, BTLessEqualStrategyNumber, F_INT8LE, 0);
	reader->shortcuts = bf_choose_shortcuts(table, keys);
	reader->row.depth = 0;
	reader->buffer = InvalidBuffer;
}

void
bf_end_reading(BfTableReader *reader)
{
	if (BufferIsValid(reader->buffer))
		ReleaseBuffer(reader->buffer);
	index_endscan(reader->scan);
	UnregisterSnapshot(reader->snapshot);
}

static void
read_tuple(BfTableReader *reader, HeapTuple tuple)
{
	TupleDesc columns = RelationGetDescr(reader->table->heap);
	bool no_id;
	bool no_prints;
	Datum id = heap_getattr(tuple, BF_ID_COLUMN, columns, &no_id);
	Datum stored = heap_getattr(tuple, BF_PRINTS_COLUMN, columns, &no_prints);
	bytea *prints = no_id || no_prints ? NULL : DatumGetByteaPP(stored);

	if (prints == NULL ||
		!bf_read_row(&reader->row, &reader->table->settings, (uint64) DatumGetInt64(id),
					 (const uint8 *) VARDATA_ANY(prints), VARSIZE_ANY_EXHDR(prints)))
		report_damage(reader, "A row does not agree with its checksum.");
	if (PointerGetDatum(prints) != stored)
		pfree(prints);
}

/* Reads the visible version of the row that starts here, if there is one. */
static bool
fetch_row(BfTableReader *reader, ItemPointerData start, bool *is_dead)
{
	Relation heap = reader->table->heap;
	HeapTupleData tuple;
	bool found;

	reader->version = start;
	reader->buffer =
		ReleaseAndReadBuffer(reader->buffer, heap, ItemPointerGetBlockNumber(&start));
	LockBuffer(reader->buffer, BUFFER_LOCK_SHARE);
	bf_test_for_old_snapshot(reader->snapshot, heap, BufferGetPage(reader->buffer));
	found = heap_hot_search_buffer(&reader->version, heap, reader->buffer,
								   reader->snapshot, &tuple, is_dead, true);
	LockBuffer(reader->buffer, BUFFER_LOCK_UNLOCK);
	if (found)
		read_tuple(reader, &tuple);
	return found;
}

static void
scan_ids(BfTableReader *reader, uint64 first, uint64 last)
{
	reader->bounds[0].sk_argument = Int64GetDatum((int64) first);
	reader->bounds[1].sk_argument = Int64GetDatum((int64) last);
	index_rescan(reader->scan, reader->bounds, lengthof(reader->bounds), NULL, 0);
}

static bool
next_row(BfTableReader *reader, ScanDirection direction)
{
	IndexScanDesc scan = reader->scan;
	ItemPointer start;

	while ((start = index_getnext_tid(scan, direction)) != NULL)
	{
		bool is_dead;

		CHECK_FOR_INTERRUPTS();
		if (fetch_row(reader, *start, &is_dead))
		{
			pgstat_count_heap_fetch(scan->indexRelation);
			return true;
		}
		scan->kill_prior_tuple = is_dead && !scan->xactStartedInRecovery;
	}
	return false;
}

static bool
find_last_row(BfTableReader *reader, uint64 first, uint64 last)
{
	scan_ids(reader, first, last);
	return next_row(reader, BackwardScanDirection);
}

/*
 * A btree reads all of a page's entries that are within the bounds.  So we start with
 * those that would do if this row is about as deep as the last one was.
 */
static bool
search_index(BfTableReader *reader, uint64 point)
{
	const BfTableSettings *settings = &reader->table->settings;
	uint64 home = bf_row_id(settings, point, 0);
	uint64 near = bf_row_id(settings, point, Max(reader->row.depth, 1) - 1);

	if (find_last_row(reader, near, point) ||
		(near > home && find_last_row(reader, home, near)))
	{
		if (!bf_row_covers(&reader->row, point))
			report_gap(reader);
		bf_set_shortcuts(&reader->shortcuts, &reader->row, reader->scan->xs_heaptid,
						 reader->buffer);
		return true;
	}
	if (find_last_row(reader, point, home + (bf_row_points(settings, 0) - 1)))
		report_gap(reader);
	require_whole_index(reader);
	return false;
}

bool
bf_find_row(BfTableReader *reader, const BfTableKey *key, const BfTableKey *end)
{
	ItemPointerData guess;

	bf_prefetch_rows(&reader->shortcuts, key + 1, end);
	return (bf_get_shortcut(&reader->shortcuts, key->point, &guess) &&
			fetch_row(reader, guess, NULL) &&
			bf_row_covers(&reader->row, key->point)) ||
		   search_index(reader, key->point);
}

void
bf_visit_rows(BfTableReader *reader, void (*visit)(void *, const BfRow *),
			  void *context)
{
	const BfTableSettings *settings = &reader->table->settings;
	const BfRow *row = &reader->row;
	uint64 next = 0;

	scan_ids(reader, 0, PG_INT64_MAX);
	while (next_row(reader, ForwardScanDirection))
	{
		/* Only whole homes may lie between two rows. */
		if (row->id != next &&
			(row->id < next || next != bf_row_id(settings, next, 0) ||
			 row->id != bf_row_id(settings, row->id, 0)))
			report_gap(reader);
		next = row->id + bf_row_points(settings, row->depth);
		visit(context, row);
	}
	if (next != bf_row_id(settings, next, 0))
		report_gap(reader);
	require_whole_index(reader);
}
