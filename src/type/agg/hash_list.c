/*
 * hash_list.c
 *		The hashes that an aggregate keeps for one group, spilling past work_mem.
 *
 * The executor's hash aggregation spills only groups that it has not begun, so
 * the groups here share one allowance and one file.
 */
#include "postgres.h"

#include "core/distinct.h"
#include "core/exchange/exchange.h"
#include "pg/memory.h"
#include "type/agg/hash_list.h"

#include "commands/tablespace.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#define FIRST_SIZE 4

/* A list this long counts against work_mem, may spill, and is checked for repeats. */
#define LONG_SIZE 256

/* More would gain nothing, and make single steps slow to cancel. */
#define MAX_SIZE (8 * 1024 * 1024)

/* Hashes per read, which stay in cache until they are used. */
#define READ_SIZE 16384

#define REPEATS_SAMPLE 64

typedef struct Extent
{
	off_t offset;
	uint64 count;
} Extent;

typedef struct BfLongList
{
	MemoryContextCallback callback;
	BfSpool *spool;
	Size buffered;
	uint64 spilled;
	Extent *extents;
	int extent_count;
	int extent_slots;
} BfLongList;

void
bf_hash_list_init(BfHashList *list, BfSpool *spool, MemoryContext context)
{
	*list = (BfHashList){.hashes =
							 MemoryContextAlloc(context, FIRST_SIZE * sizeof(uint64_t)),
						 .size = FIRST_SIZE,
						 .spool = spool};
}

/* With no long list left, nothing in the file is needed, and its space is reused. */
static void
leave_spool(void *arg)
{
	BfLongList *long_list = arg;
	BfSpool *spool = long_list->spool;

	if (spool == NULL)
		return;
	spool->buffered -= long_list->buffered;
	if (--spool->long_lists == 0)
		spool->file_end = 0;
	long_list->spool = NULL;
}

static void
join_spool(BfHashList *list)
{
	MemoryContext context = GetMemoryChunkContext(list->hashes);
	BfLongList *long_list = MemoryContextAllocZero(context, sizeof(BfLongList));

	long_list->spool = list->spool;
	long_list->extent_slots = 1;
	long_list->extents = MemoryContextAlloc(context, sizeof(Extent));
	long_list->callback =
		(MemoryContextCallback){.func = leave_spool, .arg = long_list};
	MemoryContextRegisterResetCallback(context, &long_list->callback);
	list->spool->long_lists++;
	list->long_list = long_list;
}

void
bf_hash_list_free(BfHashList *list)
{
	if (list->long_list != NULL)
		leave_spool(list->long_list);
	pfree(list->hashes);
}

static void
close_file(Datum spool)
{
	FileClose(((BfSpool *) DatumGetPointer(spool))->file);
}

/*
 * An expression context of our own is shut down when the query ends, and not on
 * an error, when the resource owner closes the file.
 */
static void
open_file(BfSpool *spool)
{
	PrepareTempTablespaces();
	spool->file = OpenTemporaryFile(false);
	RegisterExprContextCallback(CreateExprContext(spool->estate), close_file,
								PointerGetDatum(spool));
}

static void
record_extent(BfLongList *long_list, off_t offset, uint64 count)
{
	Extent *last = &long_list->extents[Max(long_list->extent_count - 1, 0)];

	long_list->spilled += count;
	if (long_list->extent_count > 0 &&
		last->offset + (off_t) (last->count * sizeof(uint64_t)) == offset)
	{
		last->count += count;
		return;
	}
	if (long_list->extent_count == long_list->extent_slots)
	{
		long_list->extent_slots *= 2;
		long_list->extents =
			repalloc(long_list->extents, long_list->extent_slots * sizeof(Extent));
	}
	long_list->extents[long_list->extent_count++] = (Extent){offset, count};
}

static void
spill(BfHashList *list)
{
	BfSpool *spool = list->spool;
	int bytes = (int) (list->count * sizeof(uint64_t));

	if (spool->file == 0)
		open_file(spool);
	if (FileWrite(spool->file, (char *) list->hashes, bytes, spool->file_end,
				  WAIT_EVENT_BUFFILE_WRITE) != bytes)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not write to file \"%s\": %m", FilePathName(spool->file)));
	record_extent(list->long_list, spool->file_end, list->count);
	spool->file_end += bytes;
	list->count = 0;
}

/* A small sample says whether the full pass would pay. */
static void
drop_repeats_if_many(BfHashList *list, const BfKind *kind)
{
	BfHost host = bf_host(CurrentMemoryContext);
	unsigned copies = kind->exchange ? BF_DIGEST_WORDS : bf_copies_that_matter(kind);
	BfDistinct sample;

	bf_distinct_init(&sample, REPEATS_SAMPLE, &host);
	(kind->exchange ? bf_distinct_add_digests : bf_distinct_add)(&sample, list->hashes,
																 list->count);
	bf_distinct_release(&sample);
	if (bf_distinct_count(&sample) * copies <= list->count / 2)
		list->count =
			(uint32) (kind->exchange
						  ? bf_drop_repeated_digests(list->hashes, list->count, &host)
						  : bf_drop_repeats(list->hashes, list->count, copies, &host));
}

void
bf_hash_list_make_room(BfHashList *list, const BfKind *kind)
{
	BfSpool *spool = list->spool;
	Size bytes = list->size * sizeof(uint64_t);

	if (list->size >= LONG_SIZE)
	{
		if (list->long_list == NULL)
			join_spool(list);
		drop_repeats_if_many(list, kind);
		if (list->count <= list->size / 2)
			return;
		if (list->size >= MAX_SIZE || spool->buffered + bytes > (Size) work_mem * 1024)
		{
			spill(list);
			return;
		}
		spool->buffered += bytes;
		list->long_list->buffered += bytes;
	}
	list->hashes = repalloc(list->hashes, 2 * bytes);
	list->size *= 2;
}

void
bf_hash_list_add_many(BfHashList *list, const void *hashes, size_t count,
					  const BfKind *kind)
{
	const char *next = hashes;

	while (count > 0)
	{
		size_t taken = Min(count, list->size - list->count);

		memcpy(list->hashes + list->count, next, taken * sizeof(uint64_t));
		list->count += taken;
		next += taken * sizeof(uint64_t);
		count -= taken;
		if (list->count == list->size)
			bf_hash_list_make_room(list, kind);
		CHECK_FOR_INTERRUPTS();
	}
}

uint64
bf_hash_list_length(const BfHashList *list)
{
	return list->count + (list->long_list ? list->long_list->spilled : 0);
}

static void
rewind_scan(void *state)
{
	BfHashListScan *scan = state;

	scan->extent = 0;
	scan->position = 0;
	scan->next = scan->list->hashes;
	scan->left = scan->list->count;
}

static void
read_more(BfHashListScan *scan, const Extent *extent)
{
	File file = scan->list->spool->file;
	size_t count = Min(extent->count - scan->position, READ_SIZE);
	int bytes = (int) (count * sizeof(uint64_t));
	ssize_t got;

	if (scan->buffer == NULL)
		scan->buffer = palloc(READ_SIZE * sizeof(uint64_t));
	got = FileRead(file, (char *) scan->buffer, bytes,
				   extent->offset + (off_t) (scan->position * sizeof(uint64_t)),
				   WAIT_EVENT_BUFFILE_READ);
	if (got < 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read file \"%s\": %m", FilePathName(file)));
	if (got != bytes)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("could not read file \"%s\": read %d of %d", FilePathName(file),
					   (int) got, bytes));
	scan->next = scan->buffer;
	scan->left = count;
	scan->position += count;
	if (scan->position == extent->count)
	{
		scan->extent++;
		scan->position = 0;
	}
}

static size_t
next_hashes(void *state, const uint64_t **hashes)
{
	BfHashListScan *scan = state;
	const BfLongList *long_list = scan->list->long_list;
	size_t count;

	CHECK_FOR_INTERRUPTS();
	if (scan->left == 0 && long_list != NULL && scan->extent < long_list->extent_count)
		read_more(scan, &long_list->extents[scan->extent]);
	count = Min(scan->left, BF_BATCH);
	*hashes = scan->next;
	scan->next += count;
	scan->left -= count;
	return count;
}

const BfHashSource *
bf_hash_list_scan(BfHashListScan *scan, const BfHashList *list)
{
	scan->source = (BfHashSource){.count = bf_hash_list_length(list),
								  .rewind = rewind_scan,
								  .next = next_hashes,
								  .state = scan};
	scan->list = list;
	scan->buffer = NULL;
	rewind_scan(scan);
	return &scan->source;
}
