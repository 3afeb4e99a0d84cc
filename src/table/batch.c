/*
 * batch.c
 *		Adding a batch of keys to a filter table, and probing for one.
 *
 * An add reads a key's row, works out its new version, and stores that on condition
 * that no one else has stored one meanwhile.  If someone has, it reads the row again.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "table/batch.h"
#include "table/clock.h"
#include "table/writer.h"

#include "access/xact.h"
#include "miscadmin.h"

typedef enum NextWrite
{
	UPDATE_FOUND_ROW,
	CLAIM_HOME,
	INSERT_ROW
} NextWrite;

typedef struct Adder
{
	BfTableReader reader;
	BfTableWriter writer;
	NextWrite next_write;
} Adder;

static bool
store_row(void *context, const BfRow *row)
{
	Adder *adder = context;
	NextWrite write = adder->next_write;

	adder->next_write = INSERT_ROW;
	if (write == UPDATE_FOUND_ROW)
		return bf_update_row(&adder->writer, &adder->reader, row);
	if (write == CLAIM_HOME)
		return bf_insert_first_row(&adder->writer, row);
	bf_insert_row(&adder->writer, row);
	return true;
}

void
bf_add_to_table(const BfTable *table, const BfTableKey *keys, int count, bool *is_new)
{
	Adder adder;
	BfFill fill = {.next = keys,
				   .end = keys + count,
				   .is_new = is_new,
				   .store = store_row,
				   .poll = bf_host(CurrentMemoryContext).poll,
				   .context = &adder};
	const BfTableKey *lost_claim = fill.end;

	/* As for a query in a volatile function, each add is a command of its own. */
	CommandCounterIncrement();
	adder.writer = (BfTableWriter){.table = table};
	bf_begin_reading(&adder.reader, table, count);
	while (fill.next < fill.end)
	{
		const BfTableKey *first = fill.next;
		bool found = bf_find_row(&adder.reader, first, fill.end);

		fill.now = bf_current_period(&table->settings);
		if (found)
			adder.next_write = UPDATE_FOUND_ROW;
		else
		{
			/* If we lost to no row of this home, let the index say what is wrong. */
			adder.next_write = first == lost_claim ? INSERT_ROW : CLAIM_HOME;
			lost_claim = first;
			bf_empty_row(&adder.reader.row, &table->settings, first->point, fill.now);
		}
		bf_fill_row(&fill, &adder.reader.row);
		if (fill.next == first)
		{
			bf_end_reading(&adder.reader);
			bf_begin_reading(&adder.reader, table, count);
		}
	}
	bf_end_reading(&adder.reader);
	bf_end_writing(&adder.writer);
	CommandCounterIncrement();
}

void
bf_probe_table(const BfTable *table, const BfTableKey *keys, int count, bool *found)
{
	const BfTableSettings *settings = &table->settings;
	uint64 now = bf_current_period(settings);
	BfTableReader reader;

	bf_begin_reading(&reader, table, count);
	for (int i = 0; i < count; i++)
	{
		uint64 point = keys[i].point;

		CHECK_FOR_INTERRUPTS();
		if ((i == 0 || !bf_row_covers(&reader.row, point)) &&
			!bf_find_row(&reader, keys + i, keys + count))
			bf_empty_row(&reader.row, settings, point, now);
		found[keys[i].position] = bf_key_age(&reader.row, point, now) < BF_AGES;
	}
	bf_end_reading(&reader);
}
