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
	if (bf_has_encoded_keys(kind))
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
	return (encoding == BF_AS_UNKNOWN || bf_has_encoding(filter->kind, encoding)) &&
		   (seed == 0 || (exchange->valid_seed && exchange->valid_seed(filter, seed)));
}

BfStatus
bf_exchange_add(BfFilter *filter, BfHashes hashes, const BfHost *host)
{
	const BfKind *kind = filter->kind;

	BF_ASSERT(filter->layer_count > 0 && hashes.width == BF_TWO_WORDS);
	for (size_t i = 0; i < hashes.count; i++)
		if (bf_get_hash(hashes, i).second == BF_UNFIT_KEY)
			return BF_KEY_OUT_OF_RANGE;
	if (bf_grows_by_own_rules(kind))
		return kind->exchange->add(filter, hashes, host);
	kind->add(&filter->layers[filter->layer_count - 1], hashes);
	return BF_OK;
}

const char *
bf_import_head(BfFilter *filter, const BfKind *kind, const uint8_t *bytes, size_t size,
			   uint64_t *expected_size)
{
	size_t header_size = 0;
	const char *problem;
	uint64_t end;

	BF_ASSERT(bf_can_export(kind));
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

size_t
bf_export_head(const BfFilter *filter, uint8_t *bytes)
{
	BF_ASSERT(bf_can_export(filter->kind) && filter->layer_count > 0);
	BF_ASSERT(filter->layer_count == 1 || !bf_cannot_grow(filter->kind));
	return filter->kind->exchange->write_header(filter, bytes);
}

void
bf_exchange_bits(const BfKind *kind, const BfLayer *layer, uint8_t *to)
{
	const uint8_t *from = layer->data;
	size_t size = (size_t) bf_layer_bytes(layer);

	BF_ASSERT(!kind->exchange->big_endian || size % 8 == 0);
	if (!kind->exchange->big_endian)
		memcpy(to, from, size);
	else
		for (size_t at = 0; at < size; at += 8)
			bf_store(to + at, 8, __builtin_bswap64(bf_load(from + at, 8)));
}
