/*
 * murmur.h
 *		The members of the MurmurHash family that other systems' filters use.
 */
#ifndef BF_MURMUR_H
#define BF_MURMUR_H

#include "core/hashes.h"

/* MurmurHash3_x64_128 with seed 0. */
extern BfHash bf_murmur3_128(const uint8_t *key, size_t length);

/*
 * MurmurHash3_x86_32, but as in Spark each leftover byte is a signed word of its own.
 */
extern uint32_t bf_murmur3_spark(const uint8_t *key, size_t length, uint32_t seed);

/* MurmurHash64A and MurmurHash2. */
extern uint64_t bf_murmur2_64(const uint8_t *key, size_t length, uint64_t seed);
extern uint32_t bf_murmur2_32(const uint8_t *key, size_t length, uint32_t seed);

#endif
