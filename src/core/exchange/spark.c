/*
 * spark.c
 *		Spark's BloomFilter, as writeTo() writes it, in versions 1 and 2.
 */
#include "core/exchange/double_hash.h"
#include "core/exchange/murmur.h"

/* Version 2 has a seed before the number of words. */
enum
{
	HEADER_VERSION = 0,
	HEADER_HASHES = 4,
	HEADER_SEED = 8,
	INT_BYTES = 4
};

/* Version 1 draws a key's bits from this many values. */
#define V1_RANGE (UINT64_C(1) << 31)

/* With fewer values to a bit than this, a remainder would load the bits unevenly. */
#define EVEN_SPREAD 32

static size_t
header_bytes(int version)
{
	return version == 1 ? 12 : 16;
}

/* Version 1 wherever it will do, since Spark reads no other before 4.1. */
static void
spark_plan(BfLayer *layer)
{
	uint64_t spread;

	bf_double_hash_plan(layer);
	spread = V1_RANGE / layer->bits;
	layer->layout = spread > 0 ? BF_WALK_31 : BF_WALK_SPARK;
	if (spread > 0 && spread < EVEN_SPREAD)
		layer->bits = (V1_RANGE / spread + 63) / 64 * 64;
}

static bool
spark_valid_shape(const BfLayer *layer)
{
	return bf_double_hash_valid(layer, 64) &&
		   (layer->layout == BF_WALK_31 || layer->layout == BF_WALK_SPARK);
}

static BfHash
spark_hash(const uint8_t *key, size_t length, uint32_t seed)
{
	uint32_t start = bf_murmur3_spark(key, length, seed);

	return bf_one_word(start | (uint64_t) bf_murmur3_spark(key, length, start) << 32);
}

/*
 * Only version 2 has a place for a seed.  A filter with no layer would be exported as
 * version 1.
 */
static bool
spark_valid_seed(const BfFilter *filter, uint32_t seed)
{
	for (int i = 0; i < filter->layer_count; i++)
		if (filter->layers[i].layout != BF_WALK_SPARK)
			return false;
	return filter->layer_count > 0;
}

static const char *
spark_read_header(BfFilter *filter, const uint8_t *bytes, size_t size,
				  size_t *header_size)
{
	int32_t version;

	if (size < INT_BYTES)
		return BF_SHORT_HEADER;
	version = bf_load_java_int(bytes + HEADER_VERSION);
	if (version != 1 && version != 2)
		return "The version is unknown: Spark writes 1 or 2.";
	*header_size = header_bytes(version);
	if (size < *header_size)
		return BF_SHORT_HEADER;
	if (version == 2)
		bf_store(filter->key_type.codes + BF_ENCODED_SEED, 4,
				 (uint32_t) bf_load_java_int(bytes + HEADER_SEED));
	return bf_double_hash_shape(filter, version == 1 ? BF_WALK_31 : BF_WALK_SPARK,
								bf_load_java_int(bytes + HEADER_HASHES),
								bf_load_java_int(bytes + *header_size - INT_BYTES));
}

static size_t
spark_write_header(const BfFilter *filter, uint8_t *bytes)
{
	int version = filter->layers->layout == BF_WALK_31 ? 1 : 2;

	bf_store_java_int(bytes + HEADER_VERSION, (uint64_t) version);
	bf_store_java_int(bytes + HEADER_HASHES, filter->layers->hashes);
	if (version == 2)
		bf_store_java_int(bytes + HEADER_SEED, bf_encoded_seed(filter->key_type.codes));
	bf_store_java_int(bytes + header_bytes(version) - INT_BYTES,
					  filter->layers->bits / 64);
	return header_bytes(version);
}

static const BfExchange spark_exchange = {
	.encodings = 1 << BF_AS_INT64 | BF_TEXT_ENCODINGS | 1 << BF_AS_BYTES,
	.hash = spark_hash,
	.valid_seed = spark_valid_seed,
	.read_header = spark_read_header,
	.write_header = spark_write_header,
	.big_endian = true,
};

const BfKind bf_spark_kind = {
	.code = 8,
	.name = "spark",
	.width = BF_TWO_WORDS,
	.growth = BF_NEVER_GROWS,
	.plan = spark_plan,
	.valid_shape = spark_valid_shape,
	BF_DOUBLE_HASH_FUNCTIONS,
	.exchange = &spark_exchange,
};
