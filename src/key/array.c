/*
 * array.c
 *		Hashing an array of keys a batch at a time, and answering for each key.
 */
#include "postgres.h"

#include "core/kernels/kernel.h"
#include "key/private.h"

#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

void
bf_array_argument_init(BfArrayArgument *argument, FunctionCallInfo fcinfo, int position,
					   bool is_array)
{
	bf_key_argument_init(&argument->key, fcinfo, position, is_array);
	if (is_array)
		get_typlenbyvalalign(argument->key.type, &argument->length, &argument->by_value,
							 &argument->alignment);
}

void
bf_key_array_open(BfKeyArray *keys, const BfArrayArgument *argument, Datum datum)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	const bits8 *present = ARR_NULLBITMAP(array);
	int elements = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	int count = present ? 0 : elements;

	for (int i = 0; present != NULL && i < elements; i++)
		count += bf_bit_is_set(present, i);
	*keys = (BfKeyArray){.argument = argument,
						 .array = array,
						 .count = count,
						 .left = count,
						 .next = ARR_DATA_PTR(array)};

	/*
	 * Some readers leave garbage, so a long array gets a context to reset each batch.
	 */
	keys->scratch = CurrentMemoryContext;
	if (count > BF_BATCH)
		keys->scratch = AllocSetContextCreate(CurrentMemoryContext, "bloom filter keys",
											  ALLOCSET_DEFAULT_SIZES);
}

Datum
bf_key_array_peek(const BfKeyArray *keys)
{
	Assert(keys->left > 0);
	return fetch_att(keys->next, keys->argument->by_value, keys->argument->length);
}

/* Inlined, so that the compiler makes a loop for each set of constant arguments. */
static pg_attribute_always_inline void
hash_elements(BfKeyArray *keys, BfKeyReader *reader, BfHashBuffer *buffer, size_t count,
			  BfWidth width, int length, bool by_value, char alignment)
{
	BfHashFunction hash = reader->hash;
	const char *next = keys->next;

	for (size_t i = 0; i < count; i++)
	{
		Datum key = fetch_att(next, by_value, length);
		Size size = att_addlength_pointer(0, length, next);

		next += att_align_nominal(size, alignment);
		bf_put_hash(buffer, width, i,
					width == BF_ONE_WORD ? bf_one_word(hash(reader, key))
										 : reader->wide_hash(reader, key));
	}
	keys->next = next;
}

BfHashes
bf_key_array_next(BfKeyArray *keys, BfKeyReader *reader, BfHashBuffer *buffer)
{
	const BfArrayArgument *element = keys->argument;
	size_t count = Min(keys->left, BF_BATCH);
	BfWidth width = bf_reader_width(reader);
	MemoryContext caller = MemoryContextSwitchTo(keys->scratch);

	CHECK_FOR_INTERRUPTS();
	if (reader->hash == bf_hash_int8)
	{
		bf_kernel->mix((const uint64_t *) keys->next, count, buffer->words);
		keys->next += count * sizeof(int64);
	}
	else if (width == BF_TWO_WORDS)
		hash_elements(keys, reader, buffer, count, BF_TWO_WORDS, element->length,
					  element->by_value, element->alignment);
	else if (element->length == -1 && element->alignment == TYPALIGN_INT)
		hash_elements(keys, reader, buffer, count, BF_ONE_WORD, -1, false,
					  TYPALIGN_INT);
	else
		hash_elements(keys, reader, buffer, count, BF_ONE_WORD, element->length,
					  element->by_value, element->alignment);
	keys->left -= (int) count;

	MemoryContextSwitchTo(caller);
	if (keys->count > BF_BATCH)
		MemoryContextReset(keys->scratch);
	return bf_hashes(buffer->words, count, width);
}

ArrayType *
bf_answer_array(const BfKeyArray *keys)
{
	Size header = ARR_DATA_OFFSET(keys->array);
	ArrayType *answers = palloc0(header + keys->count);

	memcpy(answers, keys->array, header);
	SET_VARSIZE(answers, header + keys->count);
	ARR_ELEMTYPE(answers) = BOOLOID;
	return answers;
}
