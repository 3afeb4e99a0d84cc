/*
 * double_hash.h
 *		The textbook bit array as Guava, Spark and RedisBloom address it: a key's
 *		bits are a start and multiples of a step, modulo the size.
 */
#ifndef BF_DOUBLE_HASH_H
#define BF_DOUBLE_HASH_H

#include "core/exchange/exchange.h"
#include "core/kinds/bit_array.h"
#include "core/kinds/bitwise.h"

/* How the sum is brought into range.  It is the low byte of a layer's layout. */
typedef enum BfWalk
{
	/* From the halves of the first word, in 32 bits, flipped if negative. */
	BF_WALK_31 = 0,
	/* From the two words, without the sign bit. */
	BF_WALK_63 = 1,
	/* From the halves of the first word, in 64 bits, flipped if negative. */
	BF_WALK_SPARK = 2,
	/*
	 * From the two words, cut to as many bits as the layout's next byte says, if any.
	 */
	BF_WALK_64 = 3
} BfWalk;

/* Sets the fewest 64-bit words that hold the layer's capacity within its limit. */
extern void bf_double_hash_plan(BfLayer *layer);

/* For the formats that count 64-bit words: reads both counts, which are signed. */
extern const char *bf_double_hash_shape(BfFilter *filter, BfWalk walk, int32_t hashes,
										int32_t words);
extern bool bf_double_hash_valid(const BfLayer *layer, unsigned unit);

/* Sets a key's bits, and returns whether any was clear. */
extern bool bf_double_hash_add_one(const BfLayer *layer, BfHash hash);

extern void bf_double_hash_add(const BfLayer *layer, BfHashes hashes);
extern void bf_double_hash_probe(const BfLayer *layer, BfHashes hashes, uint8_t *found);
extern bool bf_double_hash_probe_one(const BfLayer *layer, BfHash hash);
extern bool bf_double_hash_probe_stored(const BfLayer *layer, BfHash hash,
										BfFetch fetch, void *source);
extern void bf_double_hash_prefetch(const BfLayer *layer, BfHashes hashes);
extern int bf_double_hash_positions(const BfLayer *layer, BfHash hash,
									uint64_t *positions);
extern BfStats bf_double_hash_stats(const BfLayer *layer, const BfTally *tally);

/* The part of a BfKind that the three have in common. */
#define BF_DOUBLE_HASH_FUNCTIONS                                                       \
	.add = bf_double_hash_add, .probe = bf_double_hash_probe,                          \
	.probe_one = bf_double_hash_probe_one,                                             \
	.probe_stored = bf_double_hash_probe_stored,                                       \
	.positions = bf_double_hash_positions, .tally = bf_tally_bits,                     \
	.stats = bf_double_hash_stats, .prefetch = bf_double_hash_prefetch,                \
	.unite = bf_bitwise_or, .intersect = bf_bitwise_and

/* Java writes big-endian. */
BF_INLINE int32_t
bf_load_java_int(const uint8_t *from)
{
	return (int32_t) __builtin_bswap32((uint32_t) bf_load(from, 4));
}

BF_INLINE void
bf_store_java_int(uint8_t *to, uint64_t value)
{
	bf_store(to, 4, __builtin_bswap32((uint32_t) value));
}

#endif
