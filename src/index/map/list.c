/*
 * list.c
 *		The pending list, where new pairs wait until there are enough for a run.
 */
#include "postgres.h"

#include "index/map/hash_version.h"
#include "index/map/list.h"
#include "index/map/merge.h"
#include "pg/memory.h"

#include "miscadmin.h"

/* So many closed pages become a run.  The rest of the ring serves others meanwhile. */
#define PAGES_PER_RUN 8

#define PAGE_WORDS ((BF_BODY_BYTES - sizeof(BfListPage)) / sizeof(uint32))

StaticAssertDecl(PAGES_PER_RUN < BF_LIST_PAGES, "the ring must have pages to spare");

/* How a page starts.  The two change together when the page gets a new number. */
typedef struct Start
{
	BfOwner owner;
	BfListHead head;
} Start;

#define START_BYTES (offsetof(Start, head) + sizeof(BfListHead))

/* What a block of the ring holds, compared with the page that was sought there. */
typedef enum Turn
{
	NOT_STARTED,
	STARTED,
	REUSED /* so the page that was sought has become a run */
} Turn;

static inline BlockNumber
block_of(const BfMapMeta *meta, uint64 number)
{
	return meta->list_blocks[number % BF_LIST_PAGES];
}

static inline BfListPage *
list_page(Buffer buffer)
{
	return (BfListPage *) bf_map_page(buffer)->body;
}

static inline uint32
list_seed(const BfMap *map, BfOwner owner)
{
	return (uint32) bf_owner_seed(map, owner);
}

static Start
empty_page(const BfMap *map, uint64 number)
{
	BfOwner owner = bf_owner(map, BF_LIST_PAGE, 0, number);

	return (Start){owner, bf_empty_list(list_seed(map, owner))};
}

static inline Turn
turn_of(const BfMap *map, Buffer buffer, uint64 number)
{
	const BfOwner *stored = &bf_map_page(buffer)->owner;
	BfOwner expected = bf_owner(map, BF_LIST_PAGE, 0, stored->number);

	if (memcmp(stored, &expected, sizeof(BfOwner)) != 0 ||
		stored->number % BF_LIST_PAGES != number % BF_LIST_PAGES ||
		stored->number + BF_LIST_PAGES < number)
		bf_damaged_page(map->index, BufferGetBlockNumber(buffer));
	return stored->number == number  ? STARTED
		   : stored->number < number ? NOT_STARTED
									 : REUSED;
}

/*
 * Appends to a page of the list, or closes it if there are no hashes.  The caller has
 * seen that the page before is closed, and that the ring has room for this one. Returns
 * how many hashes the page took, and says whether it is still open.
 */
static size_t
change_page(BfMap *map, BlockNumber block, uint64 number, BlockNumber heap_page,
			const uint32 *hashes, size_t count, bool *is_open)
{
	Buffer buffer = bf_pin_page(map->index, block);
	BfListPage *page = list_page(buffer);
	uint32 words[PAGE_WORDS];
	size_t taken = 0;
	Start start;
	Turn turn;

	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	turn = turn_of(map, buffer, number);
	if (likely(turn != NOT_STARTED))
		start.head = page->head;
	else
		start = empty_page(map, number);

	*is_open = turn != REUSED && !start.head.closed;
	if (*is_open)
	{
		size_t before = start.head.count;
		BfPageChange changes[] = {{&page->head, &start.head, sizeof(BfListHead)},
								  {page->words + before, words, 0}};

		if (before >= PAGE_WORDS)
			bf_damaged_page(map->index, block);
		if (count > 0)
			taken = bf_append_to_list(&start.head, PAGE_WORDS, heap_page, hashes, count,
									  words);
		else
			bf_close_list(&start.head);
		if (turn == NOT_STARTED)
			changes[0] =
				(BfPageChange){&bf_map_page(buffer)->owner, &start, START_BYTES};
		changes[1].length = (start.head.count - before) * sizeof(uint32);
		bf_change_page(map->index, buffer, changes, changes[1].length > 0 ? 2 : 1);
		*is_open = !start.head.closed;
	}
	UnlockReleaseBuffer(buffer);
	return taken;
}

/*
 * Appends the pairs of one page to an array that has room for them.  Returns whether
 * the page is closed, so that the list goes on.
 */
static bool
read_page(BfMap *map, uint64 number, const BfWantedHashes *wanted, BfPair *pairs,
		  size_t *count)
{
	BlockNumber block = block_of(&map->meta, number);
	bool is_closed = false;
	Buffer buffer;
	Turn turn;

	if (block == 0)
		return false;
	buffer = bf_pin_page(map->index, block);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	turn = turn_of(map, buffer, number);
	if (turn == REUSED)
		map->outdated = block;
	else if (turn == STARTED)
	{
		int found = bf_read_list(list_page(buffer), PAGE_WORDS,
								 list_seed(map, bf_map_page(buffer)->owner), wanted,
								 pairs + *count);

		if (found < 0)
			bf_damaged_page(map->index, block);
		*count += found;
		is_closed = list_page(buffer)->head.closed;
	}
	UnlockReleaseBuffer(buffer);
	return is_closed;
}

static size_t
sort_pairs(BfPair *pairs, size_t count)
{
	BfHost host = bf_host(CurrentMemoryContext);
	BfPair *spare = palloc(count * sizeof(BfPair));

	count = bf_sort_pairs(pairs, count, spare, &host);
	pfree(spare);
	return count;
}

size_t
bf_read_pending(BfMap *map, const BfWantedHashes *wanted, BfPair **pairs)
{
	uint64 end = map->meta.list_start + BF_LIST_PAGES;
	size_t count = 0;
	bool goes_on = true;

	*pairs = NULL;
	for (uint64 number = map->meta.list_start; goes_on && number < end; number++)
	{
		BfPair found[PAGE_WORDS];
		size_t more = 0;

		goes_on = read_page(map, number, wanted, found, &more);
		if (more == 0)
			continue;
		*pairs = count == 0 ? palloc(more * sizeof(BfPair))
							: repalloc(*pairs, (count + more) * sizeof(BfPair));
		memcpy(*pairs + count, found, more * sizeof(BfPair));
		count += more;
	}
	return count > 1 ? sort_pairs(*pairs, count) : count;
}

/* Makes a run of the closed pages before this one, and returns its number of pages. */
static uint32
flush(BfUpkeep *upkeep, uint64 end)
{
	BfMapMeta *draft = &upkeep->draft;
	BfPair *pairs = palloc((end - draft->list_start) * PAGE_WORDS * sizeof(BfPair));
	BfRunPacker packer = {.range = BF_NO_PAGES};
	BfPairStream stream;
	size_t count = 0;
	uint32 pages;
	BfRun *run;

	Assert(end > draft->list_start && end <= draft->list_start + BF_LIST_PAGES);
	for (; draft->list_start < end; draft->list_start++)
		if (!read_page(upkeep->map, draft->list_start, NULL, pairs, &count))
			bf_damaged_page(upkeep->map->index, block_of(draft, draft->list_start));
	for (size_t i = 0; i < count; i++)
		bf_widen_range(&packer.range, bf_pair_page(pairs[i]));
	stream = bf_array_stream(pairs, sort_pairs(pairs, count));
	packer.stream = &stream;

	run = bf_add_run(upkeep, packer.range);
	bf_extend_run(upkeep, run, &packer, BF_LIST_PAGES * 4);
	Assert(run->high == BF_NO_PAIR);
	pages = run->page_count;
	bf_commit_upkeep(upkeep);
	pfree(pairs);
	return pages;
}

/* The ring gets each block when it first needs it, so that small indexes stay small. */
static void
provide_block(BfUpkeep *upkeep, uint64 number)
{
	BfMapPage page = {0};
	Start start;

	if (block_of(&upkeep->draft, number) != 0)
		return;
	start = empty_page(upkeep->map, number - BF_LIST_PAGES);
	memcpy(&page.owner, &start, START_BYTES);
	upkeep->draft.list_blocks[number % BF_LIST_PAGES] =
		bf_write_free_page(upkeep, &page, BF_BODY_BYTES);
	bf_commit_upkeep(upkeep);
}

/* Makes this page ready for use, if we get the lock.  Those before it are closed. */
static void
make_way(BfMap *map, uint64 number, bool wait)
{
	BfUpkeep *upkeep = bf_begin_upkeep(map, wait);

	if (upkeep == NULL)
		return;
	provide_block(upkeep, number);
	if (number >= upkeep->draft.list_start + PAGES_PER_RUN)
		bf_merge_runs(upkeep, bf_merge_budget(&upkeep->draft, flush(upkeep, number)));
	bf_end_upkeep(upkeep);
}

static pg_noinline void
find_tail(BfMap *map, uint64 hash_version)
{
	const BfMapMeta *meta = &map->meta;
	BfListTail *tail = &map->tail;

	CHECK_FOR_INTERRUPTS();
	bf_read_map_meta(map, NULL);
	tail->number = Max(tail->number, meta->list_start);
	if (block_of(meta, tail->number) == 0 ||
		tail->number >= meta->list_start + BF_LIST_PAGES)
		make_way(map, tail->number, true);
	else if (tail->number >= meta->list_start + PAGES_PER_RUN)
		make_way(map, tail->number, false);

	/* If VACUUM changes the version after this, it also closes our page. */
	bf_allow_for_hash_version(map, hash_version);
	tail->block = block_of(meta, tail->number);
	tail->hash_version = hash_version;
}

void
bf_add_to_list(BfMap *map, uint64 hash_version, BlockNumber heap_page,
			   const uint32 *hashes, size_t count)
{
	BfListTail *tail = &map->tail;

	while (count > 0)
	{
		bool is_open;
		size_t taken;

		if (unlikely(tail->block == 0 || tail->hash_version != hash_version))
			find_tail(map, hash_version);
		taken = change_page(map, tail->block, tail->number, heap_page, hashes, count,
							&is_open);
		hashes += taken;
		count -= taken;
		if (!is_open)
			*tail = (BfListTail){.number = tail->number + 1};
	}
}

/* The number of the first page that is not closed. */
static uint64
first_open_page(BfMap *map)
{
	BfPair pairs[PAGE_WORDS];
	uint64 number = map->meta.list_start;
	size_t count = 0;

	for (; number < map->meta.list_start + BF_LIST_PAGES &&
		   read_page(map, number, NULL, pairs, &count);
		 number++)
		count = 0;
	return number;
}

/* An insert may be on its way to a page that has not been started, so we close that. */
void
bf_empty_pending(BfUpkeep *upkeep)
{
	uint64 end = first_open_page(upkeep->map);
	bool is_open;

	if (end < upkeep->draft.list_start + BF_LIST_PAGES &&
		block_of(&upkeep->draft, end) != 0)
	{
		change_page(upkeep->map, block_of(&upkeep->draft, end), end, 0, NULL, 0,
					&is_open);
		end++;
	}
	if (end > upkeep->draft.list_start)
		flush(upkeep, end);
}
