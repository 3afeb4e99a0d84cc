/*
 * staleness.c
 *		Estimating how much of a map a rebuild would remove.
 */
#include "postgres.h"

#include "index/map/directory.h"
#include "index/map/keys.h"
#include "index/map/run_reader.h"
#include "index/map/staleness.h"
#include "index/rebuild.h"

#include "common/pg_prng.h"

/* The estimate then has a standard deviation of at most 0.03. */
#define SAMPLE_SIZE 256

typedef struct Sample
{
	BfPair pair;
	int copies; /* the runs that have it */
	bool has_row;
} Sample;

/* The samples of one heap page, while its rows are read. */
typedef struct PageCheck
{
	BfMap *map;
	Sample *first;
	Sample *end;
} PageCheck;

static double
pairs_in_runs(const BfMapMeta *meta)
{
	double pairs = 0;

	for (uint32 run = 0; run < meta->run_count; run++)
		pairs += bf_run_pairs(&meta->runs[run]);
	return pairs;
}

/* Any pair of a run's page with the same chance, or BF_NO_PAIR if it has none left. */
static BfPair
pick_in_page(BfMap *map, int run, uint32 page, pg_prng_state *random)
{
	BfPair start = bf_run_page_start(map, run, page);
	BfPair end = bf_run_page_start(map, run, page + 1);
	BfRunReader reader;
	BfPairStream *stream = bf_read_run(&reader, map, run, start, bf_pair_hash(end));
	BfPair picked = BF_NO_PAIR;
	uint64 seen = 0;

	for (; bf_stream_has_pair(stream) && *stream->next < end;
		 stream->next = stream->end)
	{
		size_t count = stream->end - stream->next;
		uint64 choice = pg_prng_uint64_range(random, 0, (seen += count) - 1);

		if (choice < count)
			picked = stream->next[choice];
	}
	return picked;
}

/* `position` is from 0 to 1, through all runs. */
static BfPair
pick_pair(BfMap *map, double position, pg_prng_state *random)
{
	double before = position * pairs_in_runs(&map->meta);

	for (int place = 0; place < (int) map->meta.run_count; place++)
	{
		const BfRun *run = &map->meta.runs[place];
		double share = before / bf_run_pairs(run);

		if (share < 1)
			return pick_in_page(map, place,
								run->first_page + (uint32) (share * bf_run_pages(run)),
								random);
		before -= bf_run_pairs(run);
	}
	return BF_NO_PAIR;
}

static int
take_samples(BfMap *map, Sample *samples)
{
	pg_prng_state random;
	int count = 0;

	bf_read_map_meta(map, NULL);
	pg_prng_seed(&random, map->meta.changes);
	for (int i = 0; i < SAMPLE_SIZE; i++)
	{
		BfPair pair =
			pick_pair(map, (i + pg_prng_double(&random)) / SAMPLE_SIZE, &random);
		int copies = pair == BF_NO_PAIR ? 0 : bf_count_in_runs(map, pair);

		if (!bf_catch_up(map, NULL) && copies > 0)
			samples[count++] = (Sample){pair, copies, false};
	}
	return count;
}

static int
compare_pages(const void *a, const void *b)
{
	uint32 first = bf_pair_page(((const Sample *) a)->pair);
	uint32 second = bf_pair_page(((const Sample *) b)->pair);

	return (first > second) - (first < second);
}

static void
check_row(BlockNumber page, Datum *values, bool *nulls, void *state)
{
	const PageCheck *check = state;
	BfKeyList keys;

	bf_init_key_list(&keys);
	bf_hash_row(check->map, values, nulls, &keys);
	for (Sample *sample = check->first; sample < check->end; sample++)
		for (size_t i = 0; i < keys.count && !sample->has_row; i++)
			sample->has_row = bf_pair(keys.hashes[i], page) == sample->pair;
}

double
bf_sample_staleness(BfMap *map, const IndexVacuumInfo *vacuum)
{
	Sample samples[SAMPLE_SIZE];
	int count = take_samples(map, samples);
	PageCheck check = {.map = map, .end = samples};
	BfTableReader *table;
	double useful = 0;

	if (count == 0)
		return 0;
	qsort(samples, count, sizeof(Sample), compare_pages);
	table = bf_open_table_reader(vacuum);
	while (check.end < samples + count)
	{
		check.first = check.end;
		while (check.end < samples + count &&
			   compare_pages(check.end, check.first) == 0)
			check.end++;
		bf_read_table_page(table, bf_pair_page(check.first->pair), check_row, &check);
	}
	bf_close_table_reader(table);

	for (int i = 0; i < count; i++)
		useful += samples[i].has_row ? 1.0 / samples[i].copies : 0;
	return 1 - useful / count;
}
