/*
 * first_pass.c
 *		Reading the keys of a join's outer side before the join does.
 */
#include "postgres.h"

#include "plan/join/first_pass.h"

#include "access/tableam.h"
#include "executor/executor.h"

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
	return list_make2(
		list_make3_int(pass->filter_number, pass->hash_id, pass->expected_keys),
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
						  .owner = owner};
	foreach(cell, (List *) lsecond(packed))
	{
		List *parts = lfirst(cell);
		BfPassTable *table = palloc(sizeof(BfPassTable));

		*table = (BfPassTable){.scan_id = intVal(linitial(parts)),
							   .keys = bf_unpack_join_keys(lsecond(parts)),
							   .conditions = lthird(parts)};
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
}

static void
read_table(BfJoinFilter *filter, const BfPassTable *source, PlanState *owner)
{
	ExprContext *context = owner->ps_ExprContext;
	ExprState *test = ExecInitQual(source->conditions, NULL);
	BfJoinHasher hasher;
	BfPageRows rows;

	bf_init_join_hasher(&hasher, &source->keys, owner, source->table);
	context->ecxt_scantuple = table_slot_create(source->table, NULL);
	bf_start_page_rows(
		&rows, table_beginscan(source->table, owner->state->es_snapshot, 0, NULL));
	while (bf_next_page_rows(&rows, ForwardScanDirection))
	{
		if (test != NULL)
			bf_test_page_rows(&rows, test, context);
		add_page(filter, &hasher, &rows);
	}
	ExecDropSingleTupleTableSlot(context->ecxt_scantuple);
	table_endscan(rows.scan);
}

void
bf_run_first_pass(BfJoinFilter *filter)
{
	PlanState *owner = filter->first_pass->owner;
	MemoryContext caller = MemoryContextSwitchTo(owner->state->es_query_cxt);
	dsa_area *area = owner->state->es_query_dsa;
	ListCell *cell;

	foreach(cell, filter->first_pass->tables)
		if (((BfPassTable *) lfirst(cell))->table != NULL)
			read_table(filter, lfirst(cell), owner);

	/* A Gather in a subquery clears this, and we may be amid the start of another. */
	owner->state->es_query_dsa = area;
	bf_finish_join_filter(filter);
	MemoryContextSwitchTo(caller);
}
