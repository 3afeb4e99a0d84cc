/*
 * hash_list.h
 *		The hashes that an aggregate keeps for one group, spilling past work_mem.
 *
 * New hashes go into an array.  When that is full, the list drops repeats if there are
 * many, or else doubles the array, or else moves its hashes to a temporary file.  A
 * scan gives the hashes in the array and then those in the file.
 */
#ifndef BF_HASH_LIST_H
#define BF_HASH_LIST_H

#include "core/self_size.h"
#include "type/agg/spill.h"

/* Hashes of one width, in memory.  Its size is even, so that they fill it exactly. */
typedef struct BfHashArray
{
	uint64_t *words;
	uint32 used; /* words, as is size */
	uint32 size;
} BfHashArray;

typedef struct BfHashList
{
	BfHashArray array;
	const BfKind *kind; /* gives the width, and says which repeats matter */
	BfSpillSpace *space;
	BfSpill *spill; /* NULL while the list is short */
} BfHashList;

/* Reads a list from the start.  The list must not change meanwhile. */
typedef struct BfHashListScan
{
	BfHashSource source;
	const BfHashList *list;
	BfSpillPosition position;
	uint64_t *buffer; /* for what is read from the file */
	BfHashes unread;  /* of the array, or of the buffer */
} BfHashListScan;

/* Returns whether the array is now full, and so needs room before the next hash. */
static inline bool
bf_hash_array_add(BfHashArray *array, BfHash hash, BfWidth width)
{
	Assert(array->used % width == 0 && array->used + width <= array->size);
	array->words[array->used++] = hash.first;
	if (width == BF_TWO_WORDS)
		array->words[array->used++] = hash.second;
	return array->used == array->size;
}

static inline BfHashes
bf_hash_array_contents(const BfHashArray *array, BfWidth width)
{
	Assert(array->used % width == 0);
	return bf_hashes(array->words, array->used / width, width);
}

/* The list lives as long as the context, which must not outlast the space. */
extern void bf_hash_list_init(BfHashList *list, const BfKind *kind, BfSpillSpace *space,
							  MemoryContext context);
extern void bf_hash_list_free(BfHashList *list);

/* Call when the list's array is full. */
extern void bf_hash_list_make_room(BfHashList *list);

/* Adds hashes of the list's width that lie end to end, and may be unaligned. */
extern void bf_hash_list_append(BfHashList *list, const void *hashes, Size bytes);

/* The size of all the hashes, with those in the file. */
extern uint64 bf_hash_list_bytes(const BfHashList *list);

extern const BfHashSource *bf_hash_list_scan(BfHashListScan *scan,
											 const BfHashList *list);

#endif
