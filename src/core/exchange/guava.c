/*
 * guava.c
 *		Guava's BloomFilter, as writeTo() writes it.
 */
#include "core/exchange/double_hash.h"
#include "core/exchange/murmur.h"

/* The strategies MURMUR128_MITZ_32 and _64 have the numbers of their walks. */
enum
{
	HEADER_STRATEGY = 0,
	HEADER_HASHES = 1,
	HEADER_WORDS = 2,
	HEADER_BYTES = 6
};

static void
guava_plan(BfLayer *layer)
{
	layer->layout = BF_WALK_63;
	bf_double_hash_plan(layer);
}

static bool
guava_valid_shape(const BfLayer *layer)
{
	return bf_double_hash_valid(layer, 64) && layer->layout <= BF_WALK_63;
}

static BfHash
guava_hash(const uint8_t *key, size_t length, uint32_t seed)
{
	return bf_murmur3_128(key, length);
}

static const char *
guava_read_header(BfFilter *filter, const uint8_t *bytes, size_t size,
				  size_t *header_size)
{
	if (bytes[HEADER_STRATEGY] > BF_WALK_63)
		return "The strategy is unknown: Guava writes 0 or 1.";
	if (size < HEADER_BYTES)
		return BF_SHORT_HEADER;
	*header_size = HEADER_BYTES;
	return bf_double_hash_shape(filter, bytes[HEADER_STRATEGY], bytes[HEADER_HASHES],
								bf_load_java_int(bytes + HEADER_WORDS));
}

static size_t
guava_write_header(const BfFilter *filter, uint8_t *bytes)
{
	bytes[HEADER_STRATEGY] = (uint8_t) filter->layers->layout;
	bytes[HEADER_HASHES] = filter->layers->hashes;
	bf_store_java_int(bytes + HEADER_WORDS, filter->layers->bits / 64);
	return HEADER_BYTES;
}

static const BfExchange guava_exchange = {
	.encodings =
		1 << BF_AS_INT32 | 1 << BF_AS_INT64 | BF_TEXT_ENCODINGS | 1 << BF_AS_BYTES,
	.hash = guava_hash,
	.read_header = guava_read_header,
	.write_header = guava_write_header,
	.big_endian = true,
};

const BfKind bf_guava_kind = {
	.code = 7,
	.name = "guava",
	.width = BF_TWO_WORDS,
	.growth = BF_NEVER_GROWS,
	.plan = guava_plan,
	.valid_shape = guava_valid_shape,
	BF_DOUBLE_HASH_FUNCTIONS,
	.exchange = &guava_exchange,
};
