/*
 * spill.h
 *		The memory allowance and the temporary file that an aggregate's groups share.
 *
 * The executor's hash aggregation spills only groups that it has not begun, and cannot
 * take memory back from the others.  So a group whose list of hashes grows long opens a
 * BfSpill.  It asks bf_spill_reserve() for more memory, and if that is refused it moves
 * its hashes out with bf_spill_write().  They can be read back any number of times.
 */
#ifndef BF_SPILL_H
#define BF_SPILL_H

#include "nodes/execnodes.h"
#include "storage/fd.h"

/* One for each aggregate.  It starts as zeros, with `estate` set. */
typedef struct BfSpillSpace
{
	EState *estate;
	Size reserved; /* bytes of work_mem that the groups hold */
	int open_spills;
	File file; /* 0 until needed */
	off_t file_end;
} BfSpillSpace;

/* One group's share of the space. */
typedef struct BfSpill BfSpill;

/* A place in what a group has written.  All zeros is the start. */
typedef struct BfSpillPosition
{
	int extent;
	uint64 offset;
} BfSpillPosition;

/* The spill is closed when the context is reset, which must not outlast the space. */
extern BfSpill *bf_spill_open(BfSpillSpace *space, MemoryContext context);
extern void bf_spill_close(BfSpill *spill);

/* Counts this many more bytes against work_mem, or returns false if they do not fit. */
extern bool bf_spill_reserve(BfSpill *spill, Size bytes);

extern void bf_spill_write(BfSpill *spill, const void *data, Size bytes);
extern uint64 bf_spill_bytes(const BfSpill *spill);

/*
 * Reads on from the position, and returns how many bytes it read, or 0 at the end.  It
 * stops short of `most` only where one of the writes ended.
 */
extern Size bf_spill_read(const BfSpill *spill, BfSpillPosition *position, void *into,
						  Size most);

#endif
