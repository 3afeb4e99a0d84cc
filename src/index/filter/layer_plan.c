/*
 * layer_plan.c
 *		The size of an index's next layer, and where in the file it goes.
 *
 * No list of free pages is kept.  Every page that no listed layer has is free.
 */
#include "postgres.h"

#include "core/budget.h"
#include "index/filter/index.h"
#include "index/filter/layer_plan.h"

static uint64
within_limits(uint64 capacity)
{
	return Min(Max(capacity, BF_LEAST_CAPACITY), BF_MAX_LAYER_CAPACITY);
}

static BfLayer
in_whole_pages(BfLayer layer, uint64 capacity)
{
	layer.capacity = capacity;
	layer.bits = (layer.bits + BF_PAGE_BITS - 1) / BF_PAGE_BITS * BF_PAGE_BITS;
	return layer;
}

BfIndexLayer
bf_shape_first_layer(double target, uint64 capacity)
{
	BfLayer layer;

	capacity = within_limits(capacity);
	layer =
		bf_plan_first_layer(&bf_blocked_kind, target, (uint64) bf_most_keys(capacity));
	return (BfIndexLayer){.base = in_whole_pages(layer, capacity),
						  .starts_generation = true};
}

BfIndexLayer
bf_shape_next_layer(const BfMeta *meta, uint64 capacity)
{
	double spent = 0;
	BfLayer layer;

	for (int i = bf_newest_generation(meta); i < meta->layer_count; i++)
		spent += meta->layers[i].base.limit;
	capacity = within_limits(capacity);
	layer = bf_plan_next_layer(&bf_blocked_kind, meta->newest_target, spent,
							   (uint64) bf_most_keys(capacity));
	return (BfIndexLayer){.base = in_whole_pages(layer, capacity)};
}

static int
compare_starts(const void *a, const void *b)
{
	BlockNumber first = ((const BfExtent *) a)->first;
	BlockNumber second = ((const BfExtent *) b)->first;

	return (first > second) - (first < second);
}

static int
compare_largest_first(const void *a, const void *b)
{
	BlockNumber first = ((const BfExtent *) a)->pages;
	BlockNumber second = ((const BfExtent *) b)->pages;

	return first != second ? (first < second) - (first > second) : compare_starts(a, b);
}

/* Counts the gaps between the listed layers.  *end gets the page after the last one. */
static int
find_gaps(const BfMeta *meta, BfExtent *gaps, BlockNumber *end)
{
	BfExtent used[BF_MAX_LAYERS * BF_LAYER_EXTENTS];
	int used_count = 0;
	int count = 0;

	for (int layer = 0; layer < meta->layer_count; layer++)
		for (int i = 0; i < BF_LAYER_EXTENTS; i++)
			if (meta->layers[layer].extents[i].pages > 0)
				used[used_count++] = meta->layers[layer].extents[i];
	qsort(used, used_count, sizeof(BfExtent), compare_starts);

	*end = BF_META_PAGE + 1;
	for (int i = 0; i < used_count; i++)
	{
		Assert(used[i].first >= *end);
		if (used[i].first > *end)
			gaps[count++] = (BfExtent){*end, used[i].first - *end};
		*end = used[i].first + used[i].pages;
	}
	return count;
}

void
bf_prepare_layer(BfMeta *meta, BfIndexLayer layer)
{
	BfExtent gaps[BF_MAX_LAYERS * BF_LAYER_EXTENTS];
	BlockNumber left = bf_layer_pages(&layer);
	BlockNumber end;
	int gap_count = find_gaps(meta, gaps, &end);
	int taken = 0;

	/*
	 * The first gap that is large enough leaves the most that can be cut off the end.
	 */
	for (int i = 0; i < gap_count; i++)
		if (gaps[i].pages >= left)
		{
			gaps[0] = gaps[i];
			gap_count = 1;
		}
	qsort(gaps, gap_count, sizeof(BfExtent), compare_largest_first);
	for (; taken < Min(gap_count, BF_LAYER_EXTENTS - 1) && left > 0; taken++)
	{
		layer.extents[taken] =
			(BfExtent){gaps[taken].first, Min(gaps[taken].pages, left)};
		left -= layer.extents[taken].pages;
	}
	layer.extents[taken] = (BfExtent){end, left};

	Assert(meta->layer_count < BF_MAX_LAYERS && (!meta->is_format_1 || taken == 0));
	layer.id = meta->is_format_1 ? 0 : ++meta->last_layer_id;
	meta->layers[meta->layer_count] = layer;
	meta->prepared_pages = 0;
}

BlockNumber
bf_end_of_layers(const BfMeta *meta)
{
	BlockNumber end = BF_META_PAGE + 1;

	for (int layer = 0; layer < meta->layer_count + (meta->prepared_pages > 0); layer++)
		for (int i = 0; i < BF_LAYER_EXTENTS; i++)
		{
			const BfExtent *extent = &meta->layers[layer].extents[i];

			if (extent->pages > 0)
				end = Max(end, extent->first + extent->pages);
		}
	return end;
}
