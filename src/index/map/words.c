/*
 * words.c
 *		bloom_words, which cuts text into the keys for a search of logs.
 *
 * A recheck calls it for every row of a page, so it writes the array in place.
 */
#include "postgres.h"

#include "pg/compat.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/memutils.h"

/* The text between checks for a cancel. */
#define PIECE_BYTES 65536

/*
 * In a server's encoding, every byte of a character outside ASCII has its high bit set.
 */
static inline bool
is_word_byte(uint8 byte)
{
	return (uint8) ((byte | 0x20) - 'a') < 26 || (uint8) (byte - '0') < 10 ||
		   byte == '_' || IS_HIGHBIT_SET(byte);
}

/* Counts the words, and gives a bound on the bytes that they take as elements. */
static Size
count_words(const uint8 *bytes, Size length, Size *element_bytes)
{
	Size words = length > 0 && is_word_byte(bytes[0]);

	for (Size start = 1; start < length; start += PIECE_BYTES)
	{
		Size end = Min(start + PIECE_BYTES, length);
		uint32 starts = 0;

		CHECK_FOR_INTERRUPTS();
		for (Size i = start; i < end; i++)
			starts += is_word_byte(bytes[i]) & !is_word_byte(bytes[i - 1]);
		words += starts;
	}
	/* Each has a header and up to three bytes of padding, less the space after it. */
	*element_bytes = length + 1 + words * (VARHDRSZ + 2);
	return words;
}

BF_SQL_FUNCTION(bf_sql_words);
Datum
bf_sql_words(PG_FUNCTION_ARGS)
{
	const text *string = PG_GETARG_TEXT_PP(0);
	const uint8 *at = (const uint8 *) VARDATA_ANY(string);
	const uint8 *end = at + VARSIZE_ANY_EXHDR(string);
	Size element_bytes;
	Size words = count_words(at, end - at, &element_bytes);
	ArrayType *array;
	char *element;

	if (words == 0)
		PG_RETURN_ARRAYTYPE_P(construct_empty_array(TEXTOID));
	if (words > MaxArraySize ||
		!AllocSizeIsValid(ARR_OVERHEAD_NONULLS(1) + element_bytes))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("text has too many words for an array"));
	array = palloc0(ARR_OVERHEAD_NONULLS(1) + element_bytes);
	array->ndim = 1;
	array->elemtype = TEXTOID;
	ARR_DIMS(array)[0] = (int) words;
	ARR_LBOUND(array)[0] = 1;

	for (element = ARR_DATA_PTR(array); words > 0; words--)
	{
		char *next = element + VARHDRSZ;

		CHECK_FOR_INTERRUPTS();
		while (!is_word_byte(*at))
			at++;
		while (at < end && is_word_byte(*at))
			*next++ = (char) *at++;
		SET_VARSIZE(element, next - element);
		element += INTALIGN(next - element);
	}
	SET_VARSIZE(array, element - (char *) array);
	PG_RETURN_ARRAYTYPE_P(array);
}
