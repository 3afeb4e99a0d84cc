/*
 * use.c
 *		One join filter at one node that probes it.
 */
#include "postgres.h"

#include "core/filter.h"
#include "core/kernels/kernel.h"
#include "plan/explain.h"
#include "plan/join/use.h"

/* A filter must remove this share of the rows to pay for probing all of them. */
#define LEAST_SHARE_OF_PAGES 0.125
#define LEAST_SHARE_OF_ROWS 0.25

/* Conditions that come afterwards might have removed the same rows. */
#define LEAST_SHARE_BEFORE_CONDITIONS 0.4

List *
bf_make_use(int number, int filter_number, const BfJoinKeys *keys)
{
	return list_make3(makeInteger(number), makeInteger(filter_number),
					  bf_pack_join_keys(keys));
}

List *
bf_init_uses(List *packed, ScanState *node)
{
	List *uses = NIL;
	ListCell *cell;

	foreach(cell, packed)
	{
		List *parts = lfirst(cell);
		BfJoinKeys keys = bf_unpack_join_keys(lthird(parts));
		BfFilterUse *use = palloc0(sizeof(BfFilterUse));

		use->number = intVal(linitial(parts));
		use->filter_number = intVal(lsecond(parts));
		use->keys = keys.expressions;
		bf_init_join_hasher(&use->hasher, &keys, &node->ps, node->ss_currentRelation);
		uses = lappend(uses, use);
	}
	return uses;
}

static inline bool
is_on(BfFilterUse *use, int rows)
{
	if (!bf_meter_is_on(&use->meter, rows) || use->filter == NULL ||
		!bf_join_filter_is_ready(use->filter))
		return false;
	bf_note_filter_size(&use->meter, bf_key_set_bytes(&use->filter->keys));
	return true;
}

bool
bf_filter_page(BfFilterUse *use, BfPageRows *rows, bool has_conditions)
{
	int count = rows->count;
	uint64 hashes[BF_PAGE_ROWS];
	uint8 has_key[BF_PAGE_ROWS];
	uint8 keep[BF_PAGE_ROWS];

	if (count == 0 || !is_on(use, count))
		return true;
	if (has_conditions && !bf_page_hashes_quickly(&use->hasher, rows))
		return false;

	/* Such a filter is probed while its join's table grows. */
	if (use->filter->source == BF_FROM_FIRST_PASS)
		bf_charge_join(use->filter);
	bf_hash_join_page(&use->hasher, rows, hashes, has_key);
	bf_kernel->mix(hashes, count, hashes);
	bf_blocked_kind.probe(&use->filter->keys.layer,
						  bf_hashes(hashes, count, BF_ONE_WORD), keep);
	for (int row = 0; row < count; row++)
		keep[row] &= has_key[row];
	bf_count_probes(&use->meter, count, bf_keep_page_rows(rows, keep),
					has_conditions ? LEAST_SHARE_BEFORE_CONDITIONS
								   : LEAST_SHARE_OF_PAGES);
	return true;
}

bool
bf_filter_row(BfFilterUse *use, TupleTableSlot *row)
{
	uint64 hash;
	bool passes;

	if (!is_on(use, 1))
		return true;
	passes =
		bf_hash_join_row(&use->hasher, row, &hash) &&
		bf_blocked_kind.probe_one(&use->filter->keys.layer, bf_one_word(bf_mix(hash)));
	bf_count_probes(&use->meter, 1, !passes, LEAST_SHARE_OF_ROWS);
	return passes;
}

List *
bf_use_lines(List *uses)
{
	List *lines = NIL;
	ListCell *cell;

	foreach(cell, uses)
	{
		const BfFilterUse *use = lfirst(cell);

		lines = bf_add_filter_line(lines, (BfFilterLine){.action = "Probe",
														 .number = use->filter_number,
														 .keys = use->keys,
														 .meter = &use->meter});
	}
	return lines;
}
