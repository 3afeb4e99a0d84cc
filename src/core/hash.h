/*
 * hash.h
 *		The hash functions.  They are part of the storage format: a change here
 *		makes every stored filter miss its keys.
 */
#ifndef BF_HASH_H
#define BF_HASH_H

#include "core/base.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* XXH3's output was not final before 0.8. */
#if XXH_VERSION_NUMBER < 800
#error "xxHash 0.8.0 or later is required"
#endif

/* 2^64 divided by the golden ratio. */
#define BF_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

/* Hashes an integer, or remixes a hash: one step of SplitMix64, a bijection. */
BF_INLINE uint64_t
bf_mix(uint64_t value)
{
	value += BF_GOLDEN;
	value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
	return value ^ (value >> 31);
}

/* Folds the next word of a compound key into the hash of the words before it. */
BF_INLINE uint64_t
bf_hash_next(uint64_t hash, uint64_t word)
{
	return bf_mix(bf_mix(hash) ^ word);
}

BF_INLINE uint64_t
bf_hash_bytes(const void *bytes, size_t length)
{
	return XXH3_64bits(bytes, length);
}

/* The codes for IPv4 and IPv6 vary by platform, so the length stands for them. */
BF_INLINE uint64_t
bf_hash_address(const void *address, size_t length, unsigned prefix_bits)
{
	return bf_hash_next(prefix_bits, bf_hash_bytes(address, length));
}

/* Trailing spaces are dropped because char(n) compares without them. */
BF_INLINE uint64_t
bf_hash_text(const char *utf8, size_t length)
{
	while (length > 0 && utf8[length - 1] == ' ')
		length--;
	return bf_hash_bytes(utf8, length);
}

#endif
