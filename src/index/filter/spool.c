/*
 * spool.c
 *		The hashes of a build, in memory and in temporary files.
 */
#include "postgres.h"

#include "core/kernels/block.h"
#include "index/filter/spool.h"

#include "commands/tablespace.h"
#include "miscadmin.h"
#include "storage/buffile.h"

#define PARTS 64
#define FIRST_SIZE 64

/* Larger arrays would only cost page faults, which are no cheaper than writing. */
#define MAX_SIZE (1024 * 1024)

typedef struct Part
{
	uint64_t *hashes;
	size_t count;
	size_t size;
	BufFile *file; /* NULL until needed */
} Part;

struct BfBuildSpool
{
	MemoryContext context;
	size_t most_in_part;
	Part parts[PARTS];
};

/* A range of a layer's blocks that is in memory. */
typedef struct Window
{
	const BfLayer *layer;
	uint32 first;
	uint32 count;
	uint8 *blocks;
} Window;

BfBuildSpool *
bf_build_spool_create(Size memory)
{
	BfBuildSpool *spool = palloc0(sizeof(BfBuildSpool));

	spool->context = CurrentMemoryContext;
	spool->most_in_part = Min(memory / PARTS / sizeof(uint64_t), MAX_SIZE);
	Assert(spool->most_in_part >= FIRST_SIZE);
	for (Part *part = spool->parts; part < spool->parts + PARTS; part++)
	{
		part->size = FIRST_SIZE;
		part->hashes = palloc(part->size * sizeof(uint64_t));
	}
	return spool;
}

void
bf_build_spool_close(BfBuildSpool *spool)
{
	for (Part *part = spool->parts; part < spool->parts + PARTS; part++)
	{
		if (part->file != NULL)
			BufFileClose(part->file);
		pfree(part->hashes);
	}
	pfree(spool);
}

static void
make_room(BfBuildSpool *spool, Part *part)
{
	Assert(part->count == part->size);
	if (part->size < spool->most_in_part)
	{
		part->size = Min(2 * part->size, spool->most_in_part);
		part->hashes = repalloc(part->hashes, part->size * sizeof(uint64_t));
		return;
	}
	if (part->file == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(spool->context);

		part->file = BufFileCreateTemp(false);
		MemoryContextSwitchTo(caller);
	}
	BufFileWrite(part->file, part->hashes, part->count * sizeof(uint64_t));
	part->count = 0;
}

void
bf_build_spool_add(BfBuildSpool *spool, const uint64_t *hashes, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		Part *part = &spool->parts[bf_block_of(hashes[i], PARTS)];

		part->hashes[part->count++] = hashes[i];
		if (unlikely(part->count == part->size))
			make_room(spool, part);
	}
}

static void
set_bits(const Window *window, const uint64_t *hashes, size_t count)
{
	uint32 blocks = bf_block_count(window->layer);
	unsigned lanes = window->layer->hashes;

	CHECK_FOR_INTERRUPTS();
	for (size_t i = 0; i < count; i++)
	{
		uint64_t hash = hashes[i];
		size_t place = (uint32) (bf_block_of(hash, blocks) - window->first);

		/*
		 * A part also has hashes for blocks outside the window, which are passed over.
		 */
		for (unsigned lane = 0; lane < lanes && place < window->count; lane++)
		{
			unsigned bit = bf_bit_in_block(hash, lanes, lane);

			window->blocks[place * BF_BLOCK_BYTES + bit / 8] |= 1 << (bit % 8);
		}
	}
}

static void
fill_from_part(const Window *window, const Part *part)
{
	uint64_t hashes[BF_BATCH];
	size_t bytes;

	set_bits(window, part->hashes, part->count);
	if (part->file == NULL)
		return;
	if (BufFileSeek(part->file, 0, 0, SEEK_SET) != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not rewind a temporary file of a bloomfilter build"));
	while ((bytes = BufFileRead(part->file, hashes, sizeof(hashes))) > 0)
		set_bits(window, hashes, bytes / sizeof(uint64_t));
}

void
bf_build_spool_fill(BfBuildSpool *spool, const BfLayer *layer, uint32 first,
					uint32 count, uint8 *blocks)
{
	Window window = {layer, first, count, blocks};
	uint64 all = bf_block_count(layer);
	uint64 end = (((uint64) first + count) * PARTS + all - 1) / all;

	Assert(count > 0 && (uint64) first + count <= all);
	for (uint64 part = (uint64) first * PARTS / all; part < end; part++)
		fill_from_part(&window, &spool->parts[part]);
}
