/*
 * murmur.c
 *		The members of the MurmurHash family that other systems' filters use.
 */
#include "core/exchange/murmur.h"

BF_INLINE uint64_t
rotate64(uint64_t value, int bits)
{
	return value << bits | value >> (64 - bits);
}

BF_INLINE uint32_t
rotate32(uint32_t value, int bits)
{
	return value << bits | value >> (32 - bits);
}

/*
 * bf_load() for up to eight bytes, in overlapping loads rather than a call to memcpy.
 */
BF_INLINE uint64_t
load_tail(const uint8_t *tail, size_t length)
{
	if (length >= 4)
		return bf_load(tail, 4) | bf_load(tail + length - 4, 4) << (8 * (length - 4));
	if (length == 0)
		return 0;
	return tail[0] | (uint64_t) tail[length / 2] << (8 * (length / 2)) |
		   (uint64_t) tail[length - 1] << (8 * (length - 1));
}

#define MURMUR3_FIRST UINT64_C(0x87c37b91114253d5)
#define MURMUR3_SECOND UINT64_C(0x4cf5ad432745937f)

BF_INLINE uint64_t
scramble_low(uint64_t word)
{
	return rotate64(word * MURMUR3_FIRST, 31) * MURMUR3_SECOND;
}

BF_INLINE uint64_t
scramble_high(uint64_t word)
{
	return rotate64(word * MURMUR3_SECOND, 33) * MURMUR3_FIRST;
}

BF_INLINE uint64_t
avalanche64(uint64_t hash)
{
	hash = (hash ^ hash >> 33) * UINT64_C(0xff51afd7ed558ccd);
	hash = (hash ^ hash >> 33) * UINT64_C(0xc4ceb9fe1a85ec53);
	return hash ^ hash >> 33;
}

BfHash
bf_murmur3_128(const uint8_t *key, size_t length)
{
	uint64_t low = 0;
	uint64_t high = 0;
	size_t left = length;

	for (; left >= 16; key += 16, left -= 16)
	{
		low =
			(rotate64(low ^ scramble_low(bf_load(key, 8)), 27) + high) * 5 + 0x52dce729;
		high = (rotate64(high ^ scramble_high(bf_load(key + 8, 8)), 31) + low) * 5 +
			   0x38495ab5;
	}
	if (left > 8)
		high ^= scramble_high(load_tail(key + 8, left - 8));
	low ^= scramble_low(load_tail(key, BF_MIN(left, 8)));

	high ^= length;
	low = (low ^ length) + high;
	high = avalanche64(high + low);
	low = avalanche64(low) + high;
	return (BfHash){low, low + high};
}

BF_INLINE uint32_t
absorb32(uint32_t hash, uint32_t word)
{
	return rotate32(hash ^ rotate32(word * 0xcc9e2d51, 15) * 0x1b873593, 13) * 5 +
		   0xe6546b64;
}

uint32_t
bf_murmur3_spark(const uint8_t *key, size_t length, uint32_t seed)
{
	uint32_t hash = seed;
	size_t at = 0;

	for (; length - at >= 4; at += 4)
		hash = absorb32(hash, (uint32_t) bf_load(key + at, 4));
	for (; at < length; at++)
		hash = absorb32(hash, (uint32_t) (int8_t) key[at]);

	hash ^= (uint32_t) length;
	hash = (hash ^ hash >> 16) * 0x85ebca6b;
	hash = (hash ^ hash >> 13) * 0xc2b2ae35;
	return hash ^ hash >> 16;
}

uint64_t
bf_murmur2_64(const uint8_t *key, size_t length, uint64_t seed)
{
	const uint64_t factor = UINT64_C(0xc6a4a7935bd1e995);
	uint64_t hash = seed ^ length * factor;

	for (; length >= 8; key += 8, length -= 8)
	{
		uint64_t word = bf_load(key, 8) * factor;

		hash = (hash ^ (word ^ word >> 47) * factor) * factor;
	}
	if (length > 0)
		hash = (hash ^ load_tail(key, length)) * factor;
	hash = (hash ^ hash >> 47) * factor;
	return hash ^ hash >> 47;
}

uint32_t
bf_murmur2_32(const uint8_t *key, size_t length, uint32_t seed)
{
	const uint32_t factor = 0x5bd1e995;
	uint32_t hash = seed ^ (uint32_t) length;

	for (; length >= 4; key += 4, length -= 4)
	{
		uint32_t word = (uint32_t) bf_load(key, 4) * factor;

		hash = hash * factor ^ (word ^ word >> 24) * factor;
	}
	if (length > 0)
		hash = (hash ^ (uint32_t) load_tail(key, length)) * factor;
	hash = (hash ^ hash >> 13) * factor;
	return hash ^ hash >> 15;
}
