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
probe(const BfFilter *filter, uint8_t *image, const uint64_t *hashes, uint8_t *found)
{
	uint64_t positions[BF_MAX_POSITIONS];

	bf_probe(filter, hashes, KEYS, found);
	for (int i = 0; i < KEYS; i++)
	{
		assert(found[i] == bf_probe_one(filter, hashes[i]));
		assert(found[i] == bf_probe_stored(filter, hashes[i], fetch, image));
		if (bf_can_remove(filter->kind))
			assert(found[i] == (bf_count(filter, hashes[i], NULL, NULL) > 0));
		for (const BfLayer *layer = filter->layers;
			 layer < filter->layers + filter->layer_count; layer++)
			for (int j = filter->kind->positions(layer, hashes[i], positions); j-- > 0;)
			{
				assert(positions[j] < layer->bits);
				bf_position_agrees(filter->kind, layer, hashes[i], j, positions[j]);
			}
	}
	bf_inspect(filter, &test_host);
}

static void
require_keys(const BfFilter *filter, const uint64_t *hashes, const uint8_t *wanted)
{
	BfFilter copy;
	uint8_t *image = reopen(&copy, filter);

	for (int i = 0; i < KEYS; i++)
		assert((wanted != NULL && !wanted[i]) || bf_probe_one(&copy, hashes[i]));
	free(image);
}

static void
add_and_remove(BfFilter *filter, const uint64_t *hashes)
{
	uint64_t batch[KEYS];
	BfBuilder builder;

	for (int i = 0; i < filter->layer_count; i++)
		if (filter->layers[i].capacity > MOST_CAPACITY_TO_GROW)
			return;
	if (filter->key_type.length == 0)
		filter->key_type = (BfKeyType){1, {BF_KEY_NUMBER}};
	else if (!bf_key_type_is_known(&filter->key_type))
		filter->key_type.codes[BF_ENCODED_AS] = BF_AS_UTF8;
	bf_builder_init(&builder, filter, &test_host);
	if (bf_add(&builder, memcpy(batch, hashes, sizeof(batch)), KEYS) != BF_OK)
		return;
	require_keys(filter, hashes, NULL);
	for (int i = 0; i < KEYS && bf_can_remove(filter->kind); i++)
		bf_remove(filter, hashes[i]);
}

static void
make_hashes(const BfKind *kind, uint64_t *digests, uint64_t *hashes)
{
	if (kind->exchange == NULL)
	{
		take_keys(&(Keys){0, 1, KEYS}, hashes);
		return;
	}
	for (uint64_t key = 0; key < KEYS; key++)
		kind->exchange->digest((const uint8_t *) &key, sizeof(key), 0,
							   digests + key * BF_DIGEST_WORDS);
	bf_listed_hashes(kind, digests, KEYS * BF_DIGEST_WORDS, hashes);
}

void
exercise(const BfFilter *filter)
{
	uint64_t digests[KEYS * BF_DIGEST_WORDS];
	uint64_t hashes[KEYS];
	uint8_t found[KEYS];
	BfFilter copy;
	BfUnion united;
	uint8_t *image = reopen(&copy, filter);

	make_hashes(filter->kind, digests, hashes);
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
