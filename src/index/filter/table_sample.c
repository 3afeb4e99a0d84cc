/*
 * table_sample.c
 *		How many rows a table has, and how many VACUUM is about to remove.
 *
 * The server tells an index neither.  Its own counts of rows come late, and are lost in
 * a crash.
 */
#include "postgres.h"

#include "index/filter/table_sample.h"
#include "pg/compat.h"

#include "access/table.h"
#include "commands/vacuum.h"
#include "common/pg_prng.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

/* A share of the rows then has a standard deviation of at most 0.03. */
#define SAMPLE_PAGES 256

static void
count_page(BfTableSample *sample, Buffer buffer, double weight)
{
	Page page = BufferGetPage(buffer);

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	for (OffsetNumber offset = PageGetMaxOffsetNumber(page); offset > 0; offset--)
	{
		ItemId item = PageGetItemId(page, offset);

		sample->rows += ItemIdIsNormal(item) ? weight : 0;
		sample->dead_rows += ItemIdIsDead(item) ? weight : 0;
	}
	UnlockReleaseBuffer(buffer);
}

/* Takes one page at random from each of that many stretches of the table. */
BfTableSample
bf_sample_table(const IndexVacuumInfo *vacuum)
{
	Relation table = table_open(vacuum->index->rd_index->indrelid, NoLock);
	uint64 pages = RelationGetNumberOfBlocks(table);
	uint64 stretches = Min(pages, SAMPLE_PAGES);
	BfTableSample sample = {.pages = (double) pages};

	for (uint64 i = 0; i < stretches; i++)
	{
		uint64 first = pages * i / stretches;
		uint64 end = pages * (i + 1) / stretches;
		uint64 page = pg_prng_uint64_range(&pg_global_prng_state, first, end - 1);

		bf_vacuum_delay_point();
		count_page(&sample,
				   ReadBufferExtended(table, MAIN_FORKNUM, (BlockNumber) page,
									  RBM_NORMAL, vacuum->strategy),
				   (double) (end - first));
	}
	table_close(table, NoLock);
	return sample;
}
