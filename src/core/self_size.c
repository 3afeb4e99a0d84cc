/*
 * self_size.c
 *		Building one layer that is just large enough, with no capacity given.
 */
#include "core/self_size.h"

#include "core/budget.h"
#include "core/distinct.h"
#include "core/exchange/exchange.h"
#include "core/format.h"

#define EXACT_COUNT_LIMIT 262144

/*
 * The count of keys is an estimate.  If it was so low that the layer takes more than
 * this share of the target, the layer is built again, larger.
 */
#define TOLERATED_SHARE 0.96

/* Repeats that crowd a layer may make it this many times as large, but no more. */
#define MOST_SPREAD 6

/*
 * The share of the target for all parts together.  The rest is for a last layer, of the
 * keys that are in no part.
 */
#define PARTS_SHARE 0.75

/* The foldable layer, in 512-bit units: 497 MB, and a number with many divisors. */
#define FOLDABLE_UNITS (UINT64_C(55440) * 147)
#define UNIT_BITS 512

uint64_t
bf_count_distinct(const BfHashSource *source, const BfHost *host)
{
	BfDistinct set;
	BfHashes hashes;

	bf_distinct_init(&set, (size_t) BF_MIN(source->count, EXACT_COUNT_LIMIT), host);
	source->rewind(source->state);
	while ((hashes = source->next(source->state)).count > 0)
		bf_distinct_add_hashes(&set, hashes);
	bf_distinct_release(&set);
	return bf_distinct_count(&set);
}

uint64_t
bf_keys_to_plan_for(const BfKind *kind, const BfHashSource *source, const BfHost *host)
{
	return kind->try_add ? source->count : BF_MAX(bf_count_distinct(source, host), 1);
}

static BfStatus
build_at_once(BfFilter *filter, BfLayer layer, const BfHashSource *source,
			  const BfHost *host)
{
	if (filter->layer_count == BF_MAX_LAYERS)
		return BF_TOO_MANY_LAYERS;
	if (!bf_layer_fits(filter, &layer) ||
		!filter->kind->build(&layer, source, BF_MAX_BYTES, host))
		return BF_TOO_LARGE;
	if (!bf_layer_fits(filter, &layer))
	{
		host->free(layer.data);
		return BF_TOO_LARGE;
	}
	layer.owned = true;
	filter->layers[filter->layer_count++] = layer;
	return BF_OK;
}

/* Returns whether every hash found a place. */
static bool
add_all(const BfKind *kind, const BfLayer *layer, const BfHashSource *source)
{
	uint64_t batch[BF_BATCH];
	BfHashes hashes;

	source->rewind(source->state);
	while ((hashes = source->next(source->state)).count > 0)
		if (kind->try_add == NULL)
			kind->add(layer, hashes);
		else if (kind->try_add(layer,
							   memcpy(batch, bf_words(hashes, BF_ONE_WORD),
									  bf_hashes_bytes(hashes)),
							   hashes.count) > 0)
			return false;
	return true;
}

static BfStatus
build_layer(BfFilter *filter, double target, uint64_t planned,
			const BfHashSource *source, const BfHost *host)
{
	const BfKind *kind = filter->kind;
	BfLayer *layer = &filter->layers[filter->layer_count];
	double rate = target;
	bool crowded = false;

	if (kind->build != NULL)
		return build_at_once(filter, bf_plan_first_layer(kind, target, planned), source,
							 host);
	for (uint64_t keys = planned; !crowded || keys / MOST_SPREAD <= planned + BF_BATCH;
		 keys += keys / (crowded ? 4 : 64) + 1)
	{
		BfLayer plan = bf_plan_first_layer(kind, rate, keys);
		BfStatus status = bf_append_layer(filter, &plan, host);

		if (status != BF_OK)
			return crowded ? BF_TOO_MANY_COPIES : status;
		crowded = !add_all(kind, layer, source);
		if (!crowded &&
			bf_measure_layer(kind, layer).error_rate <= target * TOLERATED_SHARE)
			return BF_OK;
		host->free(layer->data);
		filter->layer_count--;
		/* Keys that the layer cannot tell apart also share their places. */
		if (crowded && rate > target / 32)
			rate /= 2;
	}
	return BF_TOO_MANY_COPIES;
}

/*
 * For a kind that does not keep its target by itself.  If the keys pass the target or
 * make the filter grow, this starts again with a larger layer.
 */
static BfStatus
build_for_exchange(BfFilter *filter, const BfHashSource *source, const BfHost *host)
{
	const BfKind *kind = filter->kind;
	uint64_t keys = bf_count_distinct(source, host);

	if (keys > EXACT_COUNT_LIMIT)
		keys += keys / 128;
	for (uint64_t step = keys / 64 + 1;; keys += step, step *= 2)
	{
		BfLayer layer = bf_plan_first_layer(kind, filter->target, keys);
		BfStatus status = bf_append_layer(filter, &layer, host);
		BfHashes hashes;

		source->rewind(source->state);
		while (status == BF_OK && (hashes = source->next(source->state)).count > 0)
			status = bf_exchange_add(filter, hashes, host);
		if (status != BF_OK ||
			(filter->layer_count == 1 &&
			 bf_measure(filter).error_rate <= filter->target * TOLERATED_SHARE))
			return status;
		bf_release(filter, host);
	}
}

BfStatus
bf_build_self_sized(BfFilter *filter, const BfHashSource *source, const BfHost *host)
{
	double left = filter->target - bf_measure(filter).error_rate;

	if (source->count == 0)
		return BF_OK;
	if (!bf_keeps_target(filter->kind))
		return build_for_exchange(filter, source, host);
	return build_layer(filter, BF_MAX(left, filter->target * (1 - PARTS_SHARE)),
					   bf_keys_to_plan_for(filter->kind, source, host), source, host);
}

/* A part's share of the target is at most its share of the largest filter's bytes. */
BfStatus
bf_build_part(BfFilter *filter, const BfHashSource *source, const BfHost *host)
{
	uint64_t keys = bf_keys_to_plan_for(filter->kind, source, host);
	BfLayer least = bf_plan_first_layer(filter->kind, filter->target, keys);
	double share = (double) bf_layer_bytes(&least) / (double) BF_MAX_BYTES;

	BF_ASSERT(bf_can_build_part(filter->kind));
	if (share > 1)
		return BF_TOO_LARGE;
	return build_layer(filter, filter->target * PARTS_SHARE * share, keys, source,
					   host);
}

BfLayer
bf_plan_foldable_layer(const BfKind *kind, double target)
{
	BfLayer layer = bf_plan_first_layer(kind, target, 1000000);
	uint64_t bits = FOLDABLE_UNITS * UNIT_BITS;

	layer.capacity = layer.capacity * bits / layer.bits;
	layer.bits = bits;
	return layer;
}

void
bf_fold_to_fit(BfFilter *filter, const BfHost *host)
{
	const BfKind *kind = filter->kind;
	BfLayer large = filter->layers[0];
	size_t bytes = (size_t) bf_layer_bytes(&large);
	BfLayer small;
	uint64_t factor;

	if (!bf_can_fold(kind) || filter->layer_count != 1 ||
		large.bits != FOLDABLE_UNITS * UNIT_BITS)
		return;
	small = bf_plan_first_layer(kind, filter->target,
								(uint64_t) bf_measure_layer(kind, &large).keys + 1);
	factor = BF_MIN(large.bits / small.bits, FOLDABLE_UNITS);
	while (factor > 1 && FOLDABLE_UNITS % factor != 0)
		factor--;
	if (factor <= 1)
		return;

	small.bits = large.bits / factor;
	filter->layer_count = 0;
	(void) bf_append_layer(filter, &small, host); /* smaller, so it fits */
	for (size_t at = 0; at < bytes; at += BF_PIECE)
	{
		host->poll();
		kind->fold(filter->layers, &large, at, BF_MIN(bytes - at, BF_PIECE));
	}
	if (large.owned)
		host->free(large.data);
}
