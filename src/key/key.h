/*
 * key.h
 *		From SQL values to hashes.
 *
 * A filter's recorded key type decides how a value is read.  A reader is made
 * once for a pair of key type and SQL type, and then hashes without look-ups.
 */
#ifndef BF_KEY_H
#define BF_KEY_H

#include "core/hash.h"
#include "core/hashes.h"
#include "core/key_type.h"
#include "pg/compat.h"

#include "nodes/pg_list.h"

typedef struct BfKeyReader BfKeyReader;

/* Some keys may probe a filter and yet not go into it. */
typedef enum BfKeyUse
{
	BF_TO_PROBE,
	BF_TO_CHANGE
} BfKeyUse;

/* May leave garbage in the current memory context. */
typedef uint64 (*BfHashFunction)(BfKeyReader *reader, Datum key);
typedef BfHash (*BfWideHashFunction)(BfKeyReader *reader, Datum key);

/* Readers with more state start with this. */
struct BfKeyReader
{
	BfHashFunction hash; /* NULL for an encoded key type, whose hash has two words */
	BfWideHashFunction wide_hash; /* set only if `hash` is NULL */
	bool never_fails; /* for a value that is not compressed or out of line */
};

/*
 * Appends the description of a SQL type, or raises an error if it cannot be a
 * key.  An anonymous row is described by its value: with none, returns false.
 */
extern bool bf_describe_key(BfKeyType *key_type, Oid type, Oid collation,
							NullableDatum value);

/* Gives a filter that has had no key a type that a user named, as far as that tells. */
extern void bf_describe_named_type(BfKeyType *key_type, Oid type);

/* The same for another system's filter, or an error if that system has no such type. */
extern void bf_describe_encoded_key(BfKeyType *key_type, Oid type, Oid collation);

/* Appends the start of a row's description, which its fields' must follow. */
extern void bf_describe_row(BfKeyType *key_type, int fields);

extern char *bf_key_type_name(const uint8 *codes);

/*
 * A reader of this SQL type for the described keys, or an error.  It lives in
 * the current memory context, and codes must last as long.
 */
extern BfKeyReader *bf_key_reader(const uint8 *codes, Oid type, Oid collation,
								  BfKeyUse use);

static inline BfWidth
bf_reader_width(const BfKeyReader *reader)
{
	return reader->hash != NULL ? BF_ONE_WORD : BF_TWO_WORDS;
}

/* For a reader whose hash is known to be one word. */
static inline uint64
bf_hash_key(BfKeyReader *reader, Datum key)
{
	Assert(bf_reader_width(reader) == BF_ONE_WORD);
	return reader->hash(reader, key);
}

/* For a reader of either width. */
static inline BfHash
bf_read_hash(BfKeyReader *reader, Datum key)
{
	if (likely(bf_reader_width(reader) == BF_ONE_WORD))
		return bf_one_word(reader->hash(reader, key));
	return reader->wide_hash(reader, key);
}

/* A row's hash starts as its number of fields, and takes each field in turn. */
static inline uint64
bf_hash_field(uint64 row_hash, BfKeyReader *reader, Datum field, bool isnull)
{
	return isnull ? bf_mix(row_hash)
				  : bf_hash_next(row_hash, bf_hash_key(reader, field));
}

/* A C string without the white space around it. */
extern char *bf_trimmed_copy(const char *string, size_t length);

/* A reader with the key type that it was made for. */
typedef struct BfBoundKey
{
	BfKeyReader *reader;
	BfKeyType key_type;
} BfBoundKey;

/* The key argument at one place in a query, and its readers so far. */
typedef struct BfKeyArgument
{
	Oid type; /* of the elements, for an array of keys */
	Oid collation;
	BfKeyUse use; /* BF_TO_PROBE unless it is set after the start */
	MemoryContext context;
	List *bound;
} BfKeyArgument;

extern void bf_key_argument_init(BfKeyArgument *argument, FunctionCallInfo fcinfo,
								 int position, bool is_array);

/* The reader for a filter's key type, or for the key's own if the filter has none. */
extern const BfBoundKey *bf_bind_key(BfKeyArgument *argument, const BfKeyType *key_type,
									 Datum key);

#endif
