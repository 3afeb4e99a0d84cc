/*
 * buffer_hint.c
 *		Remembering which shared buffer held a page.
 */
#include "postgres.h"

#include "index/buffer_hint.h"
#include "pg/compat.h"

#include "pgstat.h"
#include "storage/buf_internals.h"

/* 256 kB if all are used, for 512 MB of filters. */
#define HINTS 65536

/* Only an ordinary read keeps a buffer from eviction, so one in this many is that. */
#define ORDINARY_READS 16

static Buffer hints[HINTS];

static inline Buffer *
hint_for(Relation index, BlockNumber page)
{
	return &hints[((RelationGetRelid(index) * 0x9e3779b1U >> 16) + page) % HINTS];
}

const char *
bf_guess_page(Relation index, BlockNumber page)
{
	Buffer buffer = *hint_for(index, page);

	if (buffer == InvalidBuffer)
		return NULL;
	__builtin_prefetch(GetBufferDescriptor(buffer - 1), 1);
	return BufferGetPage(buffer);
}

Buffer
bf_pin_page(Relation index, BlockNumber page)
{
	static uint32 dice;
	Buffer *hint = hint_for(index, page);

	if (RelationUsesLocalBuffers(index))
		return ReadBuffer(index, page);

	/* A plain count could fall in step with the layers, and pass over one. */
	dice = dice * 1664525 + 1013904223;
	if (*hint == InvalidBuffer || dice < PG_UINT32_MAX / ORDINARY_READS ||
		!ReadRecentBuffer(bf_relation_file(index), MAIN_FORKNUM, page, *hint))
		return *hint = ReadBuffer(index, page);
	pgstat_count_buffer_read(index);
	pgstat_count_buffer_hit(index);
	return *hint;
}
