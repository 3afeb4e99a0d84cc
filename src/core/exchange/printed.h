/*
 * printed.h
 *		Integers and uuids as the text that a Redis client sends.
 *
 * The server's output functions write a byte or two at a time, and the hash's wider
 * loads then wait for them, which takes longer than the rest of a probe.  These work
 * on eight characters in a word, the first in its low byte.
 */
#ifndef BF_PRINTED_H
#define BF_PRINTED_H

#include "core/base.h"

/* The room that either function needs. */
#define BF_PRINTED_BYTES 40

#define BF_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/*
 * The eight digits of a number below 10^8, one in each byte.  It is split into two
 * groups of four digits, then four of two, then eight of one.
 */
BF_INLINE uint64_t
bf_eight_digits(uint64_t number)
{
	uint64_t fours = number / 10000 | number % 10000 << 32;
	uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007F0000007F);
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000F000F000F000F);

	return tens | (twos - tens * 10) << 8;
}

/* Returns the length. */
BF_INLINE size_t
bf_print_integer(int64_t value, uint8_t *text)
{
	const uint64_t group = 100000000;
	uint64_t left = value < 0 ? -(uint64_t) value : (uint64_t) value;
	size_t length = value < 0;
	uint64_t lower[2];
	size_t groups = 0;
	uint64_t word;
	unsigned zeros; /* bits of them, before the first digit */

	for (; left >= group && groups < BF_LENGTH(lower); left /= group)
		lower[groups++] = bf_eight_digits(left % group) + BF_EACH_BYTE('0');
	word = bf_eight_digits(left);
	zeros = (unsigned) __builtin_ctzll(word | UINT64_C(1) << 56) & 56;
	word += BF_EACH_BYTE('0');

	text[0] = '-';
	for (; groups > 0; word = lower[--groups], length += 8)
		bf_store(text + length, 8,
				 word >> zeros | lower[groups - 1] << 1 << (63 - zeros));
	bf_store(text + length, 8, word >> zeros);
	return length + 8 - zeros / 8;
}

BF_INLINE uint64_t
bf_eight_hex_digits(const uint8_t *bytes)
{
	uint64_t word = bf_load(bytes, 4);

	word = (word | word << 16) & UINT64_C(0x0000FFFF0000FFFF);
	word = (word | word << 8) & UINT64_C(0x00FF00FF00FF00FF);
	word = (word >> 4 | word << 8) & BF_EACH_BYTE(0x0F);
	return word + BF_EACH_BYTE('0') +
		   ((word + BF_EACH_BYTE(6)) >> 4 & BF_EACH_BYTE(1)) * ('a' - '9' - 1);
}

/* In lower case, in groups of 8, 4, 4, 4 and 12.  Returns the length. */
BF_INLINE size_t
bf_print_uuid(const uint8_t *uuid, uint8_t *text)
{
	const uint64_t hyphen = '-';
	uint64_t second = bf_eight_hex_digits(uuid + 4);
	uint64_t third = bf_eight_hex_digits(uuid + 8);
	uint64_t last = bf_eight_hex_digits(uuid + 12);

	bf_store(text, 8, bf_eight_hex_digits(uuid));
	bf_store(text + 8, 8,
			 hyphen | (second & UINT32_MAX) << 8 | hyphen << 40 | second >> 32 << 48);
	bf_store(text + 16, 8,
			 second >> 48 | hyphen << 16 | (third & UINT32_MAX) << 24 | hyphen << 56);
	bf_store(text + 24, 8, third >> 32 | last << 32);
	bf_store(text + 32, 8, last >> 32);
	return 36;
}

#endif
