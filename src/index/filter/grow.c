/*
 * grow.c
 *		Adding a layer to an index, a few pages at a time.
 *
 * Keys are not counted, which would make all writers meet on one page.  Hashing is
 * uniform, so a few pages tell how many keys a whole layer holds.
 */
#include "postgres.h"

#include "core/budget.h"
#include "index/filter/grow.h"
#include "index/filter/index.h"
#include "index/filter/layer_plan.h"
#include "index/filter/sample.h"

/* At least one in this many new keys has its page measured. */
#define LONGEST_INTERVAL 64

/* Growth is done in steps of this many pages, so that no one insert takes long. */
#define STEP_PAGES 128

/*
 * Keys go to a full layer while the next is written.  They get this much of the margin.
 */
#define MARGIN_FOR_STEPS (BF_MARGIN / 4)

#define LEAST_SECOND_CAPACITY 20000

/* The margin of a smaller layer is too short for writing a much larger one. */
#define LEAPS_FROM 100000

/* A first layer that follows sealed ones keeps room for the keys that they hold. */
static bool
looks_full(Relation index, const BfMeta *meta, BlockNumber first, BlockNumber pages)
{
	const BfIndexLayer *newest = &meta->layers[meta->layer_count - 1];
	double full = (double) newest->base.capacity * (1 + BF_MARGIN);
	bool awaits_keys = newest->starts_generation && meta->layer_count > 1;
	BfStats sample = {.keys = awaits_keys ? meta->awaited_keys : 0};

	if (!bf_sample_layer(index, newest, first, pages, &sample))
		return false;
	/*
	 * Here it is the keys that the layer has that count, not those that it stands for.
	 */
	return sample.keys * (1 - newest->base.screened / 65536.0) >= full;
}

/* One in this many new keys has its page measured. */
static uint32
check_interval(const BfIndexLayer *layer)
{
	return (uint32) Min(layer->base.capacity / BF_LEAST_CAPACITY + 1, LONGEST_INTERVAL);
}

/*
 * A second layer takes about as many pages as the first, since autovacuum is likely to
 * fold the two before it is full.  The capacity option may have been raised meanwhile.
 */
static uint64
wanted_capacity(Relation index, const BfIndexLayer *full)
{
	uint64 given = full->base.capacity >= LEAPS_FROM ? bf_index_capacity(index) : 0;

	if (!full->starts_generation)
		return bf_next_capacity(full->base.capacity, given, BF_INDEX_DOUBLES_FROM);
	return Max(Max(full->base.capacity / 2, LEAST_SECOND_CAPACITY),
			   given > full->base.capacity ? given : 0);
}

/* No larger than inserts can write in steps before the full layer's margin is used. */
static BfIndexLayer
shape_after(Relation index, const BfMeta *meta, const BfIndexLayer *full)
{
	double steps =
		(double) full->base.capacity * MARGIN_FOR_STEPS / check_interval(full);
	BfIndexLayer next = bf_shape_next_layer(meta, wanted_capacity(index, full));
	double share = steps * STEP_PAGES / bf_layer_pages(&next);

	if (share >= 1)
		return next;
	return bf_shape_next_layer(meta, (uint64) ((double) next.base.capacity * share));
}

static void
prepare_next_layer(Relation index, BfMeta *meta)
{
	BfIndexLayer next = shape_after(index, meta, &meta->layers[meta->layer_count - 1]);
	BfStats older =
		bf_sample_layers(index, meta, bf_newest_generation(meta), BF_GAUGE_PAGES);

	/*
	 * The plan takes the older layers to be at their limits.  Small ones stay far under
	 * those, so record the share of new keys that they really match.
	 */
	next.base.screened = (uint16) (older.error_rate * PG_UINT16_MAX);
	bf_prepare_layer(meta, next);
}

void
bf_take_growth_step(Relation index, BfMeta *meta)
{
	const BfIndexLayer *next = &meta->layers[meta->layer_count];
	BlockNumber pages = Min(STEP_PAGES, bf_layer_pages(next) - meta->prepared_pages);

	Assert(meta->layer_count < BF_MAX_LAYERS && pages > 0);
	bf_write_layer_pages(index, MAIN_FORKNUM, next, meta->prepared_pages, pages, NULL);
	meta->prepared_pages += pages;
	if (meta->prepared_pages == bf_layer_pages(next))
	{
		meta->layer_count++;
		meta->prepared_pages = 0;
	}
	bf_write_meta(index, meta);
}

/* Another backend may have added a layer, or ended a rebuild, since we looked. */
static pg_noinline void
grow_if_still_full(Relation index)
{
	BfMeta meta;

	bf_lock_meta(index, &meta);
	if (meta.layer_count < BF_MAX_LAYERS && looks_full(index, &meta, 0, BF_GAUGE_PAGES))
	{
		if (meta.prepared_pages == 0)
			prepare_next_layer(index, &meta);
		bf_take_growth_step(index, &meta);
	}
	bf_unlock_meta(index);
}

void
bf_grow_if_full(Relation index, uint64 hash)
{
	const BfMeta *meta = bf_cached_meta(index);
	const BfIndexLayer *newest = &meta->layers[meta->layer_count - 1];

	if ((uint32) hash % check_interval(newest) == 0 &&
		looks_full(index, meta, bf_page_of(newest, hash), 1) &&
		looks_full(index, meta, 0, BF_GAUGE_PAGES))
		grow_if_still_full(index);
}
