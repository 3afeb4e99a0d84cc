/*
 * exchange.h
 *		The kinds that are other systems' filters, and their formats.
 *
 * Such a kind must hash a key as its system does, which can take 128 bits.  So the
 * "hash" that its functions take is the address of a digest: two words that whoever
 * hashed the key holds meanwhile.  A list that outlasts that holds the words.
 *
 * Its filters always have an encoded key type, and no other filter has one.
 */
#ifndef BF_EXCHANGE_H
#define BF_EXCHANGE_H

#include "core/filter.h"

#define BF_DIGEST_WORDS 2

/* As a digest's second word: the system's type has no such key, so it cannot be added.
 */
#define BF_UNFIT_KEY UINT64_C(0x5be1a7c3d2f40e69)

/*
 * Only Parquet has floats, and it hashes to one word.  The second is 0, the hash of
 * an equal key with other bytes, or this if there are too many of those to try.
 */
#define BF_ANY_KEY 1

/* How a key becomes the bytes that are hashed.  Binary numbers are little-endian. */
typedef enum BfEncoding
{
	BF_AS_UNKNOWN = 0, /* until the first key */
	BF_AS_INT32 = 1,
	BF_AS_INT64 = 2,
	BF_AS_DIGITS = 3,
	BF_AS_FLOAT = 4,
	BF_AS_DOUBLE = 5,
	BF_AS_UTF8 = 6,
	BF_AS_BYTES = 7,
	BF_AS_UUID = 8,
	BF_AS_UUID_TEXT = 9,
	BF_AS_DATE = 10,
	BF_AS_TIME = 11,
	BF_AS_TIMESTAMP = 12,
	BF_AS_TIMESTAMPTZ = 13,
	BF_AS_NAME = 14, /* these two are UTF-8 too: see BF_KEY_NAME */
	BF_AS_TEXT_OR_NAME = 15,
	BF_ENCODINGS
} BfEncoding;

#define BF_TEXT_ENCODINGS (1 << BF_AS_UTF8 | 1 << BF_AS_NAME | 1 << BF_AS_TEXT_OR_NAME)

/* The bytes of an encoded key type.  The first is BF_KEY_ENCODED. */
enum
{
	BF_ENCODED_KIND = 1,
	BF_ENCODED_SEED = 2,
	BF_ENCODED_AS = 6,
	BF_ENCODED_BYTES
};

#define BF_MAX_EXCHANGE_HEADER 4096

/* Gives `into` the keys of a layer of another size. */
typedef void (*BfUniteResized)(const BfLayer *into, const BfLayer *from);

typedef struct BfExchange
{
	uint32_t encodings; /* 1 << BfEncoding, for each that the system has */
	void (*digest)(const uint8_t *key, size_t length, uint32_t seed, uint64_t *digest);

	/* Whether the filter's keys can have a seed other than 0.  NULL for never. */
	bool (*valid_seed)(const BfFilter *filter, uint32_t seed);

	/*
	 * The format is a header and then each layer's bits.  read_header gives the filter
	 * its layers, with no data, and returns NULL or a sentence on what is wrong.
	 */
	const char *(*read_header)(BfFilter *filter, const uint8_t *bytes, size_t size,
							   size_t *header_size);
	size_t (*write_header)(const BfFilter *filter, uint8_t *bytes);
	bool big_endian; /* the bits are in 64-bit words of that order */

	BfUniteResized unite_resized; /* NULL if only layers of one shape can merge */

	/*
	 * For a system whose filters grow, and so can have several layers: its way to add
	 * keys, its first layer's share of the target, and what follows a merge of layers.
	 */
	BfStatus (*add)(BfFilter *filter, const uint64_t *hashes, size_t count,
					const BfHost *host);
	double first_share;
	void (*merged)(BfLayer *into, const BfLayer *from);
} BfExchange;

extern const BfKind bf_parquet_kind;
extern const BfKind bf_guava_kind;
extern const BfKind bf_spark_kind;
extern const BfKind bf_redis_kind;

/* These four, then NULL.  They are not in bf_kinds. */
extern const BfKind *const bf_exchange_kinds[];

#define BF_SHORT_HEADER "The input ends inside its header."

BF_INLINE uint64_t
bf_digest_as_hash(const uint64_t *digest)
{
	return (uintptr_t) digest;
}

BF_INLINE const uint64_t *
bf_hash_as_digest(uint64_t hash)
{
	return (const uint64_t *) (uintptr_t) hash;
}

/* Whether the kind's system knows only filters of one layer. */
BF_INLINE bool
bf_cannot_grow(const BfKind *kind)
{
	return kind->exchange != NULL && kind->exchange->add == NULL;
}

BF_INLINE uint32_t
bf_encoded_seed(const uint8_t *codes)
{
	return (uint32_t) bf_load(codes + BF_ENCODED_SEED, 4);
}

/* Whether the filter has had its first key, or been told its type. */
BF_INLINE bool
bf_key_type_is_known(const BfKeyType *key_type)
{
	return key_type->length > 0 && (key_type->codes[0] != BF_KEY_ENCODED ||
									key_type->codes[BF_ENCODED_AS] != BF_AS_UNKNOWN);
}

/* Whether equal keys can set different bits, as a float's zeros and NaNs do. */
BF_INLINE bool
bf_equal_keys_differ(const BfKeyType *key_type)
{
	return key_type->length > 0 && key_type->codes[0] == BF_KEY_ENCODED &&
		   (key_type->codes[BF_ENCODED_AS] == BF_AS_FLOAT ||
			key_type->codes[BF_ENCODED_AS] == BF_AS_DOUBLE);
}

/* The key type of a filter of this kind that has had no key. */
extern void bf_init_key_type(BfKeyType *key_type, const BfKind *kind);
extern bool bf_valid_encoded_key_type(const BfFilter *filter);

/* Turns at most BF_BATCH words of a list into hashes, and returns how many. */
extern size_t bf_listed_hashes(const BfKind *kind, const uint64_t *words, size_t count,
							   uint64_t *hashes);

/* Adds at most BF_BATCH hashes to a filter that has a layer. */
extern BfStatus bf_exchange_add(BfFilter *filter, const uint64_t *hashes, size_t count,
								const BfHost *host);

/*
 * Checks another system's bytes, and makes the filter their head: the layers' data is
 * in place, and not yet in our order.  Returns NULL, or a sentence on what is wrong.
 * expected_size is what the header describes, or 0 if it cannot be read.
 */
extern const char *bf_import_head(BfFilter *filter, const BfKind *kind,
								  const uint8_t *bytes, size_t size,
								  uint64_t *expected_size);

/* Copies a layer's bits from the kind's system, or to it. */
extern void bf_exchange_bits(const BfKind *kind, const BfLayer *layer, uint8_t *to);

#endif
