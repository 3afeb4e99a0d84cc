/*
 * import_fuzz.c
 *		The importer of the format that FUZZ_FORMAT names.
 */
#include "exercise.h"

#include "../core/check.h"
#include "core/exchange/exchange.h"
#include "core/format.h"

#include <assert.h>
#include <stdlib.h>

static const BfKind *
chosen_kind(void)
{
	const char *name = getenv("FUZZ_FORMAT");

	for (const BfKind *const *kind = bf_exchange_kinds; name != NULL && *kind != NULL;
		 kind++)
		if (strcmp((*kind)->name, name) == 0)
			return *kind;
	abort();
}

/* Whatever is exported must be imported again. */
static void
export_and_import(const BfFilter *filter)
{
	uint8_t *bytes =
		test_host.alloc(NULL, BF_MAX_EXCHANGE_HEADER + bf_image_size(filter));
	size_t size = bf_export_head(filter, bytes);
	uint64_t expected_size;
	const char *problem;
	BfFilter again;

	for (int i = 0; i < filter->layer_count; i++)
	{
		bf_exchange_bits(filter->kind, &filter->layers[i], bytes + size);
		size += (size_t) bf_layer_bytes(&filter->layers[i]);
	}
	problem = bf_import_head(&again, filter->kind, bytes, size, &expected_size);
	assert(problem == NULL && again.layer_count == filter->layer_count);
	free(bytes);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint64_t expected_size;
	BfFilter filter;

	if (bf_import_head(&filter, chosen_kind(), data, size, &expected_size) != NULL)
		return 0;
	filter.key_type.codes[BF_ENCODED_AS] = BF_AS_UTF8;
	for (BfLayer *layer = filter.layers; layer < filter.layers + filter.layer_count;
		 layer++)
	{
		uint8_t *bits = test_host.alloc(NULL, (size_t) bf_layer_bytes(layer));

		bf_exchange_bits(filter.kind, layer, bits);
		layer->data = bits;
		layer->owned = true;
	}
	export_and_import(&filter);
	exercise(&filter);
	bf_release(&filter, &test_host);
	return 0;
}
