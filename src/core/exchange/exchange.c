/*
 * exchange.c
 *		What the kinds of other systems have in common.
 */
#include "core/exchange/exchange.h"

#include "core/format.h"

const BfKind *const bf_exchange_kinds[] = {&bf_parquet_kind, &bf_guava_kind,
										   &bf_spark_kind, &bf_redis_kind, NULL};

void
bf_init_key_type(BfKeyType *key_type, const BfKind *kind)
{
	key_type->length = 0;
	if (kind->exchange != NULL)
	{
		key_type->length = BF_ENCODED_BYTES;
		memset(key_type->codes, 0, BF_ENCODED_BYTES);
		key_type->codes[0] = BF_KEY_ENCODED;
		key_type->codes[BF_ENCODED_KIND] = kind->code;
	}
}

bool
bf_valid_encoded_key_type(const BfFilter *filter)
{
	const BfExchange *exchange = filter->kind->exchange;
	const uint8_t *codes = filter->key_type.codes;
	unsigned encoding;
	uint32_t seed;

	if (filter->key_type.length != BF_ENCODED_BYTES || codes[0] != BF_KEY_ENCODED ||
		codes[BF_ENCODED_KIND] != filter->kind->code)
		return false;
	encoding = codes[BF_ENCODED_AS];
	seed = bf_encoded_seed(codes);
	return (encoding == BF_AS_UNKNOWN ||
			(encoding < BF_ENCODINGS && (exchange->encodings >> encoding & 1))) &&
		   (seed == 0 || (exchange->valid_seed && exchange->valid_seed(filter, seed)));
}

size_t
bf_listed_hashes(const BfKind *kind, const uint64_t *words, size_t count,
				 uint64_t *hashes)
{
	if (kind->exchange == NULL)
	{
		memcpy(hashes, words, count * sizeof(uint64_t));
		return count;
	}
	for (size_t i = 0; i < count / BF_DIGEST_WORDS; i++)
		hashes[i] = bf_digest_as_hash(words + i * BF_DIGEST_WORDS);
	return count / BF_DIGEST_WORDS;
}

BfStatus
bf_exchange_add(BfFilter *filter, const uint64_t *hashes, size_t count,
				const BfHost *host)
{
	const BfKind *kind = filter->kind;

	for (size_t i = 0; i < count; i++)
		if (bf_hash_as_digest(hashes[i])[1] == BF_UNFIT_KEY)
			return BF_KEY_OUT_OF_RANGE;
	if (kind->exchange->add != NULL)
		return kind->exchange->add(filter, hashes, count, host);
	kind->add(&filter->layers[filter->layer_count - 1], hashes, count);
	return BF_OK;
}

const char *
bf_import_head(BfFilter *filter, const BfKind *kind, const uint8_t *bytes, size_t size,
			   uint64_t *expected_size)
{
	size_t header_size = 0;
	const char *problem;
	uint64_t end;

	*expected_size = 0;
	bf_init(filter, kind, 0);
	problem = size == 0
				  ? "The input is empty."
				  : kind->exchange->read_header(filter, bytes, size, &header_size);
	if (problem != NULL)
		return problem;

	end = header_size;
	for (int i = 0; i < filter->layer_count; i++)
	{
		BfLayer *layer = &filter->layers[i];

		if (bf_layer_bytes(layer) > BF_MAX_BYTES)
			return "The header describes a filter that is larger than a value can be.";
		if (end <= size)
			layer->data = (uint8_t *) bytes + end;
		end += bf_layer_bytes(layer);
	}
	*expected_size = end;
	if (size == header_size)
		return "The input is a header with no bits after it.";
	if (size < end)
		return "The input is cut short.";
	if (size > end)
		return "The input goes on after the filter's last bit.";
	return NULL;
}

void
bf_exchange_bits(const BfKind *kind, const BfLayer *layer, uint8_t *to)
{
	const uint8_t *from = layer->data;
	size_t size = (size_t) bf_layer_bytes(layer);

	if (!kind->exchange->big_endian)
		memcpy(to, from, size);
	else
		for (size_t at = 0; at < size; at += 8)
			bf_store(to + at, 8, __builtin_bswap64(bf_load(from + at, 8)));
}
