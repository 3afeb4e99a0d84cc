/*
 * writer.c
 *		Storing the rows of a filter table, beside other writers.
 *
 * These are the steps of the server's UPDATE and INSERT ... ON CONFLICT DO NOTHING,
 * less those for what table.c refuses.  All indexes are kept up, because REINDEX
 * CONCURRENTLY makes a second one for a while.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "table/writer.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"

/* A page is pruned before it is full, as pruning fails while another pins it. */
#define PRUNE_BELOW_ROWS 3

static HeapTuple
fill_slot(BfTableWriter *writer, const BfRow *row)
{
	TupleDesc columns = RelationGetDescr(writer->table->heap);
	unsigned length = row->settings->row_bytes;
	union
	{
		int32 alignment;
		char bytes[VARHDRSZ + BF_MAX_ROW_BYTES];
	} prints;
	TupleTableSlot *slot;
	HeapTuple tuple;

	if (writer->slot == NULL)
		writer->slot = MakeSingleTupleTableSlot(columns, &TTSOpsHeapTuple);
	slot = ExecClearTuple(writer->slot);
	SET_VARSIZE(prints.bytes, VARHDRSZ + length);
	memcpy(VARDATA(prints.bytes), row->bytes, length);
	for (int i = 0; i < columns->natts; i++)
		slot->tts_isnull[i] = i >= BF_PRINTS_COLUMN;
	slot->tts_values[BF_ID_COLUMN - 1] = Int64GetDatum((int64) row->id);
	slot->tts_values[BF_PRINTS_COLUMN - 1] = PointerGetDatum(prints.bytes);
	tuple = heap_form_tuple(columns, slot->tts_values, slot->tts_isnull);
	ExecStoreHeapTuple(tuple, slot, true);
	return tuple;
}

static void
open_indexes(BfTableWriter *writer)
{
	MemoryContext caller;

	if (writer->state != NULL)
	{
		ResetPerTupleExprContext(writer->state);
		return;
	}
	writer->state = CreateExecutorState();
	caller = MemoryContextSwitchTo(writer->state->es_query_cxt);
	writer->indexes = makeNode(ResultRelInfo);
	InitResultRelInfo(writer->indexes, writer->table->heap, 0, NULL, 0);
	ExecOpenIndices(writer->indexes, true);
	MemoryContextSwitchTo(caller);
}

/* A conflict in a unique index is an error, unless there is a place to report it. */
static void
insert_entries(BfTableWriter *writer, BfIndexesToUpdate which, bool *conflict)
{
	open_indexes(writer);
	list_free(bf_insert_index_tuples(which, writer->indexes, writer->slot,
									 writer->state, false, conflict != NULL, conflict));
}

/*
 * The primary key's check would visit each version of the row that is not yet dead to
 * all, and a long transaction leaves a hundred.  An update keeps its id, so it needs
 * no check.  The server has no way to say so for one index among others.
 */
static void
insert_entries_of_update(BfTableWriter *writer, BfIndexesToUpdate which)
{
	TupleTableSlot *slot = writer->slot;
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
	IndexInfo *primary_key;

	open_indexes(writer);
	if (writer->indexes->ri_NumIndices > 1)
	{
		insert_entries(writer, which, NULL);
		return;
	}
	primary_key = writer->indexes->ri_IndexRelationInfo[0];
	FormIndexDatum(primary_key, slot, writer->state, values, nulls);
	index_insert(writer->indexes->ri_IndexRelationDescs[0], values, nulls,
				 &slot->tts_tid, writer->table->heap, UNIQUE_CHECK_NO, false,
				 primary_key);
}

static bool
lose_race(const BfTableWriter *writer)
{
	if (IsolationUsesXactSnapshot())
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("could not serialize access due to concurrent update"),
			errdetail(
				"Another transaction has added to the same row of filter table \"%s\".",
				RelationGetRelationName(writer->table->heap)),
			errhint("Retry the transaction, or add keys in READ COMMITTED."));
	return false;
}

/* The page is not locked, as in the server's own test.  A wrong figure is harmless. */
static void
make_room(Relation heap, Buffer buffer, Size row_size)
{
	Page page = BufferGetPage(buffer);

	if (PageGetExactFreeSpace(page) >= PRUNE_BELOW_ROWS * row_size)
		return;
	/* Pruning reads every row, and would wait for memory at each. */
	for (int at = BLCKSZ - BF_CACHE_LINE; at > 0; at -= BF_CACHE_LINE)
		__builtin_prefetch(page + at);
	heap_page_prune_opt(heap, buffer);
}

bool
bf_update_row(BfTableWriter *writer, const BfTableReader *reader, const BfRow *row)
{
	Relation heap = writer->table->heap;
	Size size = MAXALIGN(fill_slot(writer, row)->t_len) + sizeof(ItemIdData);
	ItemPointerData version = reader->version;
	TM_FailureData failure;
	LockTupleMode lock;
	BfIndexesToUpdate which;
	TM_Result result;

	make_room(heap, reader->buffer, size);
	result = table_tuple_update(heap, &version, writer->slot, GetCurrentCommandId(true),
								reader->snapshot, InvalidSnapshot, true, &failure,
								&lock, &which);
	if (result == TM_Updated || result == TM_Deleted)
		return lose_race(writer);
	if (result != TM_Ok)
		elog(ERROR, "unexpected result %d of updating filter table \"%s\"", result,
			 RelationGetRelationName(heap));
	if (which)
		insert_entries_of_update(writer, which);
	return true;
}

bool
bf_insert_first_row(BfTableWriter *writer, const BfRow *row)
{
	Relation heap = writer->table->heap;

	for (;;)
	{
		TransactionId xid = GetCurrentTransactionId();
		bool conflict = false;
		uint32 token;

		fill_slot(writer, row);
		open_indexes(writer);
		if (!bf_has_no_conflict(writer->indexes, writer->slot, writer->state))
			return lose_race(writer);

		token = SpeculativeInsertionLockAcquire(xid);
		table_tuple_insert_speculative(heap, writer->slot, GetCurrentCommandId(true), 0,
									   NULL, token);
		insert_entries(writer, BF_ALL_INDEXES, &conflict);
		table_tuple_complete_speculative(heap, writer->slot, token, !conflict);
		SpeculativeInsertionLockRelease(xid);
		if (!conflict)
			return true;
		CHECK_FOR_INTERRUPTS();
	}
}

void
bf_insert_row(BfTableWriter *writer, const BfRow *row)
{
	fill_slot(writer, row);
	simple_table_tuple_insert(writer->table->heap, writer->slot);
	insert_entries(writer, BF_ALL_INDEXES, NULL);
}

void
bf_end_writing(BfTableWriter *writer)
{
	if (writer->slot != NULL)
		ExecDropSingleTupleTableSlot(writer->slot);
	if (writer->state != NULL)
	{
		ExecCloseIndices(writer->indexes);
		FreeExecutorState(writer->state);
	}
}
