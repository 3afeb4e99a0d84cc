/*
 * rebuild.c
 *		Reading a table's keys again inside VACUUM, while writes and queries go on.
 */
#include "postgres.h"

#include "index/rebuild.h"
#include "pg/compat.h"

#include "access/heapam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "commands/vacuum.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "postmaster/autovacuum.h"
#include "storage/bufmgr.h"
#include "storage/procarray.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

struct BfTableReader
{
	Relation table;
	BufferAccessStrategy strategy;
	BlockNumber pages;
	TransactionId oldest_xmin;
	FullTransactionId horizon;

	IndexInfo *definition;
	EState *executor;
	ExprState *predicate;
	TupleTableSlot *slot;
	PGAlignedBlock copy; /* index expressions must not run under a buffer lock */
};

BfTableReader *
bf_open_table_reader(const IndexVacuumInfo *vacuum)
{
	BfTableReader *reader = palloc0(sizeof(BfTableReader));

	reader->table = table_open(vacuum->index->rd_index->indrelid, NoLock);
	reader->strategy = vacuum->strategy;
	reader->pages = RelationGetNumberOfBlocks(reader->table);
	reader->oldest_xmin = GetOldestNonRemovableTransactionId(reader->table);
	reader->definition = BuildIndexInfo(vacuum->index);
	reader->executor = CreateExecutorState();
	reader->predicate =
		ExecPrepareQual(reader->definition->ii_Predicate, reader->executor);
	reader->slot =
		MakeSingleTupleTableSlot(RelationGetDescr(reader->table), &TTSOpsHeapTuple);
	GetPerTupleExprContext(reader->executor)->ecxt_scantuple = reader->slot;
	return reader;
}

BlockNumber
bf_pages_to_read(const BfTableReader *reader)
{
	return reader->pages;
}

FullTransactionId
bf_close_table_reader(BfTableReader *reader)
{
	FullTransactionId horizon = reader->horizon;

	ExecDropSingleTupleTableSlot(reader->slot);
	FreeExecutorState(reader->executor);
	table_close(reader->table, NoLock);
	pfree(reader);
	return horizon;
}

/* A stored 32-bit number would seem to be in the future after two billion more. */
static FullTransactionId
widen(TransactionId past)
{
	FullTransactionId next = ReadNextFullTransactionId();

	return FullTransactionIdFromU64(U64FromFullTransactionId(next) +
									(int32) (past - XidFromFullTransactionId(next)));
}

bool
bf_predates_horizon(Snapshot snapshot, FullTransactionId horizon)
{
	return snapshot->takenDuringRecovery && FullTransactionIdIsValid(horizon) &&
		   FullTransactionIdPrecedesOrEquals(widen(snapshot->xmin), horizon);
}

static bool
is_newer_than(HeapTuple row, Snapshot snapshot)
{
	return XidInMVCCSnapshot(HeapTupleHeaderGetXmin(row->t_data), snapshot);
}

/* A concurrent build ends by writing to pg_index, and any other to pg_class. */
bool
bf_predates_build(Snapshot snapshot, Relation index)
{
	HeapTuple class;
	bool predates;

	if (!snapshot->takenDuringRecovery)
		return false;
	class = SearchSysCache1(RELOID, ObjectIdGetDatum(RelationGetRelid(index)));
	if (!HeapTupleIsValid(class))
		elog(ERROR, "cache lookup failed for relation %u", RelationGetRelid(index));
	predates =
		is_newer_than(class, snapshot) || is_newer_than(index->rd_indextuple, snapshot);
	ReleaseSysCache(class);
	return predates;
}

static HeapTupleData
row_at(const BfTableReader *reader, Page page, BlockNumber number, OffsetNumber offset)
{
	ItemId item = PageGetItemId(page, offset);
	HeapTupleData row = {.t_len = ItemIdGetLength(item),
						 .t_tableOid = RelationGetRelid(reader->table),
						 .t_data = (HeapTupleHeader) PageGetItem(page, item)};

	ItemPointerSet(&row.t_self, number, offset);
	return row;
}

static bool
is_dead(BfTableReader *reader, HeapTuple row, Buffer buffer)
{
	HTSV_Result status = HeapTupleSatisfiesVacuum(row, reader->oldest_xmin, buffer);

	/* Others ignore VACUUM's snapshot, and may have removed the row's TOAST since. */
	if (status == HEAPTUPLE_RECENTLY_DEAD && HeapTupleHasExternal(row))
	{
		reader->oldest_xmin = GetOldestNonRemovableTransactionId(reader->table);
		status = HeapTupleSatisfiesVacuum(row, reader->oldest_xmin, buffer);
	}
	if (status != HEAPTUPLE_DEAD)
		return false;

	/* Nobody ever saw a row whose insert was rolled back. */
	if (!HeapTupleHeaderXminInvalid(row->t_data))
		reader->horizon = FullTransactionIdNewer(
			reader->horizon, widen(HeapTupleHeaderGetUpdateXid(row->t_data)));
	return true;
}

/*
 * Copies a page, and lists its rows that are not dead.  Each version in a HOT chain
 * counts on its own.  The server's scan for index builds takes only one of them, and
 * can miss a row that is updated meanwhile.
 */
static int
copy_page(BfTableReader *reader, BlockNumber number, OffsetNumber *offsets)
{
	Buffer buffer = ReadBufferExtended(reader->table, MAIN_FORKNUM, number, RBM_NORMAL,
									   reader->strategy);
	Page page = BufferGetPage(buffer);
	OffsetNumber last;
	int count = 0;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	last = PageGetMaxOffsetNumber(page);
	for (OffsetNumber offset = FirstOffsetNumber; offset <= last; offset++)
		if (ItemIdIsNormal(PageGetItemId(page, offset)))
		{
			HeapTupleData row = row_at(reader, page, number, offset);

			if (!is_dead(reader, &row, buffer))
				offsets[count++] = offset;
		}
	memcpy(reader->copy.data, page, BLCKSZ);
	UnlockReleaseBuffer(buffer);
	return count;
}

void
bf_read_table_page(BfTableReader *reader, BlockNumber page, BfRowVisitor visit,
				   void *state)
{
	ExprContext *context = GetPerTupleExprContext(reader->executor);
	OffsetNumber offsets[MaxOffsetNumber];
	MemoryContext caller;
	int count;

	bf_vacuum_delay_point();
	if (page >= reader->pages)
		return;
	count = copy_page(reader, page, offsets);
	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	for (int i = 0; i < count; i++)
	{
		HeapTupleData row = row_at(reader, reader->copy.data, page, offsets[i]);
		Datum values[INDEX_MAX_KEYS];
		bool nulls[INDEX_MAX_KEYS];

		ResetExprContext(context);
		ExecStoreHeapTuple(&row, reader->slot, false);
		if (ExecQual(reader->predicate, context))
		{
			FormIndexDatum(reader->definition, reader->slot, reader->executor, values,
						   nulls);
			visit(page, values, nulls, state);
		}
	}
	ExecClearTuple(reader->slot);
	MemoryContextSwitchTo(caller);
}

bool
bf_try_in_vacuum(const IndexVacuumInfo *vacuum,
				 void (*work)(const IndexVacuumInfo *vacuum))
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;
	MemoryContext context;

	if (!BF_CAN_CATCH_ERRORS())
		return false;
	context = AllocSetContextCreate(caller, "index rebuild", ALLOCSET_DEFAULT_SIZES);
	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		work(vacuum);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	MemoryContextDelete(context);

	if (error == NULL)
		return true;

	/*
	 * A cancel is how others make autovacuum give way.  The subtransaction had to end
	 * first, or the session would be left in it, with VACUUM's locks.
	 */
	if (error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		ReThrowError(error);
	ereport(
		WARNING, errcode(error->sqlerrcode),
		errmsg("could not remove deleted keys from index \"%s\"",
			   RelationGetRelationName(vacuum->index)),
		errdetail_internal("%s", error->message),
		error->sqlerrcode == ERRCODE_INDEX_CORRUPTED
			? errhint("REINDEX the index.")
			: errhint("The index still finds every row. The next VACUUM tries again."));
	return false;
}

/*
 * Autovacuum's ANALYZE is one.  A VACUUM by hand may have had to skip the rebuild, and
 * has reset the count of dead rows that would bring autovacuum's own VACUUM.
 */
bool
bf_is_time_for_upkeep(const IndexVacuumInfo *vacuum)
{
	return !vacuum->analyze_only || MyBackendType == B_AUTOVAC_WORKER;
}

void
bf_report_rebuild(const IndexVacuumInfo *vacuum)
{
	ereport(vacuum->message_level,
			errmsg("index \"%s\" was rebuilt from the rows of its table",
				   RelationGetRelationName(vacuum->index)));
}

IndexBulkDeleteResult *
bf_end_index_vacuum(const IndexVacuumInfo *vacuum, IndexBulkDeleteResult *result)
{
	if (vacuum->analyze_only)
		return result;
	if (result != NULL && !BF_CAN_CATCH_ERRORS())
		ereport(
			NOTICE,
			errmsg("deleted keys stay in index \"%s\", because this VACUUM is parallel",
				   RelationGetRelationName(vacuum->index)),
			errhint("Leave them to autovacuum, or run VACUUM (PARALLEL 0)."));
	if (result == NULL)
		result = palloc0(sizeof(IndexBulkDeleteResult));

	/* Only ANALYZE knows how many rows a partial index has. */
	result->num_pages = RelationGetNumberOfBlocks(vacuum->index);
	result->num_index_tuples = Max(vacuum->num_heap_tuples, 0);
	result->estimated_count =
		vacuum->estimated_count || RelationGetIndexPredicate(vacuum->index) != NIL;
	return result;
}

Size
bf_rebuild_memory(void)
{
	bool has_own = MyBackendType == B_AUTOVAC_WORKER && autovacuum_work_mem != -1;

	return (Size) (has_own ? autovacuum_work_mem : maintenance_work_mem) * 1024;
}
