/*
 * exercise.c
 *		What the fuzz targets do with a filter that was accepted.
 */
#include "exercise.h"

#include "../core/check.h"
#include "core/combine.h"
#include "core/exchange/exchange.h"
#include "core/format.h"
#include "core/remove.h"

#include <assert.h>
#include <stdlib.h>

#define KEYS 24

/* Accepted sizes can ask for a next layer of up to 500 MB, which would only be slow. */
#define MOST_CAPACITY_TO_GROW 100000

static const uint8_t *
fetch(void *image, size_t offset, size_t length)
{
	assert(length <= BF_MAX_FETCH);
	return (const uint8_t *) image + offset;
}

/* Whatever is accepted or made must pass the validator, as a dump would have to. */
static uint8_t *
reopen(BfFilter *copy, const BfFilter *filter)
{
	size_t size = bf_image_size(filter);
	uint8_t *image = test_host.alloc(NULL, size + BF_SEAL_BYTES);
	const char *problem;

	bf_write_image(filter, image);
	bf_seal(image, size);
	problem = bf_open_sealed(copy, image, size + BF_SEAL_BYTES);
	assert(problem == NULL);
	return image;
}

static void
probe(const BfFilter *filter, uint8_t *image, BfHashes hashes, uint8_t *found)
{
	uint64_t positions[BF_MAX_POSITIONS];

	bf_probe(filter, hashes, found);
	for (int i = 0; i < KEYS; i++)
	{
		assert(found[i] == bf_probe_one(filter, bf_get_hash(hashes, i)));
		assert(found[i] ==
			   bf_probe_stored(filter, bf_get_hash(hashes, i), fetch, image));
		if (bf_can_remove(filter->kind))
			assert(found[i] ==
				   (bf_count(filter, bf_get_hash(hashes, i), NULL, NULL) > 0));
		for (const BfLayer *layer = filter->layers;
			 layer < filter->layers + filter->layer_count; layer++)
			for (int j =
					 filter->kind->positions(layer, bf_get_hash(hashes, i), positions);
				 j-- > 0;)
			{
				assert(positions[j] < layer->bits);
				bf_position_agrees(filter->kind, layer, bf_get_hash(hashes, i), j,
								   positions[j]);
			}
	}
	bf_inspect(filter, &test_host);
}

static void
require_keys(const BfFilter *filter, BfHashes hashes, const uint8_t *wanted)
{
	BfFilter copy;
	uint8_t *image = reopen(&copy, filter);

	for (int i = 0; i < KEYS; i++)
		assert((wanted != NULL && !wanted[i]) ||
			   bf_probe_one(&copy, bf_get_hash(hashes, i)));
	free(image);
}

static void
add_and_remove(BfFilter *filter, BfHashes hashes)
{
	BfBuilder builder;

	for (int i = 0; i < filter->layer_count; i++)
		if (filter->layers[i].capacity > MOST_CAPACITY_TO_GROW)
			return;
	if (filter->key_type.length == 0)
		filter->key_type = (BfKeyType){1, {BF_KEY_NUMBER}};
	else if (!bf_key_type_is_known(&filter->key_type))
		filter->key_type.codes[BF_ENCODED_AS] = BF_AS_UTF8;
	bf_builder_init(&builder, filter, &test_host);
	if (bf_add(&builder, hashes) != BF_OK)
		return;
	require_keys(filter, hashes, NULL);
	for (int i = 0; i < KEYS && bf_can_remove(filter->kind); i++)
		bf_remove(filter, bf_get_hash(hashes, i));
}

void
exercise(const BfFilter *filter)
{
	BfHashBuffer buffer;
	BfHashes hashes = take_hashes(filter->kind, &(Keys){0, 1, KEYS}, &buffer);
	uint8_t found[KEYS];
	BfFilter copy;
	BfUnion united;
	uint8_t *image = reopen(&copy, filter);

	probe(&copy, image, hashes, found);

	bf_union_init(&united, &copy, &test_host);
	if (bf_unite(&united, filter) == BF_OK &&
		bf_intersect(&copy, filter, &test_host) == BF_OK)
	{
		require_keys(&copy, hashes, found);
		if (bf_can_add(filter->kind))
			add_and_remove(&copy, hashes);
	}
	bf_release(&copy, &test_host);
	free(image);
}
