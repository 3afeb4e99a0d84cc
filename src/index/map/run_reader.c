/*
 * run_reader.c
 *		The pairs of one run, as a stream.
 */
#include "postgres.h"

#include "core/map/run_page.h"
#include "index/map/directory.h"
#include "index/map/run_reader.h"
#include "pg/memory.h"

#include "miscadmin.h"

/* For prefetching: a page's start with its table, and a segment with a margin. */
#define TYPICAL_TABLE_BYTES (BLCKSZ / 16)
#define NEARBY_BYTES 640

/* Moves on past a segment.  Returns the first pair of the next, if the page has it. */
static BfPair
advance(BfRunReader *reader, const BfRunPage *page, size_t segment)
{
	if (segment + 1 < page->segments)
	{
		reader->segment = (int) segment + 1;
		return bf_segment_start(page, segment + 1);
	}
	reader->page++;
	reader->segment = 0;
	return BF_NO_PAIR;
}

/* Decodes the next segment, and returns how many pairs it gave. */
static size_t
read_segment(BfRunReader *reader)
{
	BfMap *map = reader->map;
	BfOwner owner =
		bf_owner(map, BF_RUN_PAGE, map->meta.runs[reader->run].id, reader->page);
	const BfNode *leaf = bf_get_leaf(map, reader->run, reader->page / BF_NODE_ENTRIES);
	BlockNumber block;
	BfRunPage page;
	Buffer buffer;
	size_t segment;
	size_t count;
	BfPair next;

	reader->is_done = true;
	if (leaf == NULL)
		return 0;
	block = leaf->blocks[reader->page % BF_NODE_ENTRIES];
	buffer = bf_open_owned_page(map, block, owner);
	if (!BufferIsValid(buffer))
		return 0;
	if (!bf_open_run_page(&page, bf_map_page(buffer)->body, BF_BODY_BYTES,
						  bf_owner_seed(map, owner)) ||
		reader->segment >= (int) page.segments)
		bf_damaged_page(map->index, block);

	segment = reader->segment < 0 ? bf_find_segment(&page, reader->from)
								  : (size_t) reader->segment;
	count = bf_read_segment(&page, segment, reader->last_hash, reader->window);
	if (count == 0)
		bf_damaged_page(map->index, block);
	next = advance(reader, &page, segment);
	UnlockReleaseBuffer(buffer);

	if (next == BF_NO_PAIR)
		next = bf_run_page_start(map, reader->run, reader->page);
	reader->is_done = next == BF_NO_PAIR || bf_pair_hash(next) > reader->last_hash;
	return bf_pair_hash(reader->window[0]) <= reader->last_hash ? count : 0;
}

static bool
refill(BfPairStream *stream)
{
	BfRunReader *reader = (BfRunReader *) stream;

	while (!reader->is_done)
	{
		bool is_first = reader->segment < 0;
		size_t count;
		size_t skipped;

		CHECK_FOR_INTERRUPTS();
		count = read_segment(reader);
		skipped = is_first ? bf_pairs_below(reader->window, count, reader->from) : 0;
		stream->next = reader->window + skipped;
		stream->end = reader->window + count;
		if (skipped < count)
			return true;
	}
	return false;
}

BfPairStream *
bf_read_run(BfRunReader *reader, BfMap *map, int place, BfPair from, uint32 last_hash)
{
	const BfRun *run = &map->meta.runs[place];

	reader->stream = (BfPairStream){reader->window, reader->window, refill};
	reader->map = map;
	reader->run = place;
	reader->from = Max(from, run->low);
	reader->last_hash = last_hash;
	reader->segment = -1;
	reader->is_done =
		reader->from >= run->high || bf_pair_hash(reader->from) > last_hash;
	if (!reader->is_done)
	{
		reader->page = bf_find_run_page(map, place, reader->from);
		reader->is_done = map->outdated != 0;
	}
	return &reader->stream;
}

static inline void
prefetch_bytes(const char *page, int start, int length)
{
	for (int at = Max(start, 0); at < Min(start + length, BLCKSZ); at += BF_CACHE_LINE)
		__builtin_prefetch(page + at);
}

/* Hashes are uniform, so the hash's place between two pages' starts tells its
 * segment's. */
void
bf_prefetch_in_run(BfMap *map, int place, uint32 hash)
{
	const BfRun *run = &map->meta.runs[place];
	BfPair pair = bf_pair(hash, 0);
	const BfNode *leaf;
	const char *page;
	uint32 number;
	BfPair start;
	BfPair end;

	if (pair < run->low || pair >= run->high)
		return;
	number = bf_find_run_page(map, place, pair);
	leaf = bf_get_leaf(map, place, number / BF_NODE_ENTRIES);
	page =
		leaf ? bf_guess_page(map->index, leaf->blocks[number % BF_NODE_ENTRIES]) : NULL;
	if (page == NULL)
		return;
	start = Min(leaf->firsts[number % BF_NODE_ENTRIES], pair);
	end = bf_run_page_start(map, place, number + 1);
	prefetch_bytes(page, 0, TYPICAL_TABLE_BYTES);
	prefetch_bytes(page,
				   TYPICAL_TABLE_BYTES - NEARBY_BYTES / 2 +
					   (int) ((double) (pair - start) / (double) (end - start) *
							  (BLCKSZ - TYPICAL_TABLE_BYTES)),
				   NEARBY_BYTES);
}

int
bf_count_in_runs(BfMap *map, BfPair pair)
{
	int count = 0;

	for (int run = (int) map->meta.run_count - 1; run >= 0; run--)
	{
		BfPageRange range = map->meta.runs[run].heap_pages;
		BfRunReader reader;
		BfPairStream *stream;

		if (bf_pair_page(pair) < range.first || bf_pair_page(pair) > range.last)
			continue;
		stream = bf_read_run(&reader, map, run, pair, bf_pair_hash(pair));
		count += bf_stream_has_pair(stream) && *stream->next == pair;
	}
	return count;
}
