/*
 * sample.c
 *		Measuring an index by some of its pages, or by all.
 */
#include "postgres.h"

#include <math.h>

#include "index/filter/layer_page.h"
#include "index/filter/sample.h"

bool
bf_sample_layer(Relation index, const BfIndexLayer *layer, BlockNumber first,
				BlockNumber pages, BfStats *total)
{
	BfTally tally = {0};
	double scale;

	Assert(pages > 0 && first < bf_layer_pages(layer));
	pages = Min(pages, bf_layer_pages(layer) - first);
	for (BlockNumber page = first; page < first + pages; page++)
		if (!bf_read_layer_page(index, layer, page, &tally, NULL))
			return false;
	scale = (double) bf_layer_pages(layer) / pages;
	tally.bits_set = (uint64) llround((double) tally.bits_set * scale);
	tally.weight *= scale;
	bf_sum_stats(total, &layer->base, bf_blocked_kind.stats(&layer->base, &tally));
	return true;
}

static bool
try_to_sample(Relation index, const BfMeta *meta, int first, BlockNumber pages,
			  BfStats *total)
{
	*total = (BfStats){0};
	for (int i = first; i < meta->layer_count; i++)
		if (!bf_sample_layer(index, &meta->layers[i], 0, pages, total))
			return false;
	return true;
}

BfStats
bf_sample_layers(Relation index, const BfMeta *meta, int first, BlockNumber pages)
{
	BfStats total;

	if (!try_to_sample(index, meta, first, pages, &total))
		bf_damaged_page(index, BF_META_PAGE);
	return total;
}

BfStats
bf_sample_index(Relation index, BfMeta *meta, BlockNumber pages)
{
	BfStats total;

	do
		*meta = *bf_read_meta(index);
	while (!try_to_sample(index, meta, 0, pages, &total));
	return total;
}
