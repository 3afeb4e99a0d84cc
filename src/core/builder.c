/*
 * builder.c
 *		Adding keys to a filter, which grows so as to keep its error rate.
 *
 * Keys are never counted, since repeats cannot be told from new ones.  The bits
 * say how much room is left, and are measured again when that is used up.
 *
 * A set need not add a key that it already matches.  A multiset must, and counts
 * it in the layer that matches: that raises no error rate, and keeps the key from
 * matching two layers, where it could not be removed.
 */
#include "core/builder.h"

#include "core/budget.h"
#include "core/exchange/exchange.h"
#include "core/format.h"

#include <math.h>

/*
 * If a layer turns a key away with this share of its room still free, the cause is too
 * many copies of one key.
 */
#define CROWDED_SHARE 0.75

void
bf_builder_init(BfBuilder *builder, BfFilter *filter, const BfHost *host)
{
	*builder = (BfBuilder){
		.filter = filter, .host = host, .screen = filter->layer_count > 1, .spent = -1};
}

void
bf_builder_set_ceiling(BfBuilder *builder, uint64_t keys)
{
	builder->ceiling = keys;
	builder->room = BF_MIN(builder->room, keys);
}

static BfLayer *
newest_layer(const BfBuilder *builder)
{
	BF_ASSERT(builder->filter->layer_count > 0);
	return &builder->filter->layers[builder->filter->layer_count - 1];
}

/*
 * Room is planned for all new keys, including those that match by chance and so set no
 * bit.  Screening drops those before they count, so the room for the others is smaller.
 */
static uint64_t
screened_room(const BfLayer *layer, uint64_t room)
{
	return room - (uint64_t) ((double) room * layer->limit);
}

static uint64_t
measure_room(BfBuilder *builder)
{
	const BfFilter *filter = builder->filter;
	const BfLayer *layer;
	double limit;
	uint64_t room;

	if (filter->layer_count == 0)
		return 0;
	if (filter->target == 0)
		return UINT64_MAX;
	if (builder->spent < 0)
	{
		builder->spent = 0;
		for (int i = 0; i < filter->layer_count - 1; i++)
			builder->spent +=
				bf_measure_layer(filter->kind, &filter->layers[i]).error_rate;
	}
	layer = newest_layer(builder);
	builder->newest = bf_measure_layer(filter->kind, layer);

	/* After a union, the other layers may have used part of this one's share. */
	limit = layer->limit;
	if (builder->spent < filter->target)
		limit = fmin(limit, (filter->target - builder->spent) * BF_FIRST_SHARE);
	room = (filter->kind->room ? filter->kind->room
							   : bf_layer_room)(layer, builder->newest, limit);

	if (builder->ceiling > 0)
	{
		double left = (double) builder->ceiling - builder->newest.keys;

		room =
			left < (double) builder->ceiling / 64 ? 0 : BF_MIN(room, (uint64_t) left);
	}
	return builder->screen ? screened_room(layer, room) : room;
}

static bool
has_room(BfBuilder *builder)
{
	if (builder->room == 0 && !builder->full)
	{
		builder->room = measure_room(builder);
		builder->full = builder->room == 0;
	}
	return !builder->full;
}

/*
 * Returns how many hashes found no place, and moves those to the front.  If the layer
 * that takes new keys refuses one that has all the copies it can count, the filter is
 * crowded.  In an older layer those copies may be other keys that matched by chance.
 */
static size_t
add_to_layer(BfBuilder *builder, const BfLayer *layer, uint64_t *hashes, size_t count)
{
	const BfKind *kind = builder->filter->kind;
	bool is_open = layer == newest_layer(builder) && !builder->full;

	if (kind->try_add == NULL)
	{
		kind->add(layer, bf_hashes(hashes, count, BF_ONE_WORD));
		return 0;
	}
	count = kind->try_add(layer, hashes, count);
	for (size_t i = 0; i < count && is_open; i++)
		builder->crowded |=
			kind->count(layer, hashes[i], NULL, NULL) >= kind->most_copies;
	return count;
}

static size_t
drop_matches(const BfFilter *filter, uint64_t *hashes, size_t count)
{
	uint8_t found[BF_BATCH];
	size_t left = 0;

	bf_probe(filter, bf_hashes(hashes, count, BF_ONE_WORD), found);
	for (size_t i = 0; i < count; i++)
	{
		hashes[left] = hashes[i];
		left += !found[i];
	}
	return left;
}

/* Adds the hashes that a layer matches to that layer, and leaves the others. */
static size_t
count_matches(BfBuilder *builder, uint64_t *hashes, size_t count)
{
	const BfFilter *filter = builder->filter;
	uint64_t matches[BF_BATCH];
	uint8_t found[BF_BATCH];

	for (int layer = filter->layer_count - 1; layer >= 0; layer--)
	{
		size_t matched = 0;
		size_t left = 0;

		filter->kind->probe(&filter->layers[layer],
							bf_hashes(hashes, count, BF_ONE_WORD), found);
		for (size_t i = 0; i < count; i++)
		{
			hashes[left] = matches[matched] = hashes[i];
			matched += found[i];
			left += !found[i];
		}
		matched = add_to_layer(builder, &filter->layers[layer], matches, matched);
		memcpy(hashes + left, matches, matched * sizeof(uint64_t));
		count = left + matched;
	}
	return count;
}

/*
 * Called when the newest layer has turned a key away.  If the layer is far from full, a
 * new one would refuse that key too, so the filter is crowded.
 */
static void
close_newest(BfBuilder *builder)
{
	const BfKind *kind = builder->filter->kind;
	const BfLayer *layer = newest_layer(builder);

	BF_ASSERT(kind->try_add != NULL && kind->room != NULL);
	measure_room(builder);
	builder->room = 0;
	builder->full = true;
	builder->crowded |= (double) kind->room(layer, builder->newest, 1) >
						(double) kind->room(layer, (BfStats){0}, 1) * CROWDED_SHARE;
}

/* Returns how many hashes need a new layer, and moves those to the front. */
static size_t
fill(BfBuilder *builder, uint64_t *hashes, size_t count)
{
	while (count > 0 && !builder->crowded)
	{
		size_t taken;
		size_t refused;

		/* Near the end, repeats must not use up room or start a new layer. */
		if (builder->screen || !has_room(builder) || builder->room <= count)
		{
			if (!builder->screen && builder->room > 0)
				builder->room = screened_room(newest_layer(builder), builder->room);
			builder->screen = true;
			count = bf_can_remove(builder->filter->kind)
						? count_matches(builder, hashes, count)
						: drop_matches(builder->filter, hashes, count);
			if (count == 0 || !has_room(builder))
				break;
		}
		taken = (size_t) BF_MIN(builder->room, count);
		count -= taken;
		builder->room -= taken;
		refused = add_to_layer(builder, newest_layer(builder), hashes + count, taken);
		if (refused > 0)
		{
			close_newest(builder);
			return count + refused;
		}
	}
	return count;
}

static BfStatus
start_layer(BfBuilder *builder, const BfLayer *layer, double spent)
{
	BfStatus status = bf_append_layer(builder->filter, layer, builder->host);

	if (status == BF_OK)
	{
		bf_builder_init(builder, builder->filter, builder->host);
		builder->spent = spent;
		builder->room = layer->capacity;
	}
	return status;
}

BfStatus
bf_builder_start(BfBuilder *builder, const BfLayer *layer)
{
	BF_ASSERT(builder->filter->layer_count == 0);
	return start_layer(builder, layer, 0);
}

static BfStatus
grow(BfBuilder *builder)
{
	const BfFilter *filter = builder->filter;
	double spent = builder->spent + builder->newest.error_rate;
	uint64_t last;
	uint64_t capacity;
	BfLayer layer;

	if (filter->layer_count == 0)
	{
		layer =
			bf_plan_first_layer(filter->kind, filter->target,
								BF_MAX(builder->expected_keys, BF_DEFAULT_CAPACITY));
		return bf_builder_start(builder, &layer);
	}

	/*
	 * A layer that took more keys than planned is followed by a larger one.  But a
	 * refined layer grows only by doubling, so there a few extra keys must not count.
	 */
	last = BF_MAX(newest_layer(builder)->capacity,
				  filter->kind->refine ? 1 : (uint64_t) builder->newest.keys + 1);
	capacity = bf_next_capacity(last, builder->expected_keys, BF_VALUE_DOUBLES_FROM);
	/* Near the size limit, a smaller layer is better than none. */
	do
	{
		layer = bf_plan_next_layer(filter->kind, filter->target, spent, capacity);
		if (filter->kind->refine != NULL)
			filter->kind->refine(&layer, newest_layer(builder));
		capacity -= capacity / 8;
	} while (!bf_layer_fits(filter, &layer) && capacity > last / 16 + 8);
	return start_layer(builder, &layer, spent);
}

/* A copy of the hashes, which fill() may reorder. */
static uint64_t *
copy_words(BfHashes hashes, BfHashBuffer *space)
{
	return memcpy(space->words, bf_words(hashes, BF_ONE_WORD), bf_hashes_bytes(hashes));
}

BfStatus
bf_fill(BfBuilder *builder, BfHashes hashes, BfHashBuffer *space, BfHashes *left)
{
	BF_ASSERT(bf_is_batch_for(builder->filter, hashes));
	*left = bf_hashes(space->words, 0, hashes.width);
	if (!bf_keeps_target(builder->filter->kind))
		return bf_add(builder, hashes);
	left->count = (uint32_t) fill(builder, copy_words(hashes, space), hashes.count);
	return builder->crowded ? BF_TOO_MANY_COPIES : BF_OK;
}

BfStatus
bf_add(BfBuilder *builder, BfHashes hashes)
{
	BfFilter *filter = builder->filter;
	size_t count = hashes.count;
	BfStatus status = BF_OK;
	BfHashBuffer space;
	uint64_t *words;

	BF_ASSERT(bf_can_add(filter->kind) && bf_is_batch_for(filter, hashes));
	if (!bf_keeps_target(filter->kind))
	{
		if (filter->layer_count == 0)
			status = grow(builder);
		return status == BF_OK ? bf_exchange_add(filter, hashes, builder->host)
							   : status;
	}
	words = copy_words(hashes, &space);
	while (status == BF_OK && (count = fill(builder, words, count)) > 0)
		status = builder->crowded ? BF_TOO_MANY_COPIES : grow(builder);
	return status;
}

BfStatus
bf_add_one(BfBuilder *builder, BfHash hash)
{
	const uint64_t words[] = {hash.first, hash.second};

	return bf_add(builder, bf_hashes(words, 1, builder->filter->kind->width));
}

BfStatus
bf_check_and_add(BfBuilder *builder, BfHash hash, bool *added)
{
	*added = !bf_probe_one(builder->filter, hash);
	return *added || bf_adds_matches(builder->filter->kind) ? bf_add_one(builder, hash)
															: BF_OK;
}
