/*
 * collect.h
 *		Counting the keys of a scan of the table, and turning them into a layer's pages.
 */
#ifndef BF_COLLECT_H
#define BF_COLLECT_H

#include "core/distinct.h"
#include "index/filter/layer_page.h"
#include "index/filter/spool.h"

/* It lives in the memory context in which it was begun, and must not be moved. */
typedef struct BfCollector
{
	BfHost host;
	BfDistinct distinct;
	BfBuildSpool *spool; /* NULL if it only counts */
	Size memory;
	int blocks_per_key;
	uint64 hashes;
	size_t batched;
	uint64_t batch[BF_BATCH];
} BfCollector;

/* The keys are only counted if blocks_per_key is 0. */
extern void bf_begin_collector(BfCollector *collector, int blocks_per_key, Size memory);
extern void bf_end_collector(BfCollector *collector);

extern void bf_flush_collector(BfCollector *collector);

static inline void
bf_collect(BfCollector *collector, uint64 hash)
{
	collector->batch[collector->batched++] = hash;
	if (collector->batched == BF_BATCH)
		bf_flush_collector(collector);
}

/* Counts the distinct keys, to within about 1%.  Call it after the last one. */
extern uint64 bf_collected_keys(BfCollector *collector);

/* Gives `blocks` those of some pages of the layer, from the page `first` on. */
extern void bf_make_pages(BfCollector *collector, const BfIndexLayer *layer,
						  BlockNumber first, BlockNumber count, uint8 *blocks);

/* Gets such blocks. */
typedef void (*BfPagesWriter)(Relation index, const BfIndexLayer *layer,
							  BlockNumber first, BlockNumber count,
							  const uint8 *blocks);

/* Gives the writer the pages from `first` on, within the collector's memory. */
extern void bf_write_collected(BfCollector *collector, Relation index,
							   const BfIndexLayer *layer, BlockNumber first,
							   BfPagesWriter write);

#endif
