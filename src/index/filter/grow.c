/*
 * grow.c
 *		Planning an index's layers, and adding one when the newest is full.
 *
 * Keys are not counted, which would make all writers meet on one page.  Hashing is
 * uniform, so a few pages tell how many keys a whole layer holds.
 */
#include "postgres.h"

#include "core/budget.h"
#include "index/filter/grow.h"
#include "index/filter/index.h"
#include "index/filter/layer_page.h"
#include "index/filter/sample.h"

/*
 * A sample only estimates a layer's keys, and MARGIN is some six standard deviations of
 * that estimate.  So that a layer does not grow early, it counts as full only one
 * margin over its capacity.  So that growing late costs no accuracy, it is sized for
 * two.
 */
#define MARGIN 0.015
#define SAMPLE_PAGES 32

/* About what one page holds.  Fewer keys could not be estimated within the margin. */
#define LEAST_CAPACITY 5000

/* At least one in this many new keys has its page measured. */
#define LONGEST_INTERVAL 64

/* Growth is done in steps of this many pages, so that no one insert takes long. */
#define STEP_PAGES 128

BfIndexLayer
bf_plan_index_layer(const BfMeta *meta, uint64 capacity)
{
	BlockNumber first_page = BF_META_PAGE + 1;
	double spent = 0;
	uint64 planned;
	BfLayer layer;

	for (int i = 0; i < meta->layer_count; i++)
	{
		first_page += bf_layer_pages(&meta->layers[i]);
		spent += meta->layers[i].base.limit;
	}
	capacity = Min(Max(capacity, LEAST_CAPACITY), BF_MAX_LAYER_CAPACITY);
	planned = (uint64) ((double) capacity * (1 + 2 * MARGIN));
	layer = meta->layer_count == 0
				? bf_plan_first_layer(&bf_blocked_kind, meta->target, planned)
				: bf_plan_next_layer(&bf_blocked_kind, meta->target, spent, planned);
	layer.capacity = capacity;
	layer.bits = (layer.bits + BF_PAGE_BITS - 1) / BF_PAGE_BITS * BF_PAGE_BITS;
	return (BfIndexLayer){.base = layer, .first_page = first_page};
}

static bool
looks_full(Relation index, const BfIndexLayer *layer, BlockNumber first,
		   BlockNumber pages)
{
	return bf_sample_layer(index, layer, first, pages).keys >=
		   (double) layer->base.capacity * (1 + MARGIN);
}

/* One in this many new keys has its page measured. */
static uint32
check_interval(const BfIndexLayer *layer)
{
	return (uint32) Min(layer->base.capacity / LEAST_CAPACITY + 1, LONGEST_INTERVAL);
}

static uint64
next_capacity(Relation index, const BfLayer *full)
{
	/* The option may have been raised since the build. */
	return bf_next_capacity(full->capacity, bf_index_capacity(index),
							BF_INDEX_DOUBLES_FROM);
}

/*
 * Keys still go to the full layer while the next is written.  The steps are large
 * enough to finish before those keys have used an eighth of the margin.
 */
static BlockNumber
step_pages(const BfIndexLayer *full, const BfIndexLayer *next)
{
	double steps = (double) full->base.capacity * MARGIN / 8 / check_interval(full);

	return (BlockNumber) Max(STEP_PAGES, bf_layer_pages(next) / steps);
}

/* Writes some more pages of the next layer, and with its last page lists it. */
static void
take_step(Relation index, BfMeta *meta)
{
	const BfIndexLayer *full = &meta->layers[meta->layer_count - 1];
	BfIndexLayer *next = &meta->layers[meta->layer_count];
	BlockNumber pages;

	Assert(meta->layer_count > 0 && meta->layer_count < BF_MAX_LAYERS);
	if (meta->prepared_pages == 0)
	{
		double rate = bf_sample_index(index, meta, SAMPLE_PAGES).error_rate;

		*next = bf_plan_index_layer(meta, next_capacity(index, &full->base));

		/*
		 * The plan takes the older layers to be at their limits.  Small ones stay far
		 * under those, so record the share of new keys that they really match.
		 */
		next->base.screened = (uint16) (rate * PG_UINT16_MAX);
	}
	Assert(next->first_page == full->first_page + bf_layer_pages(full));
	Assert(meta->prepared_pages < bf_layer_pages(next));
	pages = Min(step_pages(full, next), bf_layer_pages(next) - meta->prepared_pages);
	bf_write_layer_pages(index, MAIN_FORKNUM, next, meta->prepared_pages, pages, NULL);
	meta->prepared_pages += pages;
	if (meta->prepared_pages == bf_layer_pages(next))
	{
		meta->layer_count++;
		meta->prepared_pages = 0;
	}
	bf_write_meta(index, meta);
}

/* Does nothing if another backend has added a layer since these were counted. */
static pg_noinline void
grow_from(Relation index, int layer_count)
{
	BfMeta meta;

	bf_lock_meta(index, &meta);
	if (meta.layer_count == layer_count && layer_count < BF_MAX_LAYERS)
		take_step(index, &meta);
	bf_unlock_meta(index);
}

void
bf_grow_if_full(Relation index, uint64 hash)
{
	const BfMeta *meta = bf_cached_meta(index);
	const BfIndexLayer *newest = &meta->layers[meta->layer_count - 1];

	if ((uint32) hash % check_interval(newest) == 0 &&
		looks_full(index, newest, bf_page_of(newest, hash), 1) &&
		looks_full(index, newest, 0, SAMPLE_PAGES))
		grow_from(index, meta->layer_count);
}
