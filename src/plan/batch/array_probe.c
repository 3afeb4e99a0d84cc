/*
 * array_probe.c
 *		Probing a bloom value for the arrays of keys in all the rows of a page.
 *
 * As for the function, one key that is found decides "any", and one that is not decides
 * "all".  Without such a key, a NULL among them makes the answer NULL.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "plan/batch/probe.h"

/* Keys that wait to be probed for together, and the rows that they came from. */
typedef struct Pending
{
	BfPageProbe *probe;
	BfKeyReader *reader;
	size_t count;
	BfHashBuffer hashes;
	uint16 rows[BF_BATCH];
	bool is_decided[BF_PAGE_ROWS];
} Pending;

static void
probe_pending(Pending *pending)
{
	bool decisive = pending->probe->call.keys == BF_ANY_KEY;
	uint8 found[BF_BATCH];

	if (pending->count == 0)
		return;
	bf_probe_hashes(pending->probe,
					bf_hashes(pending->hashes.words, pending->count,
							  bf_reader_width(pending->reader)),
					found);
	for (size_t i = 0; i < pending->count; i++)
		pending->is_decided[pending->rows[i]] |= found[i] == decisive;
	pending->count = 0;
}

static void
add_keys(Pending *pending, BfKeyArray *keys, int row)
{
	while (keys->left > 0 && !pending->is_decided[row])
	{
		BfHashBuffer buffer;
		BfHashes hashes;

		if (pending->reader == NULL)
			pending->reader =
				bf_select_probe_filter(pending->probe, bf_key_array_peek(keys));
		hashes = bf_key_array_next(keys, pending->reader, &buffer);
		if (pending->count + hashes.count > BF_BATCH)
			probe_pending(pending);
		for (size_t i = 0; i < hashes.count; i++)
		{
			bf_put_hash(&pending->hashes, hashes.width, pending->count,
						bf_get_hash(hashes, i));
			pending->rows[pending->count++] = (uint16) row;
		}
	}
}

void
bf_answer_for_arrays(BfPageProbe *probe, BfPageRows *rows, uint8 *answers)
{
	bool decisive = probe->call.keys == BF_ANY_KEY;
	Datum values[BF_PAGE_ROWS];
	uint8 is_known[BF_PAGE_ROWS];
	Pending pending;

	pending.probe = probe;
	pending.reader = NULL;
	pending.count = 0;
	memset(pending.is_decided, false, rows->count);
	bf_start_page_keys(probe, rows, values, is_known);
	for (int row = 0; row < rows->count; row++)
	{
		Datum array = bf_page_key(probe, rows, row, values, is_known);
		BfKeyArray keys;

		if (!is_known[row])
			continue;
		bf_key_array_open(&keys, &probe->elements, array);
		is_known[row] = !bf_key_array_has_null(&keys);
		add_keys(&pending, &keys, row);
	}
	probe_pending(&pending);
	for (int row = 0; row < rows->count; row++)
		answers[row] = pending.is_decided[row]
						   ? decisive != probe->call.is_negated
						   : is_known[row] && decisive == probe->call.is_negated;
}
