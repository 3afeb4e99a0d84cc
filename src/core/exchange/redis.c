/*
 * redis.c
 *		RedisBloom's scalable filter, as the chunks of BF.SCANDUMP laid end to end.
 *
 * A layer is a sub-filter.  It is sized, filled and followed by another just as in
 * Redis, so that either side can go on adding where the other stopped.
 */
#include "core/exchange/double_hash.h"
#include "core/exchange/murmur.h"
#include "core/kinds/sizing.h"

#include <math.h>

enum
{
	HEADER_ITEMS = 0,
	HEADER_COUNT = 8,
	HEADER_OPTIONS = 12,
	HEADER_GROWTH = 16,
	HEADER_BYTES = 20
};

enum
{
	LINK_BYTES = 0,
	LINK_BITS = 8,
	LINK_ITEMS = 16, /* with the next two, as at the start of a layer's record */
	LINK_HASHES = 40,
	LINK_CAPACITY = 44,
	LINK_LOG2_BITS = 52,
	LINK_SIZE = 53
};

/*
 * A layer's record holds what Redis keeps beside the shape.  The options and the growth
 * factor belong to the whole filter, which takes them from its newest layer.
 */
enum
{
	RECORD_ITEMS = 0,
	RECORD_ERROR = 8,
	RECORD_BITS_PER_KEY = 16,
	RECORD_OPTIONS = 24,
	RECORD_GROWTH = 28
};

enum
{
	OPTION_NO_ROUNDING = 1,
	OPTION_HASH_64 = 4, /* in the key type, not in a record */
	OPTION_NO_SCALING = 8,
	ALL_OPTIONS = 15
};

/* The key type's seed for a filter that is too old to have OPTION_HASH_64. */
#define HASH_32 1

#define DEFAULT_GROWTH 2
#define TIGHTENING 0.5

/* To Redis's own digits, on which the sizes depend. */
#define LN_2 0.693147180559945
#define LN_2_SQUARED 0.480453013918201

static uint64_t
items(const BfLayer *layer)
{
	return bf_load(layer->record + RECORD_ITEMS, 8);
}

static void
set_items(BfLayer *layer, uint64_t count)
{
	bf_store(layer->record + RECORD_ITEMS, 8, BF_MIN(count, BF_MAX_CAPACITY));
}

static double
recorded_double(const BfLayer *layer, int field)
{
	return bf_bits_double(bf_load(layer->record + field, 8));
}

static uint64_t
recorded_options(const BfLayer *layer)
{
	return bf_load(layer->record + RECORD_OPTIONS, 4);
}

/* Returns false if the rate takes too many hashes. */
static bool
size_layer(BfLayer *layer, double error)
{
	double bits_per_key = -log(error) / LN_2_SQUARED;
	double hashes = ceil(LN_2 * bits_per_key);

	if (hashes > BF_MAX_POSITIONS)
		return false;
	layer->bits =
		(BF_MAX((uint64_t) ((double) layer->capacity * bits_per_key), 1) + 63) / 64 *
		64;
	layer->hashes = (uint8_t) hashes;
	layer->layout = BF_WALK_64;
	layer->limit = error;
	set_items(layer, 0);
	bf_store(layer->record + RECORD_ERROR, 8, bf_double_bits(error));
	bf_store(layer->record + RECORD_BITS_PER_KEY, 8, bf_double_bits(bits_per_key));
	return true;
}

static void
redis_plan(BfLayer *layer)
{
	size_layer(layer, layer->limit);
	bf_store(layer->record + RECORD_OPTIONS, 4, OPTION_NO_ROUNDING);
	bf_store(layer->record + RECORD_GROWTH, 4, DEFAULT_GROWTH);
}

/* What BF.LOADCHUNK demands, and our own limits. */
static const char *
layer_problem(const BfLayer *layer)
{
	double error = recorded_double(layer, RECORD_ERROR);
	uint32_t log2_bits = layer->layout >> 8;

	if (!(error > 0 && error < 1))
		return "A sub-filter's error rate is out of range.";
	if (layer->hashes != ceil(LN_2 * recorded_double(layer, RECORD_BITS_PER_KEY)))
		return "A sub-filter's number of hashes does not fit its bits per key.";
	if (log2_bits > 63 || layer->bits >> log2_bits == 0)
		return "A sub-filter has fewer bits than it addresses.";
	if (items(layer) > BF_MAX_CAPACITY || layer->capacity > BF_MAX_CAPACITY)
		return "A sub-filter's capacity or number of items is out of range.";
	return NULL;
}

static bool
redis_valid_shape(const BfLayer *layer)
{
	return bf_double_hash_valid(layer, 8) &&
		   (layer->layout & UINT8_MAX) == BF_WALK_64 &&
		   (recorded_options(layer) & ~(uint64_t) (ALL_OPTIONS - OPTION_HASH_64)) ==
			   0 &&
		   layer_problem(layer) == NULL;
}

static BfHash
redis_hash(const uint8_t *key, size_t length, uint32_t seed)
{
	BfHash hash;

	if (seed == HASH_32)
	{
		hash.first = bf_murmur2_32(key, length, 0x9747b28c);
		hash.second = bf_murmur2_32(key, length, (uint32_t) hash.first);
	}
	else
	{
		hash.first = bf_murmur2_64(key, length, UINT64_C(0xc6a4a7935bd1e995));
		hash.second = bf_murmur2_64(key, length, hash.first);
	}
	return hash;
}

static bool
redis_valid_seed(const BfFilter *filter, uint32_t seed)
{
	return seed == HASH_32;
}

/* Where Redis would refuse the key, the newest layer takes it at a higher rate. */
static BfStatus
grow_if_full(BfFilter *filter, const BfHost *host)
{
	const BfLayer *newest = &filter->layers[filter->layer_count - 1];
	BfLayer next;
	double capacity;

	if (items(newest) < newest->capacity ||
		recorded_options(newest) & OPTION_NO_SCALING ||
		filter->layer_count == BF_MAX_LAYERS)
		return BF_OK;
	capacity =
		(double) newest->capacity * (double) bf_load(newest->record + RECORD_GROWTH, 4);
	next = *newest;
	next.capacity = (uint64_t) fmin(capacity, (double) BF_MAX_CAPACITY);
	if (next.capacity == 0 ||
		!size_layer(&next, recorded_double(newest, RECORD_ERROR) * TIGHTENING))
		return BF_OK;
	return bf_append_layer(filter, &next, host);
}

/* One key after another, as only a key that no layer matches counts as an item. */
static BfStatus
redis_add(BfFilter *filter, BfHashes hashes, const BfHost *host)
{
	int first_changed = filter->layer_count - 1;
	uint8_t found[BF_BATCH];

	bf_probe(filter, hashes, found);
	for (size_t i = 0; i < hashes.count; i++)
	{
		BfHash hash = bf_get_hash(hashes, i);
		BfLayer *newest = &filter->layers[filter->layer_count - 1];
		/*
		 * Earlier keys of this batch may have set this key's bits, so the layers that
		 * changed are tested again.  Adding tests the newest layer by itself, unless
		 * that is full and the key would start another.
		 */
		int end = filter->layer_count - (items(newest) < newest->capacity);
		BfStatus status;

		for (int layer = first_changed; layer < end && !found[i]; layer++)
			found[i] = bf_double_hash_probe_one(&filter->layers[layer], hash);
		if (found[i])
			continue;
		if ((status = grow_if_full(filter, host)) != BF_OK)
			return status;
		newest = &filter->layers[filter->layer_count - 1];
		set_items(newest, items(newest) + bf_double_hash_add_one(newest, hash));
	}
	return BF_OK;
}

/* The two may have keys in common, so only the bits can tell how many there are now. */
static void
redis_merged(BfLayer *into, const BfLayer *from)
{
	double keys = bf_measure_layer(&bf_redis_kind, into).keys;

	set_items(into, BF_MIN(items(into) + items(from),
						   BF_MAX(BF_MAX(items(into), items(from)), (uint64_t) keys)));
}

static const char *
read_link(BfLayer *layer, const uint8_t *header, const uint8_t *link)
{
	uint64_t hashes = bf_load(link + LINK_HASHES, 4);

	*layer = (BfLayer){.bits = bf_load(link + LINK_BITS, 8),
					   .hashes = (uint8_t) hashes,
					   .layout = BF_WALK_64 | (uint32_t) link[LINK_LOG2_BITS] << 8,
					   .capacity = bf_load(link + LINK_CAPACITY, 8)};
	memcpy(layer->record, link + LINK_ITEMS, RECORD_OPTIONS);
	bf_store(layer->record + RECORD_OPTIONS, 4,
			 bf_load(header + HEADER_OPTIONS, 4) & ~(uint64_t) OPTION_HASH_64);
	memcpy(layer->record + RECORD_GROWTH, header + HEADER_GROWTH, 4);
	layer->limit = fmin(recorded_double(layer, RECORD_ERROR), BF_MAX_RATE);

	if (layer->bits == 0 || layer->bits % 8 != 0 ||
		layer->bits / 8 != bf_load(link + LINK_BYTES, 8))
		return "A sub-filter's numbers of bits and of bytes are zero or disagree.";
	if (hashes < 1 || hashes > BF_MAX_POSITIONS)
		return "A sub-filter's number of hashes must be from 1 to 64.";
	return layer_problem(layer);
}

static uint64_t
total_items(const BfFilter *filter)
{
	uint64_t total = 0;

	for (int i = 0; i < filter->layer_count; i++)
		total += items(&filter->layers[i]);
	return total;
}

static const char *
redis_read_header(BfFilter *filter, const uint8_t *bytes, size_t size,
				  size_t *header_size)
{
	uint64_t count;
	uint64_t options;
	double target;

	if (size < HEADER_BYTES)
		return BF_SHORT_HEADER;
	count = bf_load(bytes + HEADER_COUNT, 4);
	options = bf_load(bytes + HEADER_OPTIONS, 4);
	if (options > ALL_OPTIONS)
		return "The options are unknown: this is not a dump of a RedisBloom Bloom filter, or a later release wrote it.";
	if (count < 1 || count > BF_MAX_LAYERS)
		return "The number of sub-filters must be from 1 to 64.";
	*header_size = HEADER_BYTES + (size_t) count * LINK_SIZE;
	if (size < *header_size)
		return BF_SHORT_HEADER;

	for (const uint8_t *link = bytes + HEADER_BYTES; link < bytes + *header_size;
		 link += LINK_SIZE)
	{
		const char *problem =
			read_link(&filter->layers[filter->layer_count++], bytes, link);

		if (problem != NULL)
			return problem;
	}
	if (total_items(filter) != bf_load(bytes + HEADER_ITEMS, 8))
		return "The number of items is not the sum of the sub-filters'.";

	if (!(options & OPTION_HASH_64))
		bf_store(filter->key_type.codes + BF_ENCODED_SEED, 4, HASH_32);
	target = recorded_double(filter->layers, RECORD_ERROR) /
			 (options & OPTION_NO_SCALING ? 1 : TIGHTENING);
	filter->target = target >= BF_MIN_RATE && target <= BF_MAX_RATE ? target : 0;
	return NULL;
}

static size_t
redis_write_header(const BfFilter *filter, uint8_t *bytes)
{
	const BfLayer *newest = &filter->layers[filter->layer_count - 1];
	bool hash_64 = bf_encoded_seed(filter->key_type.codes) != HASH_32;
	uint8_t *link = bytes + HEADER_BYTES;

	bf_store(bytes + HEADER_ITEMS, 8, total_items(filter));
	bf_store(bytes + HEADER_COUNT, 4, (uint64_t) filter->layer_count);
	bf_store(bytes + HEADER_OPTIONS, 4,
			 recorded_options(newest) | (hash_64 ? OPTION_HASH_64 : 0));
	memcpy(bytes + HEADER_GROWTH, newest->record + RECORD_GROWTH, 4);
	for (const BfLayer *layer = filter->layers; layer <= newest;
		 layer++, link += LINK_SIZE)
	{
		bf_store(link + LINK_BYTES, 8, layer->bits / 8);
		bf_store(link + LINK_BITS, 8, layer->bits);
		memcpy(link + LINK_ITEMS, layer->record, RECORD_OPTIONS);
		bf_store(link + LINK_HASHES, 4, layer->hashes);
		bf_store(link + LINK_CAPACITY, 8, layer->capacity);
		link[LINK_LOG2_BITS] = (uint8_t) (layer->layout >> 8);
	}
	return (size_t) (link - bytes);
}

_Static_assert(HEADER_BYTES + BF_MAX_LAYERS * LINK_SIZE <= BF_MAX_EXCHANGE_HEADER,
			   "the longest header must fit");

static const BfExchange redis_exchange = {
	.encodings =
		1 << BF_AS_DIGITS | BF_TEXT_ENCODINGS | 1 << BF_AS_BYTES | 1 << BF_AS_UUID_TEXT,
	.hash = redis_hash,
	.valid_seed = redis_valid_seed,
	.read_header = redis_read_header,
	.write_header = redis_write_header,
	.add = redis_add,
	.first_share = TIGHTENING,
	.merged = redis_merged,
};

const BfKind bf_redis_kind = {
	.code = 9,
	.name = "redis",
	.width = BF_TWO_WORDS,
	.growth = BF_GROWS_BY_OWN_RULES,
	.plan = redis_plan,
	.valid_shape = redis_valid_shape,
	BF_DOUBLE_HASH_FUNCTIONS,
	.has_records = true,
	.exchange = &redis_exchange,
};
