/*
 * filter.c
 *		Probing and measuring a filter, layer by layer.
 */
#include "core/filter.h"

#include "core/exchange/exchange.h"
#include "core/format.h"

void
bf_init(BfFilter *filter, const BfKind *kind, double target)
{
	filter->kind = kind;
	filter->target = target;
	bf_init_key_type(&filter->key_type, kind);
	filter->layer_count = 0;
}

BfStatus
bf_append_layer(BfFilter *filter, const BfLayer *layer, const BfHost *host)
{
	BfLayer added = *layer;

	BF_ASSERT(filter->layer_count <= BF_MAX_LAYERS);
	if (filter->layer_count == BF_MAX_LAYERS)
		return BF_TOO_MANY_LAYERS;
	if (!bf_layer_fits(filter, layer))
		return BF_TOO_LARGE;
	added.data = host->alloc(host->context, (size_t) bf_layer_bytes(layer));
	added.owned = true;
	filter->layers[filter->layer_count++] = added;
	return BF_OK;
}

void
bf_release(BfFilter *filter, const BfHost *host)
{
	for (int i = 0; i < filter->layer_count; i++)
		if (filter->layers[i].owned)
			host->free(filter->layers[i].data);
	filter->layer_count = 0;
}

void
bf_probe(const BfFilter *filter, BfHashes hashes, uint8_t *found)
{
	uint8_t in_layer[BF_BATCH];

	BF_ASSERT(bf_is_batch_for(filter, hashes));
	if (filter->layer_count == 0)
		memset(found, 0, hashes.count);
	else
		filter->kind->probe(&filter->layers[0], hashes, found);
	for (int i = 1; i < filter->layer_count; i++)
	{
		filter->kind->probe(&filter->layers[i], hashes, in_layer);
		for (size_t j = 0; j < hashes.count; j++)
			found[j] |= in_layer[j];
	}
}

void
bf_prefetch(const BfFilter *filter, BfHashes hashes)
{
	uint8_t found[BF_BATCH];

	BF_ASSERT(bf_is_batch_for(filter, hashes));
	if (filter->kind->prefetch == NULL)
		bf_probe(filter, hashes, found);
	else
		for (int i = 0; i < filter->layer_count; i++)
			filter->kind->prefetch(&filter->layers[i], hashes);
}

bool
bf_probe_stored(const BfFilter *filter, BfHash hash, BfFetch fetch, void *source)
{
	/* The newest layer is the largest, so the likeliest to hold the key. */
	for (int i = filter->layer_count - 1; i >= 0; i--)
		if (filter->kind->probe_stored(&filter->layers[i], hash, fetch, source))
			return true;
	return false;
}

BfStats
bf_measure_layer(const BfKind *kind, const BfLayer *layer)
{
	size_t bytes = (size_t) bf_layer_bytes(layer);
	BfTally tally = {0};

	BF_ASSERT(layer->data != NULL);
	if (kind->measure != NULL)
		return kind->measure(layer);
	for (size_t at = 0; at < bytes; at += BF_PIECE)
		kind->tally(layer, layer->data + at, BF_MIN(bytes - at, BF_PIECE), &tally);
	return kind->stats(layer, &tally);
}

void
bf_sum_stats(BfStats *total, const BfLayer *layer, BfStats stats)
{
	total->bits_set += stats.bits_set;
	total->error_rate += stats.error_rate * (1 - total->error_rate);
	/* A new key that an older layer matched by chance was not added to this one. */
	total->keys += stats.keys / (1 - layer->screened / 65536.0);
}

BfStats
bf_measure(const BfFilter *filter)
{
	BfStats total = {0};

	for (int i = 0; i < filter->layer_count; i++)
		bf_sum_stats(&total, &filter->layers[i],
					 bf_measure_layer(filter->kind, &filter->layers[i]));
	return total;
}

BfStats
bf_inspect(const BfFilter *filter, const BfHost *host)
{
	BfStats total = {0};

	if (filter->kind->inspect == NULL)
		return bf_measure(filter);
	for (int i = 0; i < filter->layer_count; i++)
		bf_sum_stats(&total, &filter->layers[i],
					 filter->kind->inspect(&filter->layers[i], host));
	return total;
}

/* Every byte equals the one after it, and the first is zero. */
bool
bf_layer_is_clear(const BfLayer *layer)
{
	BF_ASSERT(layer->data != NULL && layer->bits > 0);
	return layer->data[0] == 0 && memcmp(layer->data, layer->data + 1,
										 (size_t) bf_layer_bytes(layer) - 1) == 0;
}

/* A layer that was built at once has keys, whatever its bits. */
bool
bf_is_empty(const BfFilter *filter)
{
	for (int i = 0; i < filter->layer_count; i++)
		if (!bf_can_add(filter->kind) || !bf_layer_is_clear(&filter->layers[i]))
			return false;
	return true;
}
