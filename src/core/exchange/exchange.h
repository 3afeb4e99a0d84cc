/*
 * exchange.h
 *		The kinds that are other systems' filters, and their formats.
 *
 * Parquet, Guava, Spark and Redis each have a Bloom filter of their own.  A filter of
 * one of these kinds has the very bits that its system would set, so it can be imported
 * with bf_import_head() and exported with bf_export_head().
 *
 * A key is first encoded in the bytes that the system would hash, and bf_hash_encoded()
 * then gives a hash of two words.  The filter's key type records the encoding.  Filters
 * of these kinds always have such an encoded key type, and no other filter has one.
 */
#ifndef BF_EXCHANGE_H
#define BF_EXCHANGE_H

#include "core/filter.h"

/*
 * As a hash's second word, this marks a key that the system's type cannot hold.  Such a
 * key may be probed, but adding it is an error.
 */
#define BF_UNFIT_KEY UINT64_C(0x5be1a7c3d2f40e69)

/*
 * Floats that are equal in SQL can have different bytes.  Only Parquet has floats, and
 * its own hash needs just the first word.  So for a zero, the second word is the hash
 * of the zero with the other sign.  For a NaN, which has too many forms to try, it is
 * this mark, and every layer matches.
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
	BF_AS_NAME = 14, /* these three are UTF-8 too: see BF_KEY_NAME */
	BF_AS_TEXT_OR_NAME = 15,
	BF_AS_LEGACY_NAME = 16,
	BF_ENCODINGS
} BfEncoding;

#define BF_TEXT_ENCODINGS                                                              \
	(1 << BF_AS_UTF8 | 1 << BF_AS_NAME | 1 << BF_AS_TEXT_OR_NAME |                     \
	 1 << BF_AS_LEGACY_NAME)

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
	BfHash (*hash)(const uint8_t *key, size_t length, uint32_t seed);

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
	 * For a kind that grows by its own rules: its way to add keys, its first layer's
	 * share of the target, and a function that updates a layer's record after a merge.
	 */
	BfStatus (*add)(BfFilter *filter, BfHashes hashes, const BfHost *host);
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

/* Whether the kind's system has keys that are encoded in this way. */
BF_INLINE bool
bf_has_encoding(const BfKind *kind, unsigned encoding)
{
	BF_ASSERT(bf_has_encoded_keys(kind));
	return encoding < BF_ENCODINGS && (kind->exchange->encodings >> encoding & 1);
}

/* The hash of a key's encoded bytes.  The seed is that of the filter's key type. */
BF_INLINE BfHash
bf_hash_encoded(const BfKind *kind, const void *bytes, size_t length, uint32_t seed)
{
	BF_ASSERT(bf_has_encoded_keys(kind));
	return kind->exchange->hash(bytes, length, seed);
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

/* Adds at most BF_BATCH hashes to a filter that has a layer. */
extern BfStatus bf_exchange_add(BfFilter *filter, BfHashes hashes, const BfHost *host);

/*
 * Checks another system's bytes, and makes the filter their head: the layers' data is
 * in place, and not yet in our order.  Returns NULL, or a sentence on what is wrong.
 * expected_size is what the header describes, or 0 if it cannot be read.
 */
extern const char *bf_import_head(BfFilter *filter, const BfKind *kind,
								  const uint8_t *bytes, size_t size,
								  uint64_t *expected_size);

/*
 * Writes the header of the filter in its system's format, and returns its length, which
 * is at most BF_MAX_EXCHANGE_HEADER.  Each layer's bits follow it.
 */
extern size_t bf_export_head(const BfFilter *filter, uint8_t *bytes);

/* Copies a layer's bits from the kind's system, or to it. */
extern void bf_exchange_bits(const BfKind *kind, const BfLayer *layer, uint8_t *to);

#endif
