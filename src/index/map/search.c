/*
 * search.c
 *		Finding the heap pages that have some hash of each of several groups.
 *
 * One group goes straight into the bitmap.  Of several, we look for one that has few
 * pages, and ask the others about just those, so that a common key costs little beside
 * a rare one.  If all are common, each gets a bitmap, and those are intersected.
 *
 * The pending list is read once.  If a run turns out to have been merged since, we go
 * on with the new runs.  They have all that the old ones had, and perhaps the list's
 * pairs.
 */
#include "postgres.h"

#include "index/map/hash_version.h"
#include "index/map/list.h"
#include "index/map/run_reader.h"
#include "index/map/search.h"
#include "index/rebuild.h"

#include "miscadmin.h"

/* A group has few pages if it fits the first of these limits that any group fits. */
static const size_t few_pages[] = {128, 2048, 32768};

typedef struct Search
{
	BfSearch *request;
	BfMap *map;
	bool can_tell;
	BfPair *pending;
	size_t pending_count;
} Search;

/* Where pages go: a bitmap, or else an array with a limit, or nowhere but the count. */
typedef struct Pages
{
	TIDBitmap *bitmap;
	uint32 *numbers;
	size_t limit;
	size_t count;
} Pages;

#define ST_SORT sort_numbers
#define ST_ELEMENT_TYPE uint32
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static size_t
sort_distinct(uint32 *numbers, size_t count)
{
	size_t kept = Min(count, 1);

	if (count > 1)
		sort_numbers(numbers, count);
	for (size_t i = 1; i < count; i++)
		if (numbers[i] != numbers[kept - 1])
			numbers[kept++] = numbers[i];
	return kept;
}

static void
check_meta(Search *search)
{
	const BfMapMeta *meta = &search->map->meta;
	Snapshot snapshot = search->request->snapshot;

	if (!bf_has_hash_version(meta, search->request->hash_version) ||
		(snapshot != NULL && bf_predates_horizon(snapshot, meta->horizon)))
		search->can_tell = false;
}

/* Whether what was read since the last call must be read again. */
static bool
must_retry(Search *search)
{
	if (!bf_catch_up(search->map, search->request->snapshot))
		return false;
	check_meta(search);
	return search->can_tell;
}

static void
read_pending(Search *search, const List *groups)
{
	const BfKeyList *first = linitial(groups);
	uint32 *hashes = first->hashes;
	size_t count = first->count;
	BfWantedHashes wanted;

	for (int i = 1; i < list_length(groups); i++)
		count += ((BfKeyList *) list_nth(groups, i))->count;
	if (list_length(groups) > 1)
	{
		uint32 *end = hashes =
			MemoryContextAllocHuge(CurrentMemoryContext, count * sizeof(uint32));

		for (int i = 0; i < list_length(groups); i++)
		{
			const BfKeyList *group = list_nth(groups, i);

			memcpy(end, group->hashes, group->count * sizeof(uint32));
			end += group->count;
		}
		count = sort_distinct(hashes, count);
	}
	bf_want_hashes(&wanted, hashes, count);
	do
		search->pending_count = bf_read_pending(search->map, &wanted, &search->pending);
	while (must_retry(search));
}

/*
 * The pairs of a hash from this page on, in one source: the pending list if that is the
 * number of runs, or else a run.  The newest are the first to be merged away, so
 * callers count down.
 */
static BfPairStream *
read_source(Search *search, BfRunReader *reader, int source, uint32 hash, uint32 page)
{
	size_t first;

	if (source < (int) search->map->meta.run_count)
		return bf_read_run(reader, search->map, source, bf_pair(hash, page), hash);
	first = bf_pairs_below(search->pending, search->pending_count, bf_pair(hash, page));
	reader->stream = bf_array_stream(search->pending + first,
									 bf_pairs_below(search->pending + first,
													search->pending_count - first,
													bf_pair(hash, InvalidBlockNumber)));
	return &reader->stream;
}

/* Returns false if the pages do not fit. */
static bool
take_stream(const Search *search, BfPairStream *stream, Pages *pages)
{
	for (; bf_stream_has_pair(stream); stream->next++)
	{
		BlockNumber page = bf_pair_page(*stream->next);

		if (page >= search->request->end)
			break;
		if (pages->bitmap != NULL)
			tbm_add_page(pages->bitmap, page);
		else if (pages->count == pages->limit)
			return false;
		else if (pages->numbers != NULL)
			pages->numbers[pages->count] = page;
		pages->count++;
	}
	return true;
}

/* Adds the pages of a group.  Returns false if they do not fit. */
static bool
collect(Search *search, const BfKeyList *group, Pages *pages)
{
	BfRunReader reader;
	bool fits = true;

	for (size_t i = 0; i < group->count && fits && search->can_tell; i++)
	{
		for (int run = (int) search->map->meta.run_count - 1; run >= 0; run--)
			bf_prefetch_in_run(search->map, run, group->hashes[i]);
		do
			for (int source = (int) search->map->meta.run_count; source >= 0 && fits;
				 source--)
				fits = take_stream(
					search, read_source(search, &reader, source, group->hashes[i], 0),
					pages);
		while (must_retry(search));
	}
	return fits;
}

/* Sets has_hash[i] for each of the sorted pages that one source has with the hash. */
static void
mark_pages(Search *search, int source, uint32 hash, const Pages *pages, bool *has_hash)
{
	BfPageRange range = source < (int) search->map->meta.run_count
							? search->map->meta.runs[source].heap_pages
							: (BfPageRange){0, MaxBlockNumber};
	BfPairStream *stream = NULL;
	BfRunReader reader;

	for (size_t i = 0; i < pages->count && pages->numbers[i] <= range.last; i++)
	{
		BfPair pair = bf_pair(hash, pages->numbers[i]);

		if (has_hash[i] || pages->numbers[i] < range.first)
			continue;
		/* Past the segment in hand, a new search skips those in between. */
		if (stream == NULL || stream->end[-1] < pair)
		{
			stream = read_source(search, &reader, source, hash, pages->numbers[i]);
			if (!bf_stream_has_pair(stream))
				return;
		}
		while (*stream->next < pair)
			stream->next++;
		has_hash[i] = *stream->next == pair;
	}
}

/* Keeps those of the sorted pages that have some hash of the group. */
static void
narrow(Search *search, const BfKeyList *group, Pages *pages)
{
	bool *has_hash = palloc0(pages->count);
	size_t kept = 0;

	for (size_t i = 0; i < group->count && search->can_tell; i++)
		do
			for (int source = (int) search->map->meta.run_count; source >= 0; source--)
				mark_pages(search, source, group->hashes[i], pages, has_hash);
		while (must_retry(search));
	for (size_t i = 0; i < pages->count; i++)
		if (has_hash[i])
			pages->numbers[kept++] = pages->numbers[i];
	pages->count = kept;
	pfree(has_hash);
}

/* Returns false if no group has so few pages. */
static bool
start_from_rare_group(Search *search, const List *groups, size_t limit)
{
	Pages pages = {.numbers = palloc(limit * sizeof(uint32)), .limit = limit};
	int rare = 0;

	for (;
		 rare < list_length(groups) && !collect(search, list_nth(groups, rare), &pages);
		 rare++)
		pages.count = 0;
	if (rare == list_length(groups))
		return false;

	/* Those before the rare one are known to be common, so they come last. */
	pages.count = sort_distinct(pages.numbers, pages.count);
	for (int i = 1; i < list_length(groups) && pages.count > 0; i++)
		narrow(search, list_nth(groups, (rare + i) % list_length(groups)), &pages);
	for (size_t i = 0; i < pages.count; i++)
		tbm_add_page(search->request->bitmap, pages.numbers[i]);
	search->request->pages_found = (int64) pages.count;
	return true;
}

static void
intersect_bitmaps(Search *search, const List *groups)
{
	TIDBitmap *common = NULL;
	ListCell *cell;

	search->request->pages_found = PG_INT64_MAX;
	foreach(cell, groups)
	{
		Pages pages = {.bitmap = tbm_create(work_mem * (Size) 1024, NULL)};

		collect(search, lfirst(cell), &pages);
		search->request->pages_found =
			Min(search->request->pages_found, (int64) pages.count);
		if (common == NULL)
			common = pages.bitmap;
		else
		{
			tbm_intersect(common, pages.bitmap);
			tbm_free(pages.bitmap);
		}
	}
	tbm_union(search->request->bitmap, common);
	tbm_free(common);
}

/* Returns false if the index cannot tell. */
static bool
begin_search(Search *search, BfSearch *request, const List *groups)
{
	static BfPair no_pairs[1];
	ListCell *cell;

	*search = (Search){.request = request, .map = request->map, .can_tell = true};
	foreach(cell, groups)
	{
		BfKeyList *group = lfirst(cell);

		Assert(group->count > 0);
		group->count = sort_distinct(group->hashes, group->count);
	}
	bf_read_map_meta(search->map, request->snapshot);
	check_meta(search);
	if (search->can_tell)
		read_pending(search, groups);
	if (search->pending == NULL)
		search->pending = no_pairs;
	return search->can_tell;
}

int
bf_count_pages(BfSearch *request, BfKeyList *group, int limit)
{
	Pages pages = {.limit = limit};
	Search search;

	if (group->count == 0)
		return 0;
	if (!begin_search(&search, request, list_make1(group)) ||
		!collect(&search, group, &pages) || !search.can_tell)
		return -1;
	return (int) pages.count;
}

bool
bf_search(BfSearch *request, List *groups)
{
	Pages pages = {.bitmap = request->bitmap};
	Search search;

	if (!begin_search(&search, request, groups))
		return false;
	if (list_length(groups) == 1)
	{
		collect(&search, linitial(groups), &pages);
		request->pages_found = (int64) pages.count;
		return search.can_tell;
	}
	for (size_t i = 0; i < lengthof(few_pages); i++)
		if (start_from_rare_group(&search, groups, few_pages[i]))
			return search.can_tell;
	intersect_bitmaps(&search, groups);
	return search.can_tell;
}
