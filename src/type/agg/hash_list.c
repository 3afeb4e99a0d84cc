/*
 * hash_list.c
 *		The hashes that an aggregate keeps for one group, spilling past work_mem.
 */
#include "postgres.h"

#include "core/distinct.h"
#include "pg/memory.h"
#include "type/agg/hash_list.h"

#include "miscadmin.h"
#include "utils/memutils.h"

/* The size of a new array.  This and the next two are in words. */
#define FIRST_SIZE 4

/*
 * An array this large counts against work_mem, may spill, and is checked for repeats.
 */
#define LONG_SIZE 256

/* A larger array would gain nothing, and make single steps slow to cancel. */
#define MAX_SIZE (8 * 1024 * 1024)

/* So much is read from the file at a time, and stays in cache until it is used. */
#define READ_BYTES ((Size) 128 * 1024)

/* The size of the sample from which the number of distinct hashes is estimated. */
#define REPEATS_SAMPLE 64

static Size
bytes_per_hash(const BfHashList *list)
{
	return list->kind->width * sizeof(uint64_t);
}

void
bf_hash_list_init(BfHashList *list, const BfKind *kind, BfSpillSpace *space,
				  MemoryContext context)
{
	*list = (BfHashList){.kind = kind, .space = space};
	list->array.words = MemoryContextAlloc(context, FIRST_SIZE * sizeof(uint64_t));
	list->array.size = FIRST_SIZE;
}

void
bf_hash_list_free(BfHashList *list)
{
	if (list->spill != NULL)
		bf_spill_close(list->spill);
	pfree(list->array.words);
}

/* Dropping repeats takes a full pass, so a small sample first says if it would pay. */
static void
drop_repeats_if_many(BfHashList *list)
{
	BfHost host = bf_host(CurrentMemoryContext);
	BfHashes hashes = bf_hash_array_contents(&list->array, list->kind->width);
	unsigned copies = bf_copies_that_matter(list->kind);
	BfDistinct sample;

	bf_distinct_init(&sample, REPEATS_SAMPLE, &host);
	bf_distinct_add_hashes(&sample, hashes);
	bf_distinct_release(&sample);
	if (bf_distinct_count(&sample) * copies <= hashes.count / 2)
		list->array.used =
			hashes.width * (uint32) bf_drop_repeats(list->array.words, hashes.count,
													hashes.width, copies, &host);
}

void
bf_hash_list_make_room(BfHashList *list)
{
	BfHashArray *array = &list->array;
	Size bytes = array->size * sizeof(uint64_t);

	Assert(array->used == array->size);
	if (array->size >= LONG_SIZE)
	{
		if (list->spill == NULL)
			list->spill =
				bf_spill_open(list->space, GetMemoryChunkContext(array->words));
		drop_repeats_if_many(list);
		if (array->used <= array->size / 2)
			return;
		if (array->size >= MAX_SIZE || !bf_spill_reserve(list->spill, bytes))
		{
			bf_spill_write(list->spill, array->words, array->used * sizeof(uint64_t));
			array->used = 0;
			return;
		}
	}
	array->words = repalloc(array->words, 2 * bytes);
	array->size *= 2;
}

void
bf_hash_list_append(BfHashList *list, const void *hashes, Size bytes)
{
	BfHashArray *array = &list->array;
	const char *next = hashes;

	Assert(bytes % bytes_per_hash(list) == 0);
	while (bytes > 0)
	{
		Size taken = Min(bytes, (array->size - array->used) * sizeof(uint64_t));

		memcpy(array->words + array->used, next, taken);
		array->used += taken / sizeof(uint64_t);
		next += taken;
		bytes -= taken;
		if (array->used == array->size)
			bf_hash_list_make_room(list);
		CHECK_FOR_INTERRUPTS();
	}
}

uint64
bf_hash_list_bytes(const BfHashList *list)
{
	return list->array.used * sizeof(uint64_t) +
		   (list->spill ? bf_spill_bytes(list->spill) : 0);
}

static void
rewind_scan(void *state)
{
	BfHashListScan *scan = state;

	scan->position = (BfSpillPosition){0};
	scan->unread = bf_hash_array_contents(&scan->list->array, scan->list->kind->width);
}

static void
read_more(BfHashListScan *scan)
{
	const BfHashList *list = scan->list;
	Size bytes;

	if (scan->buffer == NULL)
		scan->buffer = palloc(READ_BYTES);
	bytes = bf_spill_read(list->spill, &scan->position, scan->buffer, READ_BYTES);
	Assert(bytes % bytes_per_hash(list) == 0);
	scan->unread =
		bf_hashes(scan->buffer, bytes / bytes_per_hash(list), list->kind->width);
}

static BfHashes
next_hashes(void *state)
{
	BfHashListScan *scan = state;
	const BfSpill *spill = scan->list->spill;
	BfHashes batch;

	CHECK_FOR_INTERRUPTS();
	if (scan->unread.count == 0 && spill != NULL && bf_spill_bytes(spill) > 0)
		read_more(scan);
	batch = scan->unread;
	batch.count = Min(batch.count, BF_BATCH);
	scan->unread.words += (size_t) batch.count * batch.width;
	scan->unread.count -= batch.count;
	return batch;
}

const BfHashSource *
bf_hash_list_scan(BfHashListScan *scan, const BfHashList *list)
{
	scan->source =
		(BfHashSource){.count = bf_hash_list_bytes(list) / bytes_per_hash(list),
					   .rewind = rewind_scan,
					   .next = next_hashes,
					   .state = scan};
	scan->list = list;
	scan->buffer = NULL;
	rewind_scan(scan);
	return &scan->source;
}
