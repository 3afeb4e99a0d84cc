/*
 * key.h
 *		From SQL values to hashes.
 *
 * This is the only header of src/key that other folders include.  Its one rule is that
 * values which are equal in SQL get the same hash, on every server.
 *
 * A filter stores a description of its keys, a BfKeyType, which is made from the SQL
 * type of the first one.  That description decides how each later key is read.  To hash
 * keys, make a reader for the description and the keys' SQL type, and call
 * bf_hash_key() for each.  Making the reader checks that the two go together, and does
 * the catalog look-ups.  A SQL function keeps its readers in a BfKeyArgument.
 *
 * A parameter named `codes` points at a description, or at that of a field within one.
 */
#ifndef BF_KEY_H
#define BF_KEY_H

#include "core/hash.h"
#include "core/hashes.h"
#include "core/key_type.h"
#include "pg/compat.h"

#include "nodes/pg_list.h"
#include "utils/array.h"

typedef struct BfKeyReader BfKeyReader;

/* A citext key, for one, may probe a filter of text but not go into it. */
typedef enum BfKeyUse
{
	BF_TO_PROBE,
	BF_TO_CHANGE
} BfKeyUse;

/* May leave garbage in the current memory context. */
typedef uint64 (*BfHashFunction)(BfKeyReader *reader, Datum key);
typedef BfHash (*BfWideHashFunction)(BfKeyReader *reader, Datum key);

/* A reader that needs more state is a struct whose first member is this. */
struct BfKeyReader
{
	BfHashFunction hash; /* NULL for an encoded key type, whose hash has two words */
	BfWideHashFunction wide_hash; /* set only if `hash` is NULL */
	bool never_fails; /* raises no error, unless a value is compressed or out of line */
};

/* Why a SQL type could not be described. */
typedef enum BfKeyFault
{
	BF_NO_FAULT,
	BF_FAULT_TYPE,         /* it cannot be a key */
	BF_FAULT_COLLATION,    /* its collation is not deterministic */
	BF_FAULT_TOO_WIDE,     /* a description has no room for so many fields */
	BF_FAULT_ANONYMOUS_ROW /* only a value tells its fields, and none was given */
} BfKeyFault;

/* A key, or a field at any depth within it. */
typedef struct BfKeyPart
{
	Oid type; /* never a domain */
	Oid collation;
	char *field; /* the field's name, or NULL for the whole key */
} BfKeyPart;

/*
 * Appends the description of a SQL type.  The value is needed only for an anonymous
 * row.  After a fault the description is of no use, and `culprit` says where the fault
 * lies.
 */
extern BfKeyFault bf_try_describe_key(BfKeyType *key_type, Oid type, Oid collation,
									  NullableDatum value, BfKeyPart *culprit);

/* Raises the error for a fault. */
extern void bf_report_key_fault(BfKeyFault fault,
								const BfKeyPart *culprit) pg_attribute_cold;

/* Does both, but returns false for an anonymous row that has no value. */
extern bool bf_describe_key(BfKeyType *key_type, Oid type, Oid collation,
							NullableDatum value);

/* Records a type that the user named, in a filter that has had no key yet. */
extern void bf_describe_named_type(BfKeyType *key_type, Oid type);

/* The same for another system's filter, or an error if that system has no such type. */
extern void bf_describe_encoded_key(BfKeyType *key_type, Oid type, Oid collation);

/* Starts an empty description as that of a row.  Describe each of its fields next. */
extern void bf_describe_row(BfKeyType *key_type, int fields);

static inline int
bf_described_fields(const uint8 *codes)
{
	Assert(codes[0] == BF_KEY_ROW);
	return codes[1];
}

/* The description of one field of a described row, counted from 0. */
extern const uint8 *bf_field_codes(const uint8 *codes, int field);

extern char *bf_key_type_name(const uint8 *codes);

/* Whether the type is citext, or a domain over it. */
extern bool bf_is_citext(Oid type);

/* A fingerprint of how this database folds letter case, on which citext's = depends. */
extern uint64 bf_case_folding(void);

/*
 * Whether both types are keys other than rows, and either can probe a filter of the
 * other just as the = between them compares.
 */
extern bool bf_keys_compare_alike(Oid a, Oid b);

/* Whether a value of this type gives the same text under any settings. */
extern bool bf_prints_immutably(Oid type);

/*
 * A reader of this SQL type for the described keys, or an error.  It lives in the
 * current memory context, and codes must last as long.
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

/*
 * Whether bf_key_reader() is sure to take this SQL type for the described keys.  It may
 * take others too.
 */
extern bool bf_key_surely_fits(const BfKeyType *key_type, Oid type, Oid collation);

/* A row's hash starts as its number of fields, and takes each field in turn. */
static inline uint64
bf_hash_field(uint64 row_hash, BfKeyReader *reader, Datum field, bool isnull)
{
	return isnull ? bf_mix(row_hash)
				  : bf_hash_next(row_hash, bf_hash_key(reader, field));
}

/* Equal numerics hash equally, whatever their scales, and as an equal integer does. */
extern uint64 bf_hash_numeric(Datum key);

/*
 * Strings are hashed as UTF-8, and one with no such form raises an error.  Returns
 * false if that might happen to this key, which must not be a row, nor text to be
 * parsed.
 */
extern bool bf_surely_has_utf8(const uint8 *codes, Oid type, Datum key);

/* A key, or one of its fields, for a caller that goes on to look for it in a table. */
typedef struct BfKeyValue
{
	Datum datum;
	Oid type; /* never a domain */
	bool isnull;
} BfKeyValue;

/*
 * Converts a value so that a btree on a column of this type and description can search
 * by it.  It becomes NULL if no value of the column equals it.  The value must not be
 * NULL, and must have been hashed for the description, which shows that its type fits.
 */
extern BfKeyValue bf_read_as(BfKeyValue value, Oid type, const uint8 *codes);

/* The values of a row that has this many fields. */
extern BfKeyValue *bf_split_row(BfKeyValue row, int fields);

/* A C string without the white space around it. */
extern char *bf_trimmed_copy(const char *string, size_t length);

/* A reader with the key type that it was made for. */
typedef struct BfBoundKey
{
	BfKeyReader *reader;
	BfKeyType key_type;
} BfBoundKey;

/* The key argument of one call in a query.  Its filters may differ in key type. */
typedef struct BfKeyArgument
{
	Oid type; /* of the elements, for an array of keys */
	Oid collation;
	BfKeyUse use; /* starts as BF_TO_PROBE, and the caller may change it */
	MemoryContext context;
	List *bound; /* a BfBoundKey for each key type met so far */
} BfKeyArgument;

extern void bf_key_argument_init(BfKeyArgument *argument, FunctionCallInfo fcinfo,
								 int position, bool is_array);

/* The reader for a filter's key type, or for the key's own if the filter has none. */
extern const BfBoundKey *bf_bind_key(BfKeyArgument *argument, const BfKeyType *key_type,
									 Datum key);

/* Hashing an array of keys a batch at a time, and answering for each. */

/* An array argument at one place in a query.  For a single key, only `key` is set. */
typedef struct BfArrayArgument
{
	BfKeyArgument key;
	int16 length;
	bool by_value;
	char alignment;
} BfArrayArgument;

/* The keys of one array.  NULL elements are passed over. */
typedef struct BfKeyArray
{
	const BfArrayArgument *argument;
	ArrayType *array;
	int count; /* of keys that are not NULL */
	int left;
	const char *next;
	MemoryContext scratch;
} BfKeyArray;

extern void bf_array_argument_init(BfArrayArgument *argument, FunctionCallInfo fcinfo,
								   int position, bool is_array);
extern void bf_key_array_open(BfKeyArray *keys, const BfArrayArgument *argument,
							  Datum datum);

/* The key that is next.  There must be one. */
extern Datum bf_key_array_peek(const BfKeyArray *keys);

/* Hashes up to BF_BATCH more keys into the buffer.  At the end there are none. */
extern BfHashes bf_key_array_next(BfKeyArray *keys, BfKeyReader *reader,
								  BfHashBuffer *buffer);

/*
 * A boolean array with the shape and the NULLs of the keys.  Its data is a byte
 * for each key that is not NULL, in order, and starts as false.
 */
extern ArrayType *bf_answer_array(const BfKeyArray *keys);

static inline bool
bf_key_array_has_null(const BfKeyArray *keys)
{
	return array_contains_nulls(keys->array);
}

/*
 * Hashing values so that those which an operator calls equal hash equally.
 *
 * These hashes are for maps and join filters, which never leave their server.  So they
 * can use the hash function that the server has for the operator, and take any type.
 * The commonest types are hashed here instead.  That is faster, and the server's hash
 * of a bigint folds its halves together, so that ids with a structure would collide.
 */

typedef struct BfValueHasher BfValueHasher;

/* May leave garbage in the current memory context.  The caller mixes the result. */
typedef uint64 (*BfValueHash)(BfValueHasher *hasher, Datum value);

struct BfValueHasher
{
	BfValueHash hash;
	int scheme; /* hashers of one scheme agree across types */
	Oid collation;
	FmgrInfo function;
};

/* For the values of an equality's left side.  Returns false if it has no hash. */
extern bool bf_init_value_hasher(BfValueHasher *hasher, Oid equality, Oid collation);

/* For the right side of an equality.  Returns false if no hash would agree. */
extern bool bf_init_matching_hasher(BfValueHasher *hasher, const BfValueHasher *left,
									Oid equality);

/* Whether the values are integers, or times that are stored as such. */
extern bool bf_hashes_integers(const BfValueHasher *hasher);

/* Whether a short value takes only a few nanoseconds. */
extern bool bf_hashes_quickly(const BfValueHasher *hasher);

static inline uint64
bf_hash_value(BfValueHasher *hasher, Datum value)
{
	return hasher->hash(hasher, value);
}

/*
 * The same for many values, of which those that are not present get any hash.  It
 * resets the current memory context.
 */
extern void bf_hash_values(BfValueHasher *hasher, const Datum *values,
						   const uint8 *is_present, int count, uint64 *hashes);

#endif
