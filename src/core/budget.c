/*
 * budget.c
 *		How a filter shares its target error rate among layers.
 */
#include "core/budget.h"

#include "core/exchange/exchange.h"
#include "core/kinds/sizing.h"

#include <math.h>

/* Each later layer's share of what is left, so the rates never sum to the target. */
#define NEXT_SHARE 0.25

/* With less of the target left than this, no layer could keep it. */
#define LEAST_SHARE 1e-6

static BfLayer
plan_layer(const BfKind *kind, uint64_t capacity, double limit)
{
	BfLayer layer = {.capacity = BF_MIN(capacity, BF_MAX_CAPACITY), .limit = limit};

	BF_ASSERT(limit > 0 && limit <= BF_MAX_RATE);
	kind->plan(&layer);
	return layer;
}

BfLayer
bf_plan_first_layer(const BfKind *kind, double target, uint64_t capacity)
{
	double share = bf_can_add(kind) ? BF_FIRST_SHARE : 1;

	if (bf_grows_by_own_rules(kind))
		share = kind->exchange->first_share;
	return plan_layer(kind, capacity, target * share);
}

BfLayer
bf_plan_next_layer(const BfKind *kind, double target, double spent, uint64_t capacity)
{
	double left = target - spent;
	BfLayer layer;

	BF_ASSERT(bf_keeps_target(kind) && spent >= 0);
	/*
	 * After a union, none of the target may be left.  The target is then missed anyway,
	 * so the new layer just adds little to the rate.
	 */
	if (left < target * LEAST_SHARE)
		left = target * (1 - BF_FIRST_SHARE);
	layer = plan_layer(kind, capacity, left * NEXT_SHARE);
	layer.screened = (uint16_t) (fmin(spent, BF_MAX_RATE) * 65536);
	return layer;
}

uint64_t
bf_next_capacity(uint64_t last, uint64_t least, uint64_t doubles_from)
{
	return BF_MAX(last * (last < doubles_from ? 4 : 2), least);
}

uint64_t
bf_layer_room(const BfLayer *layer, BfStats stats, double limit)
{
	double positions = bf_layer_positions(layer);
	double room = 0;

	/* The worst case: every further key sets bits that were all clear. */
	if (stats.error_rate > 0)
		room = (double) stats.bits_set / positions *
			   (pow(limit / stats.error_rate, 1 / positions) - 1);
	/*
	 * That is far too cautious for a sparse layer.  If its limit has not been lowered,
	 * it can take as many keys as it was planned for.
	 */
	if (limit >= layer->limit && stats.error_rate < limit)
		room = fmax(room, (double) layer->capacity - stats.keys);
	if (room < fmax(1, stats.keys * BF_LEAST_ROOM))
		return stats.bits_set == 0;
	return (uint64_t) fmin(room, (double) BF_MAX_CAPACITY);
}

bool
bf_misses_target(double rate, double target)
{
	return target > 0 && rate > target * (1 + 1e-9);
}
