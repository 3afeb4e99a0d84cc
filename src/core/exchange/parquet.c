/*
 * parquet.c
 *		Parquet's split block Bloom filter, with its Thrift header.
 *
 * A block is eight 32-bit lanes, and a key sets one bit in each.
 */
#include "core/exchange/exchange.h"
#include "core/kernels/block.h"
#include "core/kernels/kernel.h"
#include "core/kinds/bitwise.h"

#define BLOCK_BYTES 32
#define BLOCK_BITS 256
#define LANES 8
#define LANE_BITS 32

/* Keys between the prefetch of a block and its use. */
#define AHEAD 32

static const uint32_t salts[LANES] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
									  0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

/*
 * The header is a Thrift struct.  Field 1 is the size.  Fields 2 to 4 are unions that
 * each have one known member, so their bytes are always the same.
 */
#define SIZE_FIELD 0x15
#define MAX_SIZE_BYTES 5
#define UNION_BYTES 4
static const uint8_t after_size[] = {0x1c, 0x1c, 0,    0, 0x1c, 0x1c, 0,
									 0,    0x1c, 0x1c, 0, 0,    0};
static const char *const unknown_field[] = {
	"The algorithm is unknown: Parquet defines only BLOCK.",
	"The hash is unknown: Parquet defines only XXHASH.",
	"The compression is unknown: Parquet defines only UNCOMPRESSED.",
	"The header has an unknown field: a later release may have written it.",
};

/*
 * The blocked kind's arithmetic assumes blocks of 512 bits.  To use it, a layer is
 * treated as this many times its size, with only 256 cells in each block.
 */
#define STRETCH (BF_BLOCK_BITS / BLOCK_BITS)

/* Arrow reads only sizes that are a power of two. */
static void
parquet_plan(BfLayer *layer)
{
	uint64_t bits = BLOCK_BITS;

	layer->hashes = LANES;
	layer->blocks = 1;
	bf_fit_blocks(layer, BLOCK_BITS);
	while (bits < layer->bits / STRETCH)
		bits *= 2;
	layer->bits = bits;
}

static bool
parquet_valid_shape(const BfLayer *layer)
{
	return layer->bits % BLOCK_BITS == 0 && layer->hashes == LANES &&
		   layer->blocks == 1 && layer->layout == 0;
}

BF_INLINE size_t
block_offset(const BfLayer *layer, uint64_t hash)
{
	return (size_t) ((hash >> 32) * (layer->bits / BLOCK_BITS) >> 32) * BLOCK_BYTES;
}

BF_INLINE unsigned
bit_in_lane(uint64_t hash, size_t lane)
{
	return (uint32_t) hash * salts[lane] >> 27;
}

/* Before the i'th key is used, prefetches the block of the key that is AHEAD of it. */
BF_INLINE void
prefetch_ahead(const BfLayer *layer, BfHashes hashes, size_t i)
{
	for (size_t j = i == 0 ? 0 : i + AHEAD; j < BF_MIN(hashes.count, i + AHEAD + 1);
		 j++)
		__builtin_prefetch(layer->data +
						   block_offset(layer, bf_get_hash(hashes, j).first));
}

static void
parquet_add(const BfLayer *layer, BfHashes hashes)
{
	for (size_t i = 0; i < hashes.count; i++)
	{
		uint64_t hash = bf_get_hash(hashes, i).first;
		uint8_t *block = layer->data + block_offset(layer, hash);

		prefetch_ahead(layer, hashes, i);
		for (size_t lane = 0; lane < LANES; lane++)
			bf_store(block + 4 * lane, 4,
					 bf_load(block + 4 * lane, 4) | UINT32_C(1)
														<< bit_in_lane(hash, lane));
	}
}

BF_INLINE bool
test_block(const BfLayer *layer, uint64_t hash, BfFetch fetch, void *source)
{
	const uint8_t *block =
		bf_layer_range(layer, block_offset(layer, hash), BLOCK_BYTES, fetch, source);
	uint32_t all = 1;

	for (size_t lane = 0; lane < LANES; lane++)
		all &= (uint32_t) bf_load(block + 4 * lane, 4) >> bit_in_lane(hash, lane);
	return all;
}

/* A float can have a second hash, for an equal key: see BF_ANY_KEY. */
BF_INLINE bool
test_key(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	if (hash.second != 0 && hash.second != BF_UNFIT_KEY &&
		(hash.second == BF_ANY_KEY || test_block(layer, hash.second, fetch, source)))
		return true;
	return test_block(layer, hash.first, fetch, source);
}

static void
parquet_probe(const BfLayer *layer, BfHashes hashes, uint8_t *found)
{
	for (size_t i = 0; i < hashes.count; i++)
	{
		prefetch_ahead(layer, hashes, i);
		found[i] = test_key(layer, bf_get_hash(hashes, i), NULL, NULL);
	}
}

static bool
parquet_probe_one(const BfLayer *layer, BfHash hash)
{
	return test_key(layer, hash, NULL, NULL);
}

static bool
parquet_probe_stored(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	return test_key(layer, hash, fetch, source);
}

static int
parquet_positions(const BfLayer *layer, BfHash hash, uint64_t *positions)
{
	uint64_t word = hash.first;

	for (size_t lane = 0; lane < LANES; lane++)
		positions[lane] = (uint64_t) block_offset(layer, word) * 8 + lane * LANE_BITS +
						  bit_in_lane(word, lane);
	return LANES;
}

/* The least upper half of a hash that picks this block or a later one. */
static uint64_t
first_hash_of_block(const BfLayer *layer, uint64_t block)
{
	uint64_t blocks = layer->bits / BLOCK_BITS;

	return ((block << 32) + blocks - 1) / blocks;
}

/*
 * Each block serves a range of hashes, and a key's bits within its block do not depend
 * on the size.  So a block takes the bits of every block whose range overlaps its own.
 */
static void
parquet_unite_resized(const BfLayer *into, const BfLayer *from)
{
	BF_ASSERT(into->bits >= from->bits);
	for (uint64_t block = 0; block < into->bits / BLOCK_BITS; block++)
	{
		uint64_t first = first_hash_of_block(into, block);
		uint64_t last = first_hash_of_block(into, block + 1) - 1;

		for (size_t at = block_offset(from, first << 32);
			 at <= block_offset(from, last << 32); at += BLOCK_BYTES)
			bf_bitwise_or(into->data + block * BLOCK_BYTES, from->data + at,
						  BLOCK_BYTES);
	}
}

/* The bits set in each half of a word, in the low byte of that half. */
BF_INLINE uint64_t
count_halves(uint64_t word)
{
	word -= word >> 1 & UINT64_C(0x5555555555555555);
	word = (word & UINT64_C(0x3333333333333333)) +
		   (word >> 2 & UINT64_C(0x3333333333333333));
	word = (word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
	return word * 0x01010101 >> 24;
}

/* As the blocked kind's, the weight is the sum over blocks of the lanes' product. */
static void
parquet_tally(const BfLayer *layer, const uint8_t *piece, size_t length, BfTally *tally)
{
	uint64_t weight = 0;

	for (size_t at = 0; at < length; at += BLOCK_BYTES)
	{
		uint64_t product = 1;

		for (size_t word = 0; word < BLOCK_BYTES; word += 8)
		{
			uint64_t counts = count_halves(bf_load(piece + at + word, 8));

			product *= (counts & UINT8_MAX) * (counts >> 32);
		}
		weight += product;
	}
	tally->bits_set += bf_kernel->count_bits(piece, length);
	tally->weight += (double) weight;
}

static BfStats
parquet_stats(const BfLayer *layer, const BfTally *tally)
{
	BfLayer stretched = *layer;

	stretched.bits *= STRETCH;
	return bf_block_stats(&stretched, tally, BLOCK_BITS);
}

/* The attribute spares the analyzer a path in xxHash on which the key is null. */
__attribute__((nonnull)) static BfHash
parquet_hash(const uint8_t *key, size_t length, uint32_t seed)
{
	return bf_one_word(XXH64(key, length, 0));
}

/* The size is a zigzag varint: twice the number, seven bits to a byte. */
static size_t
write_size(uint64_t size, uint8_t *bytes)
{
	size_t length = 0;

	for (size *= 2; size >= 0x80; size >>= 7)
		bytes[length++] = (uint8_t) (size | 0x80);
	bytes[length++] = (uint8_t) size;
	return length;
}

static const char *
parquet_read_header(BfFilter *filter, const uint8_t *bytes, size_t size,
					size_t *header_size)
{
	uint8_t shortest[MAX_SIZE_BYTES];
	uint64_t twice = 0;
	size_t at = 1;

	if (bytes[0] != SIZE_FIELD)
		return "The input does not start with a filter's Thrift header. Bare bits, encrypted filters and the withdrawn Murmur3 format cannot be read.";
	do
	{
		if (at == size)
			return BF_SHORT_HEADER;
		twice |= (uint64_t) (bytes[at] & 0x7F) << (7 * (at - 1));
	} while (bytes[at++] & 0x80 && at <= MAX_SIZE_BYTES);
	if (twice == 0 || twice / 2 % BLOCK_BYTES != 0 ||
		write_size(twice / 2, shortest) != at - 1 ||
		memcmp(shortest, bytes + 1, at - 1) != 0)
		return "The size in the header is not a positive multiple of 32 bytes.";

	for (size_t i = 0; i < sizeof(after_size); i++, at++)
	{
		if (at == size)
			return BF_SHORT_HEADER;
		if (bytes[at] != after_size[i])
			return unknown_field[i / UNION_BYTES];
	}
	*header_size = at;
	filter->layers[filter->layer_count++] =
		(BfLayer){.bits = twice * 4, .hashes = LANES, .blocks = 1};
	return NULL;
}

static size_t
parquet_write_header(const BfFilter *filter, uint8_t *bytes)
{
	size_t length = 1 + write_size(bf_layer_bytes(filter->layers), bytes + 1);

	bytes[0] = SIZE_FIELD;
	memcpy(bytes + length, after_size, sizeof(after_size));
	return length + sizeof(after_size);
}

static const BfExchange parquet_exchange = {
	.encodings = 1 << BF_AS_INT32 | 1 << BF_AS_INT64 | 1 << BF_AS_FLOAT |
				 1 << BF_AS_DOUBLE | BF_TEXT_ENCODINGS | 1 << BF_AS_BYTES |
				 1 << BF_AS_UUID | 1 << BF_AS_DATE | 1 << BF_AS_TIME |
				 1 << BF_AS_TIMESTAMP | 1 << BF_AS_TIMESTAMPTZ,
	.hash = parquet_hash,
	.read_header = parquet_read_header,
	.write_header = parquet_write_header,
	.unite_resized = parquet_unite_resized,
};

const BfKind bf_parquet_kind = {
	.code = 6,
	.name = "parquet",
	.width = BF_TWO_WORDS,
	.growth = BF_NEVER_GROWS,
	.plan = parquet_plan,
	.valid_shape = parquet_valid_shape,
	.add = parquet_add,
	.probe = parquet_probe,
	.probe_one = parquet_probe_one,
	.probe_stored = parquet_probe_stored,
	.positions = parquet_positions,
	.tally = parquet_tally,
	.stats = parquet_stats,
	.unite = bf_bitwise_or,
	.intersect = bf_bitwise_and,
	.exchange = &parquet_exchange,
};
