/*
 * collect.c
 *		Counting the keys of a scan of the table, and turning them into a layer's pages.
 */
#include "postgres.h"

#include "core/kernels/kernel.h"
#include "index/filter/collect.h"
#include "pg/memory.h"

#include "miscadmin.h"

/* Counts the keys to within about 1%, in 256 kB. */
#define DISTINCT_SAMPLE 16384

void
bf_begin_collector(BfCollector *collector, int blocks_per_key, Size memory)
{
	*collector = (BfCollector){.host = bf_host(CurrentMemoryContext),
							   .memory = memory,
							   .blocks_per_key = blocks_per_key};
	bf_distinct_init(&collector->distinct, DISTINCT_SAMPLE, &collector->host);
	if (blocks_per_key > 0)
		collector->spool = bf_build_spool_create(memory / 2);
}

void
bf_end_collector(BfCollector *collector)
{
	bf_distinct_release(&collector->distinct);
	if (collector->spool != NULL)
		bf_build_spool_close(collector->spool);
}

/* A key that takes several blocks is spooled once for each, remixed each time. */
void
bf_flush_collector(BfCollector *collector)
{
	bf_distinct_add(&collector->distinct, collector->batch, collector->batched);
	for (int round = 0; round < collector->blocks_per_key; round++)
	{
		if (round > 0)
			bf_kernel->mix(collector->batch, collector->batched, collector->batch);
		bf_build_spool_add(collector->spool, collector->batch, collector->batched);
	}
	collector->hashes += collector->batched;
	collector->batched = 0;
}

uint64
bf_collected_keys(BfCollector *collector)
{
	bf_flush_collector(collector);
	return bf_distinct_count(&collector->distinct);
}

void
bf_make_pages(BfCollector *collector, const BfIndexLayer *layer, BlockNumber first,
			  BlockNumber count, uint8 *blocks)
{
	Assert(collector->batched == 0 && collector->blocks_per_key == layer->base.blocks);
	for (BlockNumber page = 0; page < count; page++)
	{
		CHECK_FOR_INTERRUPTS();
		memset(blocks + page * BF_PAGE_BYTES, 0, BF_PAGE_BYTES);
	}
	bf_build_spool_fill(collector->spool, &layer->base, first * BF_PAGE_BLOCKS,
						count * BF_PAGE_BLOCKS, blocks);
}

void
bf_write_collected(BfCollector *collector, Relation index, const BfIndexLayer *layer,
				   BlockNumber first, BfPagesWriter write)
{
	BlockNumber pages = bf_layer_pages(layer);
	BlockNumber window =
		(BlockNumber) Min(pages, Max(collector->memory / 4 / BF_PAGE_BYTES, 1));
	uint8 *blocks = bf_alloc_large(CurrentMemoryContext, window * BF_PAGE_BYTES);

	for (BlockNumber done = first; done < pages; done += window)
	{
		window = Min(window, pages - done);
		bf_make_pages(collector, layer, done, window, blocks);
		write(index, layer, done, window, blocks);
	}
	pfree(blocks);
}
