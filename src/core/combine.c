/*
 * combine.c
 *		Union and intersection.
 */
#include "core/combine.h"

#include "core/budget.h"
#include "core/exchange.h"
#include "core/format.h"

#include <math.h>

/* Also gives `into` the key type of `from`, if it has none yet. */
static BfStatus
check_compatible(BfFilter *into, const BfFilter *from)
{
	if (into->kind != from->kind)
		return BF_MIXED_KINDS;
	if (into->kind->exchange != NULL &&
		bf_encoded_seed(into->key_type.codes) != bf_encoded_seed(from->key_type.codes))
		return BF_MIXED_SEEDS;
	if (!bf_key_type_is_known(&into->key_type))
		into->key_type = from->key_type;
	else if (bf_key_type_is_known(&from->key_type) &&
			 !bf_key_type_equal(&into->key_type, &from->key_type))
		return BF_MIXED_KEY_TYPES;
	return BF_OK;
}

static BfStatus
append_copy(BfFilter *into, const BfLayer *layer, const BfHost *host)
{
	BfStatus status = bf_append_layer(into, layer, host);

	if (status == BF_OK)
		memcpy(into->layers[into->layer_count - 1].data, layer->data,
			   (size_t) bf_layer_bytes(layer));
	return status;
}

static BfStatus
replace_with_copy(BfFilter *into, const BfFilter *from, const BfHost *host)
{
	BfStatus status = BF_OK;

	bf_release(into, host);
	into->target = from->target;
	for (int i = 0; i < from->layer_count && status == BF_OK; i++)
		status = append_copy(into, &from->layers[i], host);
	return status;
}

/* The error rate that layers of one shape would have if they were merged. */
static double
merged_rate(const BfKind *kind, const BfLayer *first, const BfLayer *others, int count)
{
	size_t bytes = (size_t) bf_layer_bytes(first);
	uint8_t piece[BF_PIECE];
	BfTally tally = {0};

	for (size_t at = 0; at < bytes; at += BF_PIECE)
	{
		size_t length = BF_MIN(bytes - at, BF_PIECE);

		memcpy(piece, first->data + at, length);
		for (int i = 0; i < count; i++)
			kind->unite(piece, others[i].data + at, length);
		kind->tally(first, piece, length, &tally);
	}
	return kind->stats(first, &tally).error_rate;
}

/* One shape can serve several plans.  Either holds, so keep one, whatever the order. */
static void
merge_plans(BfLayer *into, const BfLayer *from)
{
	if (from->limit > into->limit ||
		(from->limit == into->limit && from->capacity > into->capacity))
	{
		into->limit = from->limit;
		into->capacity = from->capacity;
	}
	into->screened = BF_MIN(into->screened, from->screened);
}

static void
merge_layer(const BfKind *kind, BfLayer *into, const BfLayer *from)
{
	kind->unite(into->data, from->data, (size_t) bf_layer_bytes(into));
	if (kind->exchange != NULL && kind->exchange->merged != NULL)
		kind->exchange->merged(into, from);
	merge_plans(into, from);
}

/* No result is more exact than the looser of its inputs.  No target is the loosest. */
static double
looser_target(const BfFilter *a, const BfFilter *b)
{
	return a->target == 0 || b->target == 0 ? 0 : fmax(a->target, b->target);
}

static void
forget_rates(BfUnion *united)
{
	for (int i = 0; i < BF_MAX_LAYERS; i++)
		united->rates[i] = -1;
}

void
bf_union_init(BfUnion *into, BfFilter *filter, const BfHost *host)
{
	into->filter = filter;
	into->host = host;
	into->share = BF_FIRST_SHARE;
	forget_rates(into);
}

static double
layer_rate(BfUnion *united, int layer)
{
	if (united->rates[layer] < 0)
		united->rates[layer] =
			bf_measure_layer(united->filter->kind, &united->filter->layers[layer])
				.error_rate;
	return united->rates[layer];
}

double
bf_union_error_rate(BfUnion *united)
{
	double rate = 0;

	for (int i = 0; i < united->filter->layer_count; i++)
		rate += layer_rate(united, i) * (1 - rate);
	return rate;
}

/* Whether merging layer i with another, at this rate, beats keeping both. */
static bool
worth_merging(BfUnion *into, int i, const BfLayer *other, double merged, double to_come)
{
	const BfFilter *filter = into->filter;
	double unspent = filter->target - to_come;

	/* A second layer could not be exported. */
	if (filter->target == 0 || bf_cannot_grow(filter->kind))
		return true;
	for (int j = 0; j < filter->layer_count; j++)
		if (j != i)
			unspent -= layer_rate(into, j);
	return merged <= unspent * into->share ||
		   merged <=
			   layer_rate(into, i) + bf_measure_layer(filter->kind, other).error_rate;
}

/* For a kind whose layers merge at no cost in error rate, as long as the keys fit. */
static BfStatus
absorb_layer(BfUnion *into, const BfLayer *layer)
{
	BfFilter *filter = into->filter;

	for (int i = filter->layer_count - 1; i >= 0; i--)
		if (bf_same_shape(&filter->layers[i], layer) &&
			filter->kind->absorb(&filter->layers[i], layer, into->host))
		{
			merge_plans(&filter->layers[i], layer);
			into->rates[i] = -1;
			return BF_OK;
		}
	return append_copy(filter, layer, into->host);
}

/* to_come is the error rate of the layers that will follow this one. */
static BfStatus
unite_layer(BfUnion *into, const BfLayer *layer, double to_come)
{
	BfFilter *filter = into->filter;
	int best = -1;
	double best_rate = INFINITY;
	BfStatus status;

	if (filter->kind->absorb != NULL)
		return absorb_layer(into, layer);
	for (int i = filter->layer_count - 1; i >= 0; i--)
	{
		double rate;
		bool worth;

		if (!bf_same_shape(&filter->layers[i], layer))
			continue;
		into->host->poll();
		rate = merged_rate(filter->kind, &filter->layers[i], layer, 1);
		worth = worth_merging(into, i, layer, rate, to_come);
		if (worth || rate < best_rate)
		{
			best = i;
			best_rate = rate;
		}
		if (worth)
			goto merge;
	}

	/* With no room for another layer, a higher rate is better than failing. */
	status = append_copy(filter, layer, into->host);
	if (status == BF_OK || best < 0)
		return status;

merge:
	merge_layer(filter->kind, &filter->layers[best], layer);
	into->rates[best] = best_rate;
	return BF_OK;
}

static bool
sorts_before(const BfLayer *a, const BfLayer *b)
{
	if (a->bits != b->bits)
		return a->bits < b->bits;
	return memcmp(a->data, b->data, (size_t) bf_layer_bytes(a)) > 0;
}

/* The largest layer goes last, to take new keys, and a | b has the order of b | a. */
static void
sort_layers(BfUnion *united)
{
	BfLayer *layers = united->filter->layers;

	for (int i = 1; i < united->filter->layer_count; i++)
	{
		BfLayer layer = layers[i];
		double rate = united->rates[i];
		int j = i;

		for (; j > 0 && sorts_before(&layer, &layers[j - 1]); j--)
		{
			layers[j] = layers[j - 1];
			united->rates[j] = united->rates[j - 1];
		}
		layers[j] = layer;
		united->rates[j] = rate;
	}
}

BfStatus
bf_unite(BfUnion *into, const BfFilter *from)
{
	BfFilter *filter = into->filter;
	BfStatus status = check_compatible(filter, from);
	int layers_before = filter->layer_count;
	double to_come[BF_MAX_LAYERS];

	if (status != BF_OK || bf_is_empty(from))
		return status;
	if (bf_is_empty(filter))
	{
		forget_rates(into);
		return replace_with_copy(filter, from, into->host);
	}

	to_come[from->layer_count - 1] = 0;
	for (int i = from->layer_count - 1; i > 0; i--)
		to_come[i - 1] =
			to_come[i] + bf_measure_layer(from->kind, &from->layers[i]).error_rate;

	filter->target = looser_target(filter, from);
	for (int i = 0; i < from->layer_count && status == BF_OK; i++)
		status = unite_layer(into, &from->layers[i], to_come[i]);
	if (filter->layer_count > layers_before)
		sort_layers(into);
	return status;
}

void
bf_collapse(BfFilter *filter, const BfHost *host)
{
	BfLayer *layers = filter->layers;

	if (filter->kind->unite == NULL)
		return;
	for (int i = 1; i < filter->layer_count; i++)
		if (!bf_same_shape(&layers[0], &layers[i]))
			return;
	if (filter->layer_count < 2 || merged_rate(filter->kind, layers, layers + 1,
											   filter->layer_count - 1) > layers->limit)
		return;
	while (filter->layer_count > 1)
	{
		BfLayer *last = &layers[--filter->layer_count];

		merge_layer(filter->kind, layers, last);
		if (last->owned)
			host->free(last->data);
	}
}

BfStatus
bf_intersect(BfFilter *into, const BfFilter *from, const BfHost *host)
{
	const BfKind *kind = into->kind;
	BfStatus status = check_compatible(into, from);

	if (status != BF_OK)
		return status;
	if (into->layer_count == 1 && from->layer_count == 1 &&
		bf_same_shape(into->layers, from->layers) &&
		(kind->retain || kind->intersect) && !bf_equal_keys_differ(&into->key_type))
	{
		if (kind->retain != NULL)
			kind->retain(into->layers, from->layers, host);
		else
			kind->intersect(into->layers->data, from->layers->data,
							(size_t) bf_layer_bytes(into->layers));
		merge_plans(into->layers, from->layers);
		into->target = looser_target(into, from);
		return BF_OK;
	}

	/* A key can be in different places in the two, so only a whole operand is safe. */
	if (bf_measure(from).error_rate < bf_measure(into).error_rate)
		return replace_with_copy(into, from, host);
	return BF_OK;
}
