/*
 * spill.c
 *		The memory allowance and the temporary file that an aggregate's groups share.
 *
 * Groups append to the file in any order, and each remembers which ranges are its own.
 *
 * The server's logical tapes could keep that record, but they fit badly.  A tape for
 * each group holds a buffer of 8 kB, four times what a spilling group needs, and
 * nothing limits the number of groups.  One tape for all would need the same record of
 * ranges.  Tapes also move 8 kB at a time, which makes a self-sized build about a
 * seventh slower.
 */
#include "postgres.h"

#include "type/agg/spill.h"

#include "commands/tablespace.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/wait_event.h"

/* A range of the file. */
typedef struct Extent
{
	off_t start;
	uint64 bytes;
} Extent;

struct BfSpill
{
	MemoryContextCallback callback;
	BfSpillSpace *space; /* NULL once closed */
	Size reserved;
	uint64 bytes; /* in all the extents */
	Extent *extents;
	int extent_count;
	int extent_slots;
};

/*
 * With no spill left open, nothing in the file is needed, and its space is used again.
 */
void
bf_spill_close(BfSpill *spill)
{
	BfSpillSpace *space = spill->space;

	if (space == NULL)
		return;
	Assert(space->open_spills > 0 && space->reserved >= spill->reserved);
	space->reserved -= spill->reserved;
	if (--space->open_spills == 0)
		space->file_end = 0;
	spill->space = NULL;
}

static void
close_on_reset(void *spill)
{
	bf_spill_close(spill);
}

BfSpill *
bf_spill_open(BfSpillSpace *space, MemoryContext context)
{
	BfSpill *spill = MemoryContextAlloc(context, sizeof(BfSpill));

	*spill = (BfSpill){.callback = {.func = close_on_reset, .arg = spill},
					   .space = space,
					   .extents = MemoryContextAlloc(context, sizeof(Extent)),
					   .extent_slots = 1};
	MemoryContextRegisterResetCallback(context, &spill->callback);
	space->open_spills++;
	return spill;
}

bool
bf_spill_reserve(BfSpill *spill, Size bytes)
{
	Assert(spill->space != NULL);
	if (spill->space->reserved + bytes > (Size) work_mem * 1024)
		return false;
	spill->space->reserved += bytes;
	spill->reserved += bytes;
	return true;
}

static void
close_file(Datum space)
{
	FileClose(((BfSpillSpace *) DatumGetPointer(space))->file);
}

/*
 * The file must be closed when the query ends, but not after an error, when the
 * resource owner closes it.  The callbacks of an expression context run in just that
 * way.
 */
static void
open_file(BfSpillSpace *space)
{
	PrepareTempTablespaces();
	space->file = OpenTemporaryFile(false);
	RegisterExprContextCallback(CreateExprContext(space->estate), close_file,
								PointerGetDatum(space));
}

static void
record_extent(BfSpill *spill, Extent extent)
{
	Extent *last = &spill->extents[Max(spill->extent_count - 1, 0)];

	spill->bytes += extent.bytes;
	if (spill->extent_count > 0 && last->start + (off_t) last->bytes == extent.start)
	{
		last->bytes += extent.bytes;
		return;
	}
	if (spill->extent_count == spill->extent_slots)
	{
		spill->extent_slots *= 2;
		spill->extents = repalloc(spill->extents, spill->extent_slots * sizeof(Extent));
	}
	spill->extents[spill->extent_count++] = extent;
}

void
bf_spill_write(BfSpill *spill, const void *data, Size bytes)
{
	BfSpillSpace *space = spill->space;

	Assert(space != NULL && bytes > 0 && bytes <= INT_MAX);
	if (space->file == 0)
		open_file(space);
	if (FileWrite(space->file, (char *) data, (int) bytes, space->file_end,
				  WAIT_EVENT_BUFFILE_WRITE) != (int) bytes)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not write to file \"%s\": %m", FilePathName(space->file)));
	record_extent(spill, (Extent){space->file_end, bytes});
	space->file_end += (off_t) bytes;
}

uint64
bf_spill_bytes(const BfSpill *spill)
{
	return spill->bytes;
}

Size
bf_spill_read(const BfSpill *spill, BfSpillPosition *position, void *into, Size most)
{
	const Extent *extent = &spill->extents[position->extent];
	File file;
	int bytes;
	ssize_t got;

	Assert(spill->space != NULL && most > 0 && most <= INT_MAX);
	if (position->extent == spill->extent_count)
		return 0;
	file = spill->space->file;
	bytes = (int) Min(extent->bytes - position->offset, most);
	got = FileRead(file, into, bytes, extent->start + (off_t) position->offset,
				   WAIT_EVENT_BUFFILE_READ);
	if (got < 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read file \"%s\": %m", FilePathName(file)));
	if (got != bytes)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("could not read file \"%s\": read %d of %d", FilePathName(file),
					   (int) got, bytes));
	position->offset += bytes;
	if (position->offset == extent->bytes)
		*position = (BfSpillPosition){.extent = position->extent + 1};
	return bytes;
}
