/*
 * replace.c
 *		Putting the pairs that were read from the table in place of the sealed runs.
 */
#include "postgres.h"

#include "index/map/directory.h"
#include "index/map/keys.h"
#include "index/map/replace.h"
#include "index/map/upkeep.h"

/* An insert that needs the upkeep lock waits for no more than this. */
#define STEP_PAGES 128

void
bf_take_row(BlockNumber page, Datum *values, bool *nulls, void *state)
{
	const BfReplacement *replacement = state;
	BfKeyList keys;

	bf_init_key_list(&keys);
	bf_hash_row(replacement->map, values, nulls, &keys);
	bf_sort_row(replacement->sorter, page, keys.hashes, keys.count);
}

static BfRun *
run_to_extend(BfUpkeep *upkeep, BfRunPacker *packer)
{
	BfRun *run;

	for (uint32 place = 0; place < upkeep->draft.run_count; place++)
	{
		run = &upkeep->draft.runs[place];
		if (run->role == BF_RUN_REPLACEMENT &&
			run->page_count + STEP_PAGES <= BF_MAX_RUN_PAGES)
			return run;
	}
	run = bf_add_run(upkeep, packer->range);
	run->role = BF_RUN_REPLACEMENT;
	if (packer->packed > 0)
		run->low = bf_next_to_pack(packer);
	return run;
}

/* Returns whether that was the last. */
static bool
take_step(BfUpkeep *upkeep, BfRunPacker *packer, FullTransactionId horizon)
{
	BfMapMeta *draft = &upkeep->draft;
	BfRun *output = run_to_extend(upkeep, packer);
	bool is_last;

	bf_extend_run(upkeep, output, packer, STEP_PAGES);
	is_last = output->high == BF_NO_PAIR;
	for (BfRun *run = draft->runs; run < draft->runs + draft->run_count; run++)
		if (run->role == BF_RUN_SEALED)
			bf_trim_run(upkeep, run, output->high);
		else if (is_last)
			run->role = BF_RUN_ORDINARY;

	draft->horizon = FullTransactionIdNewer(draft->horizon, horizon);
	if (is_last)
		draft->stale_share = 0;
	if (is_last && draft->hash_state == BF_HASHES_MENDING)
		draft->hash_state = BF_HASHES_UNIFORM;
	bf_commit_upkeep(upkeep);
	return is_last;
}

void
bf_replace_sealed_runs(const BfReplacement *replacement)
{
	BfRunPacker packer = {0};
	bool is_done = false;
	uint64 pairs;

	packer.stream = bf_sorted_pairs(replacement->sorter, &packer.range, &pairs);
	while (!is_done)
	{
		BfUpkeep *upkeep = bf_begin_upkeep(replacement->map, true);

		is_done = take_step(upkeep, &packer, replacement->horizon);
		bf_end_upkeep(upkeep);
		replacement->after_step(packer.packed, pairs);
	}
	bf_end_sorter(replacement->sorter);
}
