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
 * A layer counts as full at this much over its capacity, and keeps its error rate
 * to twice as much.  Each margin is some six standard deviations of the sample.
 */
#define MARGIN 0.015
#define SAMPLE_PAGES 32

/* About what one page holds.  Fewer keys could not be estimated within the margin. */
#define LEAST_CAPACITY 5000

/* Small layers grow fourfold, for few layers, and large ones twofold, for space. */
#define LARGE_CAPACITY 10000000

/* At least one in this many new keys has its page measured. */
#define LONGEST_INTERVAL 64

/* Growth is done in steps of this many pages, so that no one insert takes long. */
#define STEP_PAGES 128

BfLayer
bf_plan_index_layer(const BfMeta *meta, uint64 capacity)
{
	BlockNumber first_page = BF_META_PAGE + 1;
	double spent = 0;
	uint64 planned;
	BfLayer layer;

	for (int i = 0; i < meta->layer_count; i++)
	{
		first_page += bf_layer_pages(&meta->layers[i]);
		spent += meta->layers[i].limit;
	}
	capacity = Min(Max(capacity, LEAST_CAPACITY), BF_MAX_LAYER_CAPACITY);
	planned = (uint64) ((double) capacity * (1 + 2 * MARGIN));
	layer = meta->layer_count == 0
				? bf_plan_first_layer(&bf_blocked_kind, meta->target, planned)
				: bf_plan_next_layer(&bf_blocked_kind, meta->target, spent, planned);
	layer.capacity = capacity;
	layer.bits = (layer.bits + BF_PAGE_BITS - 1) / BF_PAGE_BITS * BF_PAGE_BITS;
	layer.offset = first_page;
	return layer;
}

static bool
looks_full(Relation index, const BfLayer *layer, BlockNumber first, BlockNumber pages)
{
	return bf_sample_layer(index, layer, first, pages).keys >=
		   (double) layer->capacity * (1 + MARGIN);
}

static uint32
check_interval(const BfLayer *layer)
{
	return (uint32) Min(layer->capacity / LEAST_CAPACITY + 1, LONGEST_INTERVAL);
}

static uint64
next_capacity(Relation index, const BfLayer *full)
{
	uint64 grown = full->capacity * (full->capacity < LARGE_CAPACITY ? 4 : 2);

	/* The option may have been raised since the build. */
	return Max(grown, bf_index_capacity(index));
}

/* Keys still go to the full layer meanwhile, so the steps must be few enough. */
static BlockNumber
step_pages(const BfLayer *full, const BfLayer *next)
{
	double steps = (double) full->capacity * MARGIN / 8 / check_interval(full);

	return (BlockNumber) Max(STEP_PAGES, bf_layer_pages(next) / steps);
}

/* Writes some more pages of the next layer, and with its last page lists it. */
static void
take_step(Relation index, BfMeta *meta)
{
	const BfLayer *full = &meta->layers[meta->layer_count - 1];
	BfLayer *next = &meta->layers[meta->layer_count];
	BlockNumber pages;

	if (meta->prepared_pages == 0)
	{
		double rate = bf_sample_index(index, meta, SAMPLE_PAGES).error_rate;

		/* The plan goes by the older layers' limits, which small ones stay far under.
		 */
		*next = bf_plan_index_layer(meta, next_capacity(index, full));
		next->screened = (uint16) (rate * PG_UINT16_MAX);
	}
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
	const BfLayer *newest = &meta->layers[meta->layer_count - 1];

	if ((uint32) hash % check_interval(newest) == 0 &&
		looks_full(index, newest, bf_page_of(newest, hash), 1) &&
		looks_full(index, newest, 0, SAMPLE_PAGES))
		grow_from(index, meta->layer_count);
}
