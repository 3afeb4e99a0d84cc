/*
 * remove.c
 *		Removing and counting keys.
 *
 * Each copy of a key is counted in one layer, which then matches the key.  So a
 * key that is held and matches just one layer is in that one.  If it matches
 * several, one may match by chance, and would lose another key's copy.  That is
 * safe only in a layer that refines the others: the copy that is left behind then
 * stands for the other key.
 */
#include "core/remove.h"

static bool
refines(const BfKind *kind, const BfLayer *layer, const BfLayer *other)
{
	return kind->refines != NULL && kind->refines(layer, other);
}

bool
bf_remove(const BfFilter *filter, BfHash hash)
{
	const BfKind *kind = filter->kind;
	const BfLayer *holder = NULL;

	BF_ASSERT(bf_can_remove(kind) && kind->width == BF_ONE_WORD);
	for (int i = 0; i < filter->layer_count; i++)
	{
		const BfLayer *layer = &filter->layers[i];

		if (!kind->probe_one(layer, hash))
			continue;
		if (holder == NULL || refines(kind, layer, holder))
			holder = layer;
		else if (!refines(kind, holder, layer))
			return true;
	}
	if (holder != NULL)
		kind->remove(holder, hash.first);
	return holder != NULL;
}

void
bf_drop_empty_layers(BfFilter *filter, const BfHost *host)
{
	int kept = 0;

	for (int i = 0; i < filter->layer_count; i++)
	{
		const BfLayer *layer = &filter->layers[i];

		if (i == filter->layer_count - 1 || !bf_layer_is_clear(layer))
			filter->layers[kept++] = *layer;
		else if (layer->owned)
			host->free(layer->data);
	}
	filter->layer_count = kept;
}

uint64_t
bf_count(const BfFilter *filter, BfHash hash, BfFetch fetch, void *source)
{
	uint64_t total = 0;

	BF_ASSERT(bf_can_remove(filter->kind) && filter->kind->width == BF_ONE_WORD);
	for (int i = 0; i < filter->layer_count; i++)
	{
		uint64_t copies =
			filter->kind->count(&filter->layers[i], hash.first, fetch, source);

		if (copies == BF_COUNTLESS)
			return BF_COUNTLESS;
		total += copies;
	}
	return total;
}
