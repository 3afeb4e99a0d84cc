/*
 * self_size.c
 *		Building one layer that is just large enough, with no capacity given.
 */
#include "core/self_size.h"

#include "core/budget.h"
#include "core/distinct.h"

#define EXACT_COUNT_LIMIT 262144

/* A count that was a little low may use this much of the target, but no more. */
#define TOLERATED_SHARE 0.96

/* The foldable layer, in 512-bit units: 497 MB, and a number with many divisors. */
#define FOLDABLE_UNITS (UINT64_C(55440) * 147)
#define UNIT_BITS 512

uint64_t
bf_count_distinct(const BfHashSource *source, const BfHost *host)
{
	BfDistinct set;
	const uint64_t *hashes;
	size_t count;

	bf_distinct_init(&set, (size_t) BF_MIN(source->count, EXACT_COUNT_LIMIT), host);
	source->rewind(source->state);
	while ((count = source->next(source->state, &hashes)) > 0)
		bf_distinct_add(&set, hashes, count);
	bf_distinct_release(&set);
	return bf_distinct_count(&set);
}

BfStatus
bf_build_self_sized(BfFilter *filter, const BfHashSource *source, const BfHost *host)
{
	const BfKind *kind = filter->kind;

	if (source->count == 0)
		return BF_OK;
	for (uint64_t keys = BF_MAX(bf_count_distinct(source, host), 1);;
		 keys += keys / 64 + 1)
	{
		BfLayer layer = bf_plan_first_layer(kind, filter->target, keys);
		BfStatus status = bf_append_layer(filter, &layer, host);
		const uint64_t *hashes;
		size_t count;

		if (status != BF_OK)
			return status;
		source->rewind(source->state);
		while ((count = source->next(source->state, &hashes)) > 0)
			kind->add(filter->layers, hashes, count);
		if (bf_measure_layer(kind, filter->layers).error_rate <=
			filter->target * TOLERATED_SHARE)
			return BF_OK;
		bf_release(filter, host);
	}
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

	if (filter->layer_count != 1 || large.bits != FOLDABLE_UNITS * UNIT_BITS)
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
