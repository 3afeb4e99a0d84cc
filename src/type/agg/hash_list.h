/*
 * hash_list.h
 *		The hashes that an aggregate keeps for one group, spilling past work_mem.
 *
 * For another system's kind it holds digests, and counts their words.  Every size is
 *even.
 */
#ifndef BF_HASH_LIST_H
#define BF_HASH_LIST_H

#include "core/self_size.h"

#include "nodes/execnodes.h"
#include "storage/fd.h"

/* What all groups of one aggregate share: work_mem and a temporary file. */
typedef struct BfSpool
{
	EState *estate;
	Size buffered; /* bytes that the long lists hold in memory */
	int long_lists;
	File file; /* 0 until needed */
	off_t file_end;
} BfSpool;

typedef struct BfHashList
{
	uint64_t *hashes;
	uint32 count;
	uint32 size;
	BfSpool *spool;
	struct BfLongList *long_list; /* NULL while it is short */
} BfHashList;

/* Reads a list from the start.  The list must not change meanwhile. */
typedef struct BfHashListScan
{
	BfHashSource source;
	const BfHashList *list;
	int extent;
	uint64 position; /* in the extent */
	uint64_t *buffer;
	const uint64_t *next;
	size_t left;
} BfHashListScan;

/* The list lives as long as the context, which must not outlast the spool. */
extern void bf_hash_list_init(BfHashList *list, BfSpool *spool, MemoryContext context);
extern void bf_hash_list_free(BfHashList *list);

/* Grows, spills, or drops the repeats that do not matter to the kind. */
extern void bf_hash_list_make_room(BfHashList *list, const BfKind *kind);

/* The hashes may be unaligned. */
extern void bf_hash_list_add_many(BfHashList *list, const void *hashes, size_t count,
								  const BfKind *kind);

extern uint64 bf_hash_list_length(const BfHashList *list);
extern const BfHashSource *bf_hash_list_scan(BfHashListScan *scan,
											 const BfHashList *list);

#endif
