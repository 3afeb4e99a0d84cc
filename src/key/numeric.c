/*
 * numeric.c
 *		The hash of a numeric, which is that of a bigint if it equals one.
 *
 * This is the one place that knows how the server lays a numeric out: a header, then
 * base-10000 digits with no zero at either end.  The layout is private to the server,
 * but it is on disk, so pg_upgrade keeps it fixed.
 *
 * The server's public way to those digits is numeric_send(), which allocates and
 * copies.  Through it, a query that builds or probes a filter of numerics takes two to
 * three times as long.
 */
#include "postgres.h"

#include "key/private.h"

#include "common/int.h"
#include "port/pg_bswap.h"

#define DIGIT_BASE 10000

#define FORM_MASK 0xC000
#define FORM_LONG_NEGATIVE 0x4000
#define FORM_SHORT 0x8000
#define FORM_SPECIAL 0xC000 /* NaN or an infinity, by the next two bits */
#define SPECIAL_MASK 0xF000
#define SHORT_NEGATIVE 0x2000
#define SHORT_WEIGHT_SIGN 0x0040
#define SHORT_WEIGHT_MASK 0x003F

typedef struct Decimal
{
	bool negative;
	int weight; /* the power of 10000 of the first digit */
	int count;
	const char *digits;
} Decimal;

/* The words may be unaligned. */
static inline uint16
word_at(const char *words, size_t index)
{
	uint16 word;

	memcpy(&word, words + index * sizeof(word), sizeof(word));
	return word;
}

/* The absolute value.  Returns false if it is not whole, or does not fit 64 bits. */
static inline bool
as_magnitude(const Decimal *number, uint64 *result)
{
	uint64 value = 0;

	if (number->count > number->weight + 1)
		return false;
	for (int i = 0; i <= number->weight; i++)
	{
		uint64 digit = i < number->count ? word_at(number->digits, i) : 0;

		if (pg_mul_u64_overflow(value, DIGIT_BASE, &value) ||
			pg_add_u64_overflow(value, digit, &value))
			return false;
	}
	*result = value;
	return true;
}

static bool
as_bigint(const Decimal *number, int64 *result)
{
	uint64 magnitude = 0;

	if (number->count > 0 && (!as_magnitude(number, &magnitude) ||
							  magnitude > (uint64) PG_INT64_MAX + number->negative))
		return false;
	*result = (int64) (number->negative ? -magnitude : magnitude);
	return true;
}

static uint64
hash_digits(const Decimal *number)
{
	size_t length = number->count * sizeof(uint16);
#ifdef WORDS_BIGENDIAN
	uint16 *swapped = palloc(length);

	for (int i = 0; i < number->count; i++)
		swapped[i] = pg_bswap16(word_at(number->digits, i));
	return bf_hash_bytes(swapped, length);
#else
	return bf_hash_bytes(number->digits, length);
#endif
}

/* Returns the header of NaN or an infinity, and otherwise 0. */
static inline uint16
read_decimal(Datum key, Decimal *number)
{
	BfText stored = bf_varlena_text(key);
	uint16 header = word_at(stored.data, 0);
	size_t header_words = 1;

	if ((header & FORM_MASK) == FORM_SPECIAL)
		return header & SPECIAL_MASK;
	if ((header & FORM_MASK) == FORM_SHORT)
	{
		number->negative = (header & SHORT_NEGATIVE) != 0;
		number->weight = (header & SHORT_WEIGHT_MASK) - (header & SHORT_WEIGHT_SIGN);
	}
	else
	{
		number->negative = (header & FORM_MASK) == FORM_LONG_NEGATIVE;
		number->weight = (int16) word_at(stored.data, header_words++);
	}
	Assert(stored.length >= header_words * sizeof(uint16));
	number->digits = stored.data + header_words * sizeof(uint16);
	number->count = (int) (stored.length / sizeof(uint16) - header_words);
	return 0;
}

bool
bf_numeric_as_bigint(Datum key, int64 *result)
{
	Decimal number = {0};

	*result = 0;
	return read_decimal(key, &number) == 0 && as_bigint(&number, result);
}

bool
bf_numeric_as_unsigned(Datum key, uint64 *result)
{
	Decimal number = {0};

	return read_decimal(key, &number) == 0 && !number.negative &&
		   as_magnitude(&number, result);
}

uint64
bf_hash_numeric(Datum key)
{
	Decimal number = {0};
	uint16 special = read_decimal(key, &number);
	int64 whole = 0;

	if (special != 0)
		return bf_hash_next(special, 0);
	if (as_bigint(&number, &whole))
		return bf_mix((uint64) whole);
	return bf_hash_next((uint64) ((int64) number.weight * 2 + number.negative),
						hash_digits(&number));
}
