/*
 * array.h
 *		Hashing an array of keys a batch at a time, and answering for each key.
 */
#ifndef BF_KEY_ARRAY_H
#define BF_KEY_ARRAY_H

#include "key/key.h"

#include "utils/array.h"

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

#endif
