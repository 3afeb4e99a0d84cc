/*
 * sample.c
 *		Measuring an index by some of its pages, or by all.
 */
#include "postgres.h"

#include <math.h>

#include "index/filter/layer_page.h"
#include "index/filter/sample.h"

BfStats
bf_sample_layer(Relation index, const BfIndexLayer *layer, BlockNumber first,
				BlockNumber pages)
{
	BfTally tally = {0};
	double scale;

	Assert(pages > 0 && first < bf_layer_pages(layer));
	pages = Min(pages, bf_layer_pages(layer) - first);
	for (BlockNumber page = first; page < first + pages; page++)
		bf_read_layer_page(index, layer, page, &tally, NULL);
	scale = (double) bf_layer_pages(layer) / pages;
	tally.bits_set = (uint64) llround((double) tally.bits_set * scale);
	tally.weight *= scale;
	return bf_blocked_kind.stats(&layer->base, &tally);
}

BfStats
bf_sample_index(Relation index, const BfMeta *meta, BlockNumber pages)
{
	BfStats total = {0};

	for (int i = 0; i < meta->layer_count; i++)
		bf_sum_stats(&total, &meta->layers[i].base,
					 bf_sample_layer(index, &meta->layers[i], 0, pages));
	return total;
}
