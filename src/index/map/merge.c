/*
 * merge.c
 *		Merging runs, so that a look-up has few to read.
 */
#include "postgres.h"

#include "index/map/directory.h"
#include "index/map/merge.h"
#include "index/map/run_reader.h"
#include "pg/memory.h"

/* More would write each pair fewer times, and leave more runs for a look-up to read. */
#define RUNS_PER_MERGE 4

/* The lowest tier has runs of fewer pages, as the pending list makes them. */
#define FIRST_TIER_PAGES 16

/* Larger runs are left alone, so that an output is sure to fit its directory. */
#define MOST_INPUT_PAGES (BF_MAX_RUN_PAGES / 2 / RUNS_PER_MERGE)

/* The runs of one merge, by their places in the draft. */
typedef struct Merge
{
	int output; /* -1 until the first step */
	int input_count;
	int inputs[RUNS_PER_MERGE];
	uint64 pages_left;
} Merge;

static int
tier_of(uint64 pages)
{
	int tier = 0;

	for (uint64 limit = FIRST_TIER_PAGES; pages >= limit; limit *= RUNS_PER_MERGE)
		tier++;
	return tier;
}

static void
add_input(Merge *merge, const BfMapMeta *meta, int place)
{
	Assert(merge->input_count < RUNS_PER_MERGE);
	merge->inputs[merge->input_count++] = place;
	merge->pages_left += bf_run_pages(&meta->runs[place]);
}

/* The merge into this run, which has no inputs if there is none. */
static Merge
merge_into(const BfMapMeta *meta, int output)
{
	Merge merge = {.output = output};

	for (int place = 0; place < output; place++)
		if (meta->runs[place].merging_into == meta->runs[output].id)
			add_input(&merge, meta, place);
	return merge;
}

static void
keep_smaller(Merge *best, const Merge *other)
{
	if (best->input_count == 0 || other->pages_left < best->pages_left)
		*best = *other;
}

/* Of the merges that are under way or due, the one that will end soonest. */
static Merge
choose_merge(const BfMapMeta *meta)
{
	Merge due[32] = {0}; /* by tier */
	Merge best = {0};

	for (int place = 0; place < (int) meta->run_count; place++)
	{
		const BfRun *run = &meta->runs[place];
		Merge under_way = merge_into(meta, place);
		Merge *tier = &due[tier_of(bf_run_pages(run))];

		if (under_way.input_count > 0)
			keep_smaller(&best, &under_way);
		else if (run->role == BF_RUN_ORDINARY && run->merging_into == 0 &&
				 bf_run_pages(run) <= MOST_INPUT_PAGES &&
				 tier->input_count < RUNS_PER_MERGE)
		{
			tier->output = -1;
			add_input(tier, meta, place);
			if (tier->input_count == RUNS_PER_MERGE)
				keep_smaller(&best, tier);
		}
	}
	return best;
}

static BfRun *
add_output(BfUpkeep *upkeep, const Merge *merge)
{
	BfRun *output = bf_add_run(upkeep, BF_NO_PAGES);

	for (int i = 0; i < merge->input_count; i++)
	{
		BfRun *input = &upkeep->draft.runs[merge->inputs[i]];

		bf_widen_range(&output->heap_pages, input->heap_pages.first);
		bf_widen_range(&output->heap_pages, input->heap_pages.last);
		input->merging_into = output->id;
	}
	return output;
}

/* Returns how many pages it wrote. */
static uint32
take_step(BfUpkeep *upkeep, const Merge *merge, uint32 most_pages)
{
	BfRun *output = merge->output < 0 ? add_output(upkeep, merge)
									  : &upkeep->draft.runs[merge->output];
	BfRunReader *readers = palloc(merge->input_count * sizeof(BfRunReader));
	BfPairStream *streams[RUNS_PER_MERGE];
	BfHost host = bf_host(CurrentMemoryContext);
	BfRunPacker packer = {.range = output->heap_pages};
	uint32 pages_before = output->page_count;
	uint32 written;

	for (int i = 0; i < merge->input_count; i++)
		streams[i] =
			bf_read_run(&readers[i], upkeep->map, merge->inputs[i], 0, PG_UINT32_MAX);
	packer.stream = bf_merge_streams(streams, merge->input_count, &host);
	bf_extend_run(upkeep, output, &packer, most_pages);
	for (int i = 0; i < merge->input_count; i++)
		bf_trim_run(upkeep, &upkeep->draft.runs[merge->inputs[i]], output->high);
	written = output->page_count - pages_before;
	bf_commit_upkeep(upkeep);
	return written;
}

bool
bf_merge_runs(BfUpkeep *upkeep, uint32 budget)
{
	Merge merge;

	Assert(upkeep->draft.run_count == upkeep->map->meta.run_count);
	while ((merge = choose_merge(&upkeep->draft)).input_count > 0 && budget > 0)
		budget -= take_step(upkeep, &merge, budget);
	return merge.input_count > 0;
}

/* A pair is written once for each tier.  Twice that pace leaves no backlog. */
uint32
bf_merge_budget(const BfMapMeta *meta, uint32 new_pages)
{
	uint64 pages = 0;

	for (uint32 place = 0; place < meta->run_count; place++)
		pages += bf_run_pages(&meta->runs[place]);
	return 2 * Max(new_pages, FIRST_TIER_PAGES / 2) * (tier_of(pages) + 1);
}
