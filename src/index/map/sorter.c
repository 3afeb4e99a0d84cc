/*
 * sorter.c
 *		Sorting the pairs of a whole table, within a limit on memory.
 */
#include "postgres.h"

#include "index/map/sorter.h"
#include "pg/memory.h"

#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "utils/logtape.h"
#include "utils/memutils.h"

#define FIRST_PAIRS 1024

/* A larger buffer costs more in cache misses than it saves in merging. */
#define MOST_PAIRS (2 * 1024 * 1024)

/* What reading one tape takes: its buffer, its window, and its share of the merge. */
#define TAPE_BUFFER (2 * BLCKSZ)
#define WINDOW_PAIRS 512
#define TAPE_MEMORY (TAPE_BUFFER + 2 * WINDOW_PAIRS * sizeof(BfPair))

/* Most repeats are of a key on one heap page, and so come close together. */
#define RECENT_PAIRS 1024

typedef struct Tape
{
	BfPairStream stream;
	LogicalTape *tape;
	int level; /* how often its pairs have been merged */
	BfPair *window;
} Tape;

struct BfSorter
{
	MemoryContext context;
	BfPageRange range;
	uint64 sorted; /* pairs that have left the buffer */

	BfPair *pairs; /* followed by as many again, for the sort */
	size_t count;
	size_t room;
	size_t most_room;

	LogicalTapeSet *file; /* NULL until needed */
	List *tapes;          /* their levels never rise along the list */
	int tapes_per_merge;

	BfPairStream last;
	BfPair recent[RECENT_PAIRS];
};

BfSorter *
bf_new_sorter(Size memory)
{
	BfSorter *sorter = palloc0(sizeof(BfSorter));

	sorter->context = CurrentMemoryContext;
	sorter->range = BF_NO_PAGES;
	sorter->room = FIRST_PAIRS;
	sorter->most_room = Min(memory / 3 / sizeof(BfPair), MOST_PAIRS);
	sorter->pairs = palloc(2 * sorter->room * sizeof(BfPair));
	sorter->tapes_per_merge = (int) Max(Min(memory / 12 / TAPE_MEMORY, 256), 2);
	return sorter;
}

static bool
refill_from_tape(BfPairStream *stream)
{
	Tape *tape = (Tape *) stream;
	size_t bytes =
		LogicalTapeRead(tape->tape, tape->window, WINDOW_PAIRS * sizeof(BfPair));

	CHECK_FOR_INTERRUPTS();
	stream->next = tape->window;
	stream->end = tape->window + bytes / sizeof(BfPair);
	return bytes > 0;
}

/* One stream of the tapes from this one on, and of one more stream if it is given. */
static BfPairStream *
read_tapes(BfSorter *sorter, int first, BfPairStream *other)
{
	BfPairStream **streams =
		palloc((list_length(sorter->tapes) - first + 1) * sizeof(BfPairStream *));
	BfHost host = bf_host(CurrentMemoryContext);
	size_t count = 0;
	ListCell *cell;

	for_each_from(cell, sorter->tapes, first)
	{
		Tape *tape = lfirst(cell);

		LogicalTapeRewindForRead(tape->tape, TAPE_BUFFER);
		tape->window = palloc(WINDOW_PAIRS * sizeof(BfPair));
		tape->stream = (BfPairStream){.refill = refill_from_tape};
		streams[count++] = &tape->stream;
	}
	if (other != NULL)
		streams[count++] = other;
	return bf_merge_streams(streams, count, &host);
}

static int
level_at(const BfSorter *sorter, int place)
{
	return ((Tape *) list_nth(sorter->tapes, place))->level;
}

/* The first of the tapes to merge with a new one, so that no level gets too many. */
static int
first_to_merge(const BfSorter *sorter, int *level)
{
	int first = list_length(sorter->tapes);
	int others = sorter->tapes_per_merge - 1;

	for (*level = 0; first >= others && level_at(sorter, first - others) == *level;
		 ++*level)
		first -= others;
	return first;
}

static BfPairStream *
sort_buffer(BfSorter *sorter)
{
	BfHost host = bf_host(CurrentMemoryContext);
	size_t count = bf_sort_pairs(sorter->pairs, sorter->count,
								 sorter->pairs + sorter->room, &host);

	sorter->last = bf_array_stream(sorter->pairs, count);
	sorter->sorted += count;
	sorter->count = 0;
	return &sorter->last;
}

static void
spill(BfSorter *sorter)
{
	MemoryContext merging = AllocSetContextCreate(sorter->context, "bloommap tapes",
												  ALLOCSET_DEFAULT_SIZES);
	Tape *output = palloc0(sizeof(Tape));
	int first = first_to_merge(sorter, &output->level);
	BfPairStream *stream;
	ListCell *cell;

	if (sorter->file == NULL)
		sorter->file = LogicalTapeSetCreate(false, NULL, -1);
	output->tape = LogicalTapeCreate(sorter->file);
	MemoryContextSwitchTo(merging);
	stream = read_tapes(sorter, first, sort_buffer(sorter));
	MemoryContextSwitchTo(sorter->context);
	for (; bf_stream_has_pair(stream); stream->next = stream->end)
		LogicalTapeWrite(output->tape, unconstify(BfPair *, stream->next),
						 (stream->end - stream->next) * sizeof(BfPair));

	for_each_from(cell, sorter->tapes, first)
	{
		LogicalTapeClose(((Tape *) lfirst(cell))->tape);
		pfree(lfirst(cell));
	}
	sorter->tapes = lappend(list_truncate(sorter->tapes, first), output);
	MemoryContextDelete(merging);
}

static pg_noinline void
make_room(BfSorter *sorter)
{
	MemoryContext caller = MemoryContextSwitchTo(sorter->context);

	if (sorter->room < sorter->most_room)
	{
		BfPair *full = sorter->pairs;

		sorter->room = sorter->room * 64 < sorter->most_room ? sorter->room * 8
															 : sorter->most_room;
		sorter->pairs =
			bf_alloc_large(sorter->context, 2 * sorter->room * sizeof(BfPair));
		memcpy(sorter->pairs, full, sorter->count * sizeof(BfPair));
		pfree(full);
	}
	else
		spill(sorter);
	MemoryContextSwitchTo(caller);
}

void
bf_sort_row(BfSorter *sorter, BlockNumber page, const uint32 *hashes, size_t count)
{
	if (count > 0)
		bf_widen_range(&sorter->range, page);
	for (size_t i = 0; i < count; i++)
	{
		BfPair pair = bf_pair(hashes[i], page);
		BfPair *recent = &sorter->recent[hashes[i] % RECENT_PAIRS];

		Assert(pair != 0); /* which is what an unused place in `recent` holds */
		sorter->pairs[sorter->count] = pair;
		sorter->count += *recent != pair;
		*recent = pair;
		if (unlikely(sorter->count == sorter->room))
			make_room(sorter);
	}
}

BfPairStream *
bf_sorted_pairs(BfSorter *sorter, BfPageRange *range, uint64 *count)
{
	BfPairStream *stream = read_tapes(sorter, 0, sort_buffer(sorter));

	/* The tapes allocate their buffers at the first read, in the current context. */
	bf_stream_has_pair(stream);
	*range = sorter->range;
	*count = sorter->sorted;
	return stream;
}

void
bf_end_sorter(BfSorter *sorter)
{
	if (sorter->file != NULL)
		LogicalTapeSetClose(sorter->file);
}
