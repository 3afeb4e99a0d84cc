/*
 * sample.c
 *		Measuring an index by some of its pages, or by all.
 */
#include "postgres.h"

#include <math.h>

#include "index/filter/layer_page.h"
#include "index/filter/sample.h"

static BfStats
scale_to_layer(const BfIndexLayer *layer, BfTally tally, BlockNumber pages)
{
	double scale = (double) bf_layer_pages(layer) / pages;

	tally.bits_set = (uint64) llround((double) tally.bits_set * scale);
	tally.weight *= scale;
	return bf_blocked_kind.stats(&layer->base, &tally);
}

bool
bf_sample_layer(Relation index, const BfIndexLayer *layer, BlockNumber first,
				BlockNumber pages, BfStats *total)
{
	BfTally tally = {0};

	Assert(pages > 0 && first < bf_layer_pages(layer));
	pages = Min(pages, bf_layer_pages(layer) - first);
	for (BlockNumber page = first; page < first + pages; page++)
		if (!bf_read_layer_page(index, layer, page, &tally, NULL))
			return false;
	bf_sum_stats(total, &layer->base, scale_to_layer(layer, tally, pages));
	return true;
}

double
bf_keys_if_united(Relation index, const BfIndexLayer *layer, BlockNumber pages,
				  const uint8 *blocks)
{
	BfTally tally = {0};
	uint8 united[BF_PAGE_BYTES];

	for (BlockNumber page = 0; page < pages; page++)
	{
		if (!bf_read_layer_page(index, layer, page, NULL, united))
			bf_damaged_page(index, BF_META_PAGE);
		bf_blocked_kind.unite(united, blocks + page * BF_PAGE_BYTES, BF_PAGE_BYTES);
		bf_blocked_kind.tally(&layer->base, united, BF_PAGE_BYTES, &tally);
	}
	return scale_to_layer(layer, tally, pages).keys;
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
