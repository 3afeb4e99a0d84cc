/*
 * combine.c
 *		Union and intersection.
 *
 * A union can keep two layers side by side, where their error rates add, or merge them
 * if they have one shape.  Merging saves space and time, but ORing two full layers
 * gives many times their rate.  So layers merge only if the filter then keeps its
 * target, or if that is no worse than side by side, or if there is no room for both.
 */
#include "core/combine.h"

#include "core/budget.h"
#include "core/exchange/exchange.h"
#include "core/format.h"

#include <math.h>

/*
 * If merging two samples gives this many times the rate of keeping both, their layers
 * are not merged.
 */
#define SAMPLE_MARGIN 2

/* Also gives `into` the key type of `from`, if it has none yet. */
static BfStatus
check_compatible(BfFilter *into, const BfFilter *from)
{
	if (into->kind != from->kind)
		return BF_MIXED_KINDS;
	if (bf_has_encoded_keys(into->kind) &&
		bf_encoded_seed(into->key_type.codes) != bf_encoded_seed(from->key_type.codes))
		return BF_MIXED_SEEDS;
	if (!bf_key_type_is_known(&into->key_type))
		into->key_type = from->key_type;
	else if (bf_key_type_is_known(&from->key_type) &&
			 !bf_join_key_types(&into->key_type, &from->key_type))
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

/*
 * Layers of one shape can have been planned for different limits and capacities.
 * Either plan is valid for the merged layer, so pick one in a way that does not depend
 * on the order.
 */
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
	BF_ASSERT(bf_can_merge_bits(kind) && bf_same_shape(into, from));
	kind->unite(into->data, from->data, (size_t) bf_layer_bytes(into));
	if (kind->exchange != NULL && kind->exchange->merged != NULL)
		kind->exchange->merged(into, from);
	merge_plans(into, from);
}

bool
bf_is_worse(double rate, double other)
{
	return rate > other * (1 + 1e-9);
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
	/* A kind that cannot grow need leave nothing for later layers. */
	into->share = bf_cannot_grow(filter->kind) ? 1 : BF_FIRST_SHARE;
	into->ran_out_of_room = false;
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

static double
side_by_side(double a, double b)
{
	return a + b * (1 - a);
}

double
bf_union_error_rate(BfUnion *united)
{
	double rate = 0;

	for (int i = 0; i < united->filter->layer_count; i++)
		rate = side_by_side(rate, layer_rate(united, i));
	return rate;
}

/* The rate that layer i may reach within the target.  With no target it is negative. */
static double
affordable_rate(BfUnion *into, int i, double to_come)
{
	double unspent = into->filter->target - to_come;

	if (into->filter->target == 0)
		return -1;
	for (int j = 0; j < into->filter->layer_count; j++)
		if (j != i)
			unspent -= layer_rate(into, j);
	return unspent * into->share;
}

/*
 * Keys are spread evenly, so the first piece of two large layers shows whether they
 * have too few keys in common to merge.  That saves reading every pair whole.
 */
static bool
sample_merges_badly(const BfKind *kind, BfLayer a, BfLayer b)
{
	if (bf_layer_bytes(&a) <= BF_PIECE)
		return false;
	a.bits = b.bits = (uint64_t) BF_PIECE * 8;
	return merged_rate(kind, &a, &b, 1) >
		   SAMPLE_MARGIN * side_by_side(bf_measure_layer(kind, &a).error_rate,
										bf_measure_layer(kind, &b).error_rate);
}

/* A layer on its way into a union. */
typedef struct Arrival
{
	const BfLayer *layer;
	double rate;    /* -1 until measured */
	double to_come; /* the error rate of the layers that will follow it */
} Arrival;

static double
arrival_rate(const BfKind *kind, Arrival *arrival)
{
	if (arrival->rate < 0)
		arrival->rate = bf_measure_layer(kind, arrival->layer).error_rate;
	return arrival->rate;
}

/* Merges the arrival into layer i, which has its shape, if that beats keeping both. */
static bool
merge_if_worth_it(BfUnion *into, int i, Arrival *arrival)
{
	const BfKind *kind = into->filter->kind;
	BfLayer *layer = &into->filter->layers[i];
	double affordable = affordable_rate(into, i, arrival->to_come);
	double merged;

	if (affordable <= 0 && sample_merges_badly(kind, *layer, *arrival->layer))
		return false;
	merged = merged_rate(kind, layer, arrival->layer, 1);
	if (merged > affordable &&
		bf_is_worse(merged,
					side_by_side(layer_rate(into, i), arrival_rate(kind, arrival))))
		return false;
	merge_layer(kind, layer, arrival->layer);
	into->rates[i] = merged;
	return true;
}

/*
 * Finds the two layers of one shape whose rates have the lowest sum, as they lose least
 * by a merge.  The arrival counts as the layer after the last.
 */
static bool
find_emptiest_pair(BfUnion *into, Arrival *arrival, int *first, int *second)
{
	const BfFilter *filter = into->filter;
	double least = INFINITY;

	for (int j = filter->layer_count; j > 0; j--)
	{
		bool is_arrival = j == filter->layer_count;
		const BfLayer *layer = is_arrival ? arrival->layer : &filter->layers[j];

		for (int i = j - 1; i >= 0; i--)
		{
			double sum;

			if (!bf_same_shape(&filter->layers[i], layer))
				continue;
			sum =
				layer_rate(into, i) + (is_arrival ? arrival_rate(filter->kind, arrival)
												  : layer_rate(into, j));
			if (sum < least)
			{
				least = sum;
				*first = i;
				*second = j;
			}
		}
	}
	return least < INFINITY;
}

static void
drop_layer(BfUnion *united, int i)
{
	BfFilter *filter = united->filter;

	BF_ASSERT(i >= 0 && i < filter->layer_count);
	if (filter->layers[i].owned)
		united->host->free(filter->layers[i].data);
	for (filter->layer_count--; i < filter->layer_count; i++)
	{
		filter->layers[i] = filter->layers[i + 1];
		united->rates[i] = united->rates[i + 1];
	}
	united->rates[i] = -1;
}

/* With no room for another layer, a higher rate is better than failing. */
static BfStatus
append_or_make_room(BfUnion *into, Arrival *arrival)
{
	BfFilter *filter = into->filter;
	BfStatus status;
	int first = 0;
	int second = 0;

	while ((status = append_copy(filter, arrival->layer, into->host)) != BF_OK &&
		   find_emptiest_pair(into, arrival, &first, &second))
	{
		into->host->poll();
		into->ran_out_of_room = true;
		into->rates[first] = -1;
		if (second == filter->layer_count)
		{
			merge_layer(filter->kind, &filter->layers[first], arrival->layer);
			return BF_OK;
		}
		merge_layer(filter->kind, &filter->layers[first], &filter->layers[second]);
		drop_layer(into, second);
	}
	return status;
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

static BfStatus
unite_layer(BfUnion *into, Arrival arrival)
{
	const BfFilter *filter = into->filter;

	if (filter->kind->absorb != NULL)
		return absorb_layer(into, arrival.layer);
	for (int i = filter->layer_count - 1; i >= 0; i--)
	{
		into->host->poll();
		if (bf_same_shape(&filter->layers[i], arrival.layer) &&
			merge_if_worth_it(into, i, &arrival))
			return BF_OK;
	}
	return append_or_make_room(into, &arrival);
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
		status = unite_layer(into, (Arrival){&from->layers[i], -1, to_come[i]});
	if (filter->layer_count > layers_before || into->ran_out_of_room)
		sort_layers(into);
	return status;
}

static bool
has_one_shape(const BfFilter *filter)
{
	for (int i = 1; i < filter->layer_count; i++)
		if (!bf_same_shape(&filter->layers[0], &filter->layers[i]))
			return false;
	return true;
}

bool
bf_flatten(BfFilter *filter, const BfHost *host)
{
	const BfKind *kind = filter->kind;
	BfLayer *layers = filter->layers;
	BfLayer *largest = layers;
	BfUniteResized resize = kind->exchange ? kind->exchange->unite_resized : NULL;
	BfLayer flat;

	BF_ASSERT(bf_can_merge_bits(kind));
	if (filter->layer_count < 2)
		return true;
	if (resize == NULL && !has_one_shape(filter))
		return false;
	for (int i = 1; i < filter->layer_count; i++)
		if (layers[i].bits > largest->bits)
			largest = &layers[i];

	flat = *largest;
	if (!flat.owned)
		flat.data = memcpy(host->alloc(host->context, (size_t) bf_layer_bytes(largest)),
						   largest->data, (size_t) bf_layer_bytes(largest));
	flat.owned = true;
	largest->owned = false;
	for (int i = 0; i < filter->layer_count; i++)
	{
		host->poll();
		if (&layers[i] == largest)
			continue;
		if (resize != NULL && !bf_same_shape(&flat, &layers[i]))
			resize(&flat, &layers[i]);
		else
			merge_layer(kind, &flat, &layers[i]);
	}
	bf_release(filter, host);
	layers[filter->layer_count++] = flat;
	return true;
}

void
bf_collapse(BfFilter *filter, const BfHost *host)
{
	const BfLayer *layers = filter->layers;

	if (!bf_can_merge_bits(filter->kind) || filter->layer_count < 2 ||
		!has_one_shape(filter))
		return;
	if (bf_cannot_grow(filter->kind) ||
		merged_rate(filter->kind, layers, layers + 1, filter->layer_count - 1) <=
			layers->limit)
		bf_flatten(filter, host);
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
