/*
 * exchange_golden_test.c
 *		Other systems' formats, on filters that they wrote and on damaged copies.
 */
#include "check.h"

#include "core/combine.h"
#include "core/exchange/exchange.h"
#include "core/format.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_BYTES 256

static const char *const keys[] = {"hello", "", "h\xC3\xA9llo\xE2\x82\xAC",
								   "a longer string, over sixteen bytes"};

/* Each holds those keys.  Spark's are of both versions, and Redis's of both hashes. */
static const struct
{
	const BfKind *kind;
	const char *hex;
} vectors[] = {
	{&bf_parquet_kind,
	 "15401c1c00001c1c00001c1c000000000410a00182000020040202800401100042002220"
	 "0042800020803004080048"},
	{&bf_guava_kind, "0107000000038210000000000201000002402a200000020080800100280c"},
	{&bf_spark_kind,
	 "00000001000000070000000300004010480024011200080d0000010000010004c0400000"},
	{&bf_spark_kind,
	 "00000002000000070000002a00000003c20500004440001c0140600100410000300c0404"
	 "00000442"},
	{&bf_redis_kind,
	 "040000000000000002000000050000000200000008000000000000004000000000000000"
	 "03000000000000007b14ae47e17a743fe9862fb2350e2640080000000300000000000000"
	 "001000000000000000800000000000000001000000000000007b14ae47e17a643f4af7d4"
	 "9edef0284009000000060000000000000000283533931342223080001000000240000808"
	 "000120000004"},
	{&bf_redis_kind,
	 "040000000000000001000000000000000200000010000000000000008000000000000000"
	 "04000000000000007b14ae47e17a743fe9862fb2350e2640080000000a00000000000000"
	 "07080481f002011020900e400285442a11"},
};

/* From a copy of exactly this size, so that a sanitizer sees any read past it. */
static bool
import(BfFilter *filter, const BfKind *kind, const uint8_t *bytes, size_t size)
{
	uint8_t *copy = memcpy(test_host.alloc(NULL, size), bytes, size);
	uint64_t expected;
	bool accepted = bf_import_head(filter, kind, copy, size, &expected) == NULL;

	for (int i = 0; accepted && i < filter->layer_count; i++)
	{
		BfLayer *layer = &filter->layers[i];
		uint8_t *data = test_host.alloc(NULL, (size_t) bf_layer_bytes(layer));

		bf_exchange_bits(kind, layer, data);
		layer->data = data;
		layer->owned = true;
	}
	filter->key_type.codes[BF_ENCODED_AS] = BF_AS_UTF8;
	free(copy);
	return accepted;
}

static bool
exports_as(const BfFilter *filter, const uint8_t *bytes, size_t size)
{
	uint8_t written[BF_MAX_EXCHANGE_HEADER + MOST_BYTES];
	size_t at = bf_export_head(filter, written);

	for (int i = 0; i < filter->layer_count; i++)
	{
		bf_exchange_bits(filter->kind, &filter->layers[i], written + at);
		at += (size_t) bf_layer_bytes(&filter->layers[i]);
	}
	return at == size && memcmp(written, bytes, size) == 0;
}

static bool
survives_sealing(const BfFilter *filter, const uint8_t *bytes, size_t size)
{
	uint8_t image[BF_MAX_HEAD_BYTES + MOST_BYTES];
	BfFilter opened;

	bf_write_image(filter, image);
	bf_seal(image, bf_image_size(filter));
	return bf_open_sealed(&opened, image, bf_image_size(filter) + BF_SEAL_BYTES) ==
			   NULL &&
		   exports_as(&opened, bytes, size);
}

/* Whether the filter matches every key, after adding them if asked to. */
static bool
holds_keys(BfFilter *filter, bool add)
{
	BfHashBuffer buffer;
	BfHashes hashes = bf_hashes(buffer.words, BF_LENGTH(keys), BF_TWO_WORDS);
	uint8_t found[BF_LENGTH(keys)];
	bool all = true;

	for (size_t i = 0; i < BF_LENGTH(keys); i++)
		bf_put_hash(&buffer, BF_TWO_WORDS, i,
					bf_hash_encoded(filter->kind, keys[i], strlen(keys[i]),
									bf_encoded_seed(filter->key_type.codes)));
	if (add && bf_exchange_add(filter, hashes, &test_host) != BF_OK)
		return false;
	bf_probe(filter, hashes, found);
	for (size_t i = 0; i < BF_LENGTH(keys); i++)
		all &= found[i] && bf_probe_one(filter, bf_get_hash(hashes, i));
	return all;
}

/* Whatever is accepted must come out as it went in, and work as a filter. */
static bool
is_refused_or_sound(const BfKind *kind, const uint8_t *bytes, size_t size)
{
	BfFilter filter;
	BfFilter twin;
	BfUnion united;
	bool sound;

	if (!import(&filter, kind, bytes, size))
		return true;
	import(&twin, kind, bytes, size);
	bf_union_init(&united, &twin, &test_host);
	sound = survives_sealing(&filter, bytes, size) &&
			bf_measure(&filter).error_rate <= 1 &&
			bf_unite(&united, &filter) == BF_OK &&
			(holds_keys(&twin, false) || !holds_keys(&filter, false));
	bf_release(&filter, &test_host);
	bf_release(&twin, &test_host);
	return sound;
}

static void
check_vector(const BfKind *kind, const char *hex)
{
	uint8_t bytes[MOST_BYTES] = {0};
	size_t size = strlen(hex) / 2;
	size_t accepted = 0;
	bool sound = true;
	BfFilter filter;

	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t) strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
	if (!check(import(&filter, kind, bytes, size) && holds_keys(&filter, false) &&
				   survives_sealing(&filter, bytes, size),
			   "a %s filter of %zu bytes holds its keys", kind->name, size))
		return;

	if (filter.layer_count == 1)
	{
		size_t length = (size_t) bf_layer_bytes(filter.layers);
		uint8_t before[MOST_BYTES];

		memcpy(before, filter.layers->data, length);
		memset(filter.layers->data, 0, length);
		check(holds_keys(&filter, true) &&
				  memcmp(before, filter.layers->data, length) == 0,
			  "adding them sets just its bits");
	}
	bf_release(&filter, &test_host);

	for (size_t length = 0; length <= size + 32; length++)
		if (import(&filter, kind, bytes, length))
		{
			accepted++;
			bf_release(&filter, &test_host);
		}
	check(accepted == 1, "it is refused at every other length");

	for (size_t bit = 0; bit < 8 * size; bit++)
	{
		bytes[bit / 8] ^= 1 << (bit % 8);
		sound &= is_refused_or_sound(kind, bytes, size);
		bytes[bit / 8] ^= 1 << (bit % 8);
	}
	check(sound, "with any bit changed it is refused or sound");
}

int
main(void)
{
	for (size_t i = 0; i < BF_LENGTH(vectors); i++)
		check_vector(vectors[i].kind, vectors[i].hex);
	return 0;
}
