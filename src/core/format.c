/*
 * format.c
 *		Writing, reading and validating a filter's bytes.
 */
#include "core/format.h"

#include "core/exchange/exchange.h"
#include "core/hash.h"

static const uint8_t magic[4] = {'B', 'L', 'M', 'F'};
static const char magic_as_text[] = "\\x424c4d46";

enum
{
	HEADER_VERSION = 4,
	HEADER_KIND = 5,
	HEADER_LAYER_COUNT = 6,
	HEADER_KEY_TYPE_LENGTH = 7,
	HEADER_TARGET = 8
};

enum
{
	ENTRY_BITS = 0,
	ENTRY_CAPACITY = 8,
	ENTRY_LIMIT = 16,
	ENTRY_HASHES = 24,
	ENTRY_BLOCKS = 25,
	ENTRY_SCREENED = 26,
	ENTRY_LAYOUT = 28
};

static size_t
entry_size(const BfKind *kind)
{
	return BF_ENTRY_BYTES + (kind != NULL && kind->has_records ? BF_RECORD_BYTES : 0);
}

size_t
bf_head_size(const BfFilter *filter)
{
	return BF_HEADER_BYTES + (size_t) filter->layer_count * entry_size(filter->kind) +
		   filter->key_type.length;
}

static uint64_t
body_size(const BfFilter *filter)
{
	uint64_t size = 0;

	for (int i = 0; i < filter->layer_count; i++)
		size += bf_layer_bytes(&filter->layers[i]);
	return size;
}

size_t
bf_image_size(const BfFilter *filter)
{
	return bf_head_size(filter) + (size_t) body_size(filter);
}

/* Allows for the longest head, so that setting the key type later cannot fail. */
bool
bf_layer_fits(const BfFilter *filter, const BfLayer *layer)
{
	return BF_MAX_HEAD_BYTES + body_size(filter) + bf_layer_bytes(layer) +
			   BF_SEAL_BYTES <=
		   BF_MAX_BYTES;
}

void
bf_write_head(const BfFilter *filter, uint8_t *image)
{
	uint8_t *entry = image + BF_HEADER_BYTES;

	BF_ASSERT(filter->layer_count <= BF_MAX_LAYERS &&
			  bf_head_size(filter) <= BF_MAX_HEAD_BYTES);
	memcpy(image, magic, sizeof(magic));
	image[HEADER_VERSION] = BF_FORMAT_VERSION;
	image[HEADER_KIND] = filter->kind->code;
	image[HEADER_LAYER_COUNT] = (uint8_t) filter->layer_count;
	image[HEADER_KEY_TYPE_LENGTH] = filter->key_type.length;
	bf_store(image + HEADER_TARGET, 8, bf_double_bits(filter->target));
	for (int i = 0; i < filter->layer_count; i++, entry += entry_size(filter->kind))
	{
		const BfLayer *layer = &filter->layers[i];

		BF_ASSERT(filter->kind->valid_shape(layer));
		bf_store(entry + ENTRY_BITS, 8, layer->bits);
		bf_store(entry + ENTRY_CAPACITY, 8, layer->capacity);
		bf_store(entry + ENTRY_LIMIT, 8, bf_double_bits(layer->limit));
		entry[ENTRY_HASHES] = layer->hashes;
		entry[ENTRY_BLOCKS] = layer->blocks;
		bf_store(entry + ENTRY_SCREENED, 2, layer->screened);
		bf_store(entry + ENTRY_LAYOUT, 4, layer->layout);
		if (filter->kind->has_records)
			memcpy(entry + BF_ENTRY_BYTES, layer->record, BF_RECORD_BYTES);
	}
	memcpy(entry, filter->key_type.codes, filter->key_type.length);
}

void
bf_write_image(const BfFilter *filter, uint8_t *image)
{
	bf_write_head(filter, image);
	image += bf_head_size(filter);
	for (int i = 0; i < filter->layer_count; i++)
	{
		size_t bytes = (size_t) bf_layer_bytes(&filter->layers[i]);

		memcpy(image, filter->layers[i].data, bytes);
		image += bytes;
	}
}

size_t
bf_stored_head_size(const uint8_t *header)
{
	return BF_HEADER_BYTES +
		   (size_t) BF_MIN(header[HEADER_LAYER_COUNT], BF_MAX_LAYERS) *
			   entry_size(bf_kind_by_code(header[HEADER_KIND])) +
		   header[HEADER_KEY_TYPE_LENGTH];
}

bool
bf_has_signature(const uint8_t *bytes, size_t size)
{
	return size >= sizeof(magic) && memcmp(bytes, magic, sizeof(magic)) == 0;
}

static const char *
read_header(BfFilter *filter, const uint8_t *header, size_t image_size)
{
	const BfKind *kind;

	if (image_size < BF_HEADER_BYTES)
		return "The value is too short to be a filter.";
	if (!bf_has_signature(header, image_size))
		return memcmp(header, magic_as_text, sizeof(magic_as_text) - 1) == 0
				   ? "The value is a filter's text form. Select the filter as bytea."
				   : "The value does not start with a filter's signature.";
	if (header[HEADER_VERSION] != BF_FORMAT_VERSION)
		return "The format version is unknown: a later release may have written it.";

	kind = bf_kind_by_code(header[HEADER_KIND]);
	if (kind == NULL)
		return "The kind is unknown: a later release may have written it.";

	bf_init(filter, kind, bf_bits_double(bf_load(header + HEADER_TARGET, 8)));
	filter->layer_count = header[HEADER_LAYER_COUNT];
	filter->key_type.length = header[HEADER_KEY_TYPE_LENGTH];

	if (!(filter->target >= BF_MIN_RATE && filter->target <= BF_MAX_RATE) &&
		!(bf_double_bits(filter->target) == 0 && filter->layer_count > 0 &&
		  filter->kind->add != NULL))
		return "The target error rate is out of range.";
	if (filter->layer_count > BF_MAX_LAYERS)
		return "The filter has too many layers.";
	if (image_size > BF_MAX_BYTES - BF_SEAL_BYTES)
		return "The value is larger than a filter can be.";
	if (image_size < bf_head_size(filter))
		return "The value is cut short in its directory of layers.";
	return NULL;
}

static const char *
read_entry(BfLayer *layer, const BfKind *kind, const uint8_t *entry)
{
	*layer = (BfLayer){
		.bits = bf_load(entry + ENTRY_BITS, 8),
		.capacity = bf_load(entry + ENTRY_CAPACITY, 8),
		.limit = bf_bits_double(bf_load(entry + ENTRY_LIMIT, 8)),
		.hashes = entry[ENTRY_HASHES],
		.blocks = entry[ENTRY_BLOCKS],
		.screened = (uint16_t) bf_load(entry + ENTRY_SCREENED, 2),
		.layout = (uint32_t) bf_load(entry + ENTRY_LAYOUT, 4),
	};
	if (kind->has_records)
		memcpy(layer->record, entry + BF_ENTRY_BYTES, BF_RECORD_BYTES);
	if (layer->bits == 0 || !kind->valid_shape(layer))
		return "A layer has a shape that its kind cannot have.";
	if (layer->capacity > BF_MAX_CAPACITY)
		return "A layer's capacity is out of range.";
	if (!(layer->limit >= 0 && layer->limit <= BF_MAX_RATE))
		return "A layer's error rate is out of range.";
	return NULL;
}

const char *
bf_read_head(BfFilter *filter, const uint8_t *head, size_t image_size)
{
	const char *problem = read_header(filter, head, image_size);
	BfKeyType *key_type = &filter->key_type;
	const uint8_t *entry = head + BF_HEADER_BYTES;
	size_t offset;

	if (problem != NULL)
		return problem;
	offset = bf_head_size(filter);
	for (int i = 0; i < filter->layer_count; i++, entry += entry_size(filter->kind))
	{
		BfLayer *layer = &filter->layers[i];

		problem = read_entry(layer, filter->kind, entry);
		if (problem != NULL)
			return problem;
		if (bf_layer_bytes(layer) > image_size - offset)
			return "The value is shorter than its layers.";
		layer->offset = offset;
		offset += (size_t) bf_layer_bytes(layer);
	}
	if (offset != image_size)
		return "The value is longer than its layers.";

	memcpy(key_type->codes, entry, key_type->length);
	if (bf_has_encoded_keys(filter->kind)
			? !bf_valid_encoded_key_type(filter)
			: bf_key_type_span(key_type->codes, key_type->length) != key_type->length)
		return "The key type is unknown: a later release may have written it.";
	return NULL;
}

void
bf_attach(BfFilter *filter, const uint8_t *image)
{
	for (int i = 0; i < filter->layer_count; i++)
		filter->layers[i].data = (uint8_t *) image + filter->layers[i].offset;
}

void
bf_seal(uint8_t *image, size_t image_size)
{
	bf_store(image + image_size, BF_SEAL_BYTES, bf_hash_bytes(image, image_size));
}

const char *
bf_open_sealed(BfFilter *filter, const uint8_t *bytes, size_t size)
{
	size_t image_size = size - BF_MIN(size, BF_SEAL_BYTES);
	const char *problem = bf_read_head(filter, bytes, image_size);

	if (problem != NULL)
		return problem;
	if (bf_load(bytes + image_size, BF_SEAL_BYTES) != bf_hash_bytes(bytes, image_size))
		return "The checksum does not match: the bytes have been changed.";

	bf_attach(filter, bytes);
	for (int i = 0; i < filter->layer_count; i++)
	{
		const BfLayer *layer = &filter->layers[i];

		if (layer->bits % 8 != 0 &&
			layer->data[layer->bits / 8] >> (layer->bits % 8) != 0)
			return "A layer has bits set past its end.";
	}
	if (!bf_key_type_is_known(&filter->key_type) && !bf_is_empty(filter))
		return "The filter holds keys but has no key type.";
	return NULL;
}
