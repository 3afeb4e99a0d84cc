/*
 * check.c
 *		What the core's tests share: reporting, memory and seeded keys.
 */
#include "check.h"

#include "core/budget.h"
#include "core/exchange/exchange.h"
#include "core/format.h"
#include "core/kernels/kernel.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool
check(bool passed, const char *format, ...)
{
	va_list arguments;

	printf("%s - ", passed ? "ok" : "not ok");
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	printf("\n");
	return passed;
}

static void *
allocate(void *context, size_t size)
{
	void *memory = calloc(1, BF_MAX(size, 1));

	if (memory == NULL)
		abort();
	return memory;
}

static void
never_cancel(void)
{
}

const BfHost test_host = {.alloc = allocate, .free = free, .poll = never_cancel};

size_t
take_keys(Keys *keys, uint64_t *hashes)
{
	size_t count = (size_t) BF_MIN(keys->count, BF_BATCH);

	for (size_t i = 0; i < count; i++, keys->first += keys->step)
		hashes[i] = keys->first;
	keys->count -= count;
	bf_kernel->mix(hashes, count, hashes);
	return count;
}

BfHashes
take_hashes(const BfKind *kind, Keys *keys, BfHashBuffer *buffer)
{
	size_t count = 0;

	if (!bf_has_encoded_keys(kind))
		return bf_hashes(buffer->words, take_keys(keys, buffer->words), kind->width);
	for (; count < BF_BATCH && keys->count > 0;
		 keys->count--, keys->first += keys->step)
	{
		uint8_t bytes[sizeof(keys->first)];

		bf_store(bytes, sizeof(bytes), keys->first);
		bf_put_hash(buffer, kind->width, count++,
					bf_hash_encoded(kind, bytes, sizeof(bytes), 0));
	}
	return bf_hashes(buffer->words, count, kind->width);
}

BfStatus
add_keys(BfFilter *filter, Keys keys)
{
	BfHashBuffer buffer;
	BfStatus status = BF_OK;
	BfBuilder builder;

	bf_builder_init(&builder, filter, &test_host);
	while (keys.count > 0 && status == BF_OK)
		status = bf_add(&builder, take_hashes(filter->kind, &keys, &buffer));
	return status;
}

uint64_t
count_matches(const BfFilter *filter, Keys keys)
{
	BfHashBuffer buffer;
	uint8_t found[BF_BATCH];
	uint64_t matches = 0;

	while (keys.count > 0)
	{
		BfHashes hashes = take_hashes(filter->kind, &keys, &buffer);

		bf_probe(filter, hashes, found);
		for (size_t i = 0; i < hashes.count; i++)
			matches += found[i];
	}
	return matches;
}

void
create_filter(BfFilter *filter, const BfKind *kind, double target, uint64_t capacity)
{
	BfLayer layer = bf_plan_first_layer(kind, target, capacity);

	bf_init(filter, kind, target);
	filter->key_type = (BfKeyType){1, {BF_KEY_NUMBER}};
	if (bf_append_layer(filter, &layer, &test_host) != BF_OK)
		abort();
}

uint64_t
image_digest(const BfFilter *filter)
{
	size_t size = bf_image_size(filter);
	uint8_t *image = allocate(NULL, size);
	uint64_t digest;

	bf_write_image(filter, image);
	digest = bf_hash_bytes(image, size);
	free(image);
	return digest;
}
