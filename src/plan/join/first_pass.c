/*
 * first_pass.c
 *		Reading the keys of a join's outer side before the join does.
 */
#include "postgres.h"

#include "plan/harmless.h"
#include "plan/join/first_pass.h"

#include "access/tableam.h"
#include "executor/executor.h"
#include "storage/barrier.h"
#include "utils/wait_event.h"

/* The server's parallel scan of each table follows it. */
typedef struct SharedPass
{
	Barrier barrier; /* leaves its first phase when all rows are read */
	Size scan_size;
} SharedPass;

List *
bf_pack_first_pass(const BfFirstPass *pass)
{
	List *tables = NIL;
	ListCell *cell;

	foreach(cell, pass->tables)
	{
		const BfPassTable *table = lfirst(cell);

		tables = lappend(tables, list_make3(makeInteger(table->scan_id),
											bf_pack_join_keys(&table->keys),
											table->conditions));
	}
	return list_make2(list_make4_int(pass->filter_number, pass->hash_id,
									 pass->expected_keys, pass->most_keys),
					  tables);
}

BfFirstPass *
bf_unpack_first_pass(List *packed, PlanState *owner)
{
	BfFirstPass *pass = palloc(sizeof(BfFirstPass));
	List *numbers = linitial(packed);
	ListCell *cell;

	*pass = (BfFirstPass){.filter_number = linitial_int(numbers),
						  .hash_id = lsecond_int(numbers),
						  .expected_keys = lthird_int(numbers),
						  .most_keys = lfourth_int(numbers),
						  .owner = owner};
	foreach(cell, (List *) lsecond(packed))
	{
		List *parts = lfirst(cell);
		BfPassTable *table = palloc(sizeof(BfPassTable));

		*table = (BfPassTable){.scan_id = intVal(linitial(parts)),
							   .keys = bf_unpack_join_keys(lsecond(parts)),
							   .conditions = lthird(parts)};
		if (pass->tables == NIL)
			pass->shown_keys = table->keys.expressions;
		pass->tables = lappend(pass->tables, table);
	}
	return pass;
}

static void
add_page(BfJoinFilter *filter, BfJoinHasher *hasher, BfPageRows *rows)
{
	uint64 hashes[BF_PAGE_ROWS];
	uint8 has_key[BF_PAGE_ROWS];
	size_t count = 0;

	bf_hash_join_page(hasher, rows, hashes, has_key);
	for (int row = 0; row < rows->count; row++)
	{
		hashes[count] = hashes[row];
		count += has_key[row];
	}
	bf_add_join_keys(filter, hashes, count);
	filter->first_pass->keys_left -= (int64) count;
}

static ParallelTableScanDesc
shared_scan(SharedPass *shared, int place)
{
	return (ParallelTableScanDesc) ((char *) shared + MAXALIGN(sizeof(SharedPass)) +
									place * shared->scan_size);
}

void
bf_share_first_pass(BfJoinFilter *filter)
{
	List *tables = filter->first_pass->tables;
	Snapshot snapshot = filter->first_pass->owner->state->es_snapshot;
	Size scan_size = 0;
	SharedPass *shared;
	ListCell *cell;

	foreach(cell, tables)
		scan_size =
			Max(scan_size, MAXALIGN(table_parallelscan_estimate(
							   ((BfPassTable *) lfirst(cell))->table, snapshot)));
	filter->shared->first_pass = dsa_allocate(
		filter->area, MAXALIGN(sizeof(SharedPass)) + list_length(tables) * scan_size);
	shared = dsa_get_address(filter->area, filter->shared->first_pass);
	BarrierInit(&shared->barrier, 0);
	shared->scan_size = scan_size;
	foreach(cell, tables)
		table_parallelscan_initialize(((BfPassTable *) lfirst(cell))->table,
									  shared_scan(shared, foreach_current_index(cell)),
									  snapshot);
}

/* Leaving a condition out only adds keys. */
static ExprState *
prepare_conditions(const BfPassTable *source, EState *estate)
{
	List *ready = NIL;
	ListCell *cell;

	foreach(cell, source->conditions)
		if (!bf_awaits_subquery(lfirst(cell), estate))
			ready = lappend(ready, lfirst(cell));
	return ExecInitQual(ready, NULL);
}

static void
read_table(BfJoinFilter *filter, const BfPassTable *source, TableScanDesc scan)
{
	PlanState *owner = filter->first_pass->owner;
	ExprContext *context = owner->ps_ExprContext;
	ExprState *test = prepare_conditions(source, owner->state);
	BfJoinHasher hasher;
	BfPageRows rows;

	bf_init_join_hasher(&hasher, &source->keys, owner, source->table);
	context->ecxt_scantuple = table_slot_create(source->table, NULL);
	bf_start_page_rows(&rows, scan);
	while (filter->first_pass->keys_left >= 0 &&
		   bf_next_page_rows(&rows, ForwardScanDirection))
	{
		if (test != NULL)
			bf_test_page_rows(&rows, test, context);
		add_page(filter, &hasher, &rows);
	}
	ExecDropSingleTupleTableSlot(context->ecxt_scantuple);
	table_endscan(scan);
}

static void
read_tables(BfJoinFilter *filter, SharedPass *shared)
{
	BfFirstPass *pass = filter->first_pass;
	EState *estate = pass->owner->state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	ListCell *cell;

	pass->keys_left = pass->most_keys;
	foreach(cell, pass->tables)
	{
		const BfPassTable *source = lfirst(cell);

		read_table(
			filter, source,
			shared != NULL
				? table_beginscan_parallel(
					  source->table, shared_scan(shared, foreach_current_index(cell)))
				: table_beginscan(source->table, estate->es_snapshot, 0, NULL));
	}
	if (pass->keys_left < 0)
		bf_fill_key_set(&filter->keys);
	bf_finish_join_filter(filter);
	MemoryContextSwitchTo(caller);
}

/* Nobody waits for anything else during the pass, so this wait cannot deadlock. */
void
bf_run_first_pass(BfJoinFilter *filter)
{
	SharedPass *shared;

	if (filter->hash->parallel_state == NULL)
	{
		read_tables(filter, NULL);
		return;
	}
	shared = dsa_get_address(filter->area, filter->shared->first_pass);
	if (BarrierAttach(&shared->barrier) == 0)
	{
		read_tables(filter, shared);
		BarrierArriveAndWait(&shared->barrier, PG_WAIT_EXTENSION);
	}
	BarrierDetach(&shared->barrier);
}
