/*
 * bit_codes.h
 *		Writing and reading numbers in codes of varying length, lowest bit first.
 *
 * Both sides touch whole 64-bit words, so a buffer needs BF_BIT_SLACK bytes past its
 * last bit.  A reader that runs out of bits reads ones, and is then "overrun".
 */
#ifndef BF_BIT_CODES_H
#define BF_BIT_CODES_H

#include "core/base.h"

#define BF_BIT_SLACK 8

/* One load or store is sure to cover this many bits, wherever they start. */
#define BF_WORD_BITS 56

typedef struct BfBitWriter
{
	uint8_t *at;      /* the first byte that is not complete */
	uint64_t pending; /* that byte's bits so far */
	unsigned count;
} BfBitWriter;

typedef struct BfBitReader
{
	const uint8_t *bytes;
	size_t position; /* in bits, as is the size */
	size_t size;
} BfBitReader;

BF_INLINE unsigned
bf_floor_log2(uint64_t value)
{
	return 63 - (unsigned) __builtin_clzll(value | 1);
}

BF_INLINE uint64_t
bf_low_bits(uint64_t value, unsigned width)
{
	return value & ((UINT64_C(1) << width) - 1);
}

BF_INLINE void
bf_put_bits(BfBitWriter *writer, uint64_t value, unsigned width)
{
	BF_ASSERT(width <= BF_WORD_BITS && value >> width == 0);
	writer->pending |= value << writer->count;
	writer->count += width;
	bf_store(writer->at, 8, writer->pending);
	writer->at += writer->count / 8;
	writer->pending >>= writer->count & ~7U;
	writer->count %= 8;
}

BF_INLINE uint64_t
bf_peek_bits(const BfBitReader *reader)
{
	if (__builtin_expect(reader->position > reader->size, 0))
		return UINT64_MAX;
	return bf_load(reader->bytes + reader->position / 8, 8) >> reader->position % 8;
}

BF_INLINE bool
bf_is_overrun(const BfBitReader *reader)
{
	return reader->position > reader->size;
}

BF_INLINE uint64_t
bf_get_bits(BfBitReader *reader, unsigned width)
{
	uint64_t value = bf_low_bits(bf_peek_bits(reader), width);

	reader->position += width;
	return value;
}

/*
 * The Rice code suits the gaps between sorted random numbers: the value's upper part as
 * that many zeros and a one, then its `width` lowest bits.  The width is below 32, and
 * best about the logarithm of the mean gap.
 */
#define BF_RICE_ZEROS (BF_WORD_BITS - 32)

BF_INLINE void
bf_put_rice(BfBitWriter *writer, uint32_t value, unsigned width)
{
	uint32_t zeros = value >> width;

	for (; __builtin_expect(zeros >= BF_RICE_ZEROS, 0); zeros -= BF_RICE_ZEROS)
		bf_put_bits(writer, 0, BF_RICE_ZEROS);
	bf_put_bits(writer, (bf_low_bits(value, width) * 2 + 1) << zeros,
				zeros + 1 + width);
}

BF_INLINE uint64_t
bf_get_rice(BfBitReader *reader, unsigned width)
{
	uint64_t bits = bf_peek_bits(reader);
	uint64_t upper = 0;
	unsigned zeros;

	for (; __builtin_expect(bf_low_bits(bits, BF_RICE_ZEROS) == 0, 0);
		 bits = bf_peek_bits(reader))
	{
		upper += BF_RICE_ZEROS;
		reader->position += BF_RICE_ZEROS;
	}
	zeros = (unsigned) __builtin_ctzll(bits);
	reader->position += zeros + 1 + width;
	return (upper + zeros) << width | bf_low_bits(bits >> (zeros + 1), width);
}

/* The gamma code suits counts that are mostly 1, which takes one bit.  Below 65,536. */
BF_INLINE void
bf_put_gamma(BfBitWriter *writer, uint32_t count)
{
	unsigned width = bf_floor_log2(count);

	bf_put_bits(writer, (bf_low_bits(count, width) * 2 + 1) << width, 2 * width + 1);
}

BF_INLINE uint64_t
bf_get_gamma(BfBitReader *reader)
{
	uint64_t bits = bf_peek_bits(reader);
	unsigned width = (unsigned) __builtin_ctzll(bits | 1 << 16);

	reader->position += 2 * width + 1;
	return UINT64_C(1) << width | bf_low_bits(bits >> (width + 1), width);
}

/*
 * The code for one of `choices` equally likely values, counted from 0.  Unless that is
 * a power of two, the lowest values take `width` bits, and the others one more.
 */
typedef struct BfChoiceCode
{
	unsigned width;
	uint64_t short_values;
} BfChoiceCode;

BF_INLINE BfChoiceCode
bf_choice_code(uint64_t choices)
{
	unsigned width = bf_floor_log2(choices);

	return (BfChoiceCode){width, (UINT64_C(2) << width) - choices};
}

BF_INLINE void
bf_put_choice(BfBitWriter *writer, uint64_t value, BfChoiceCode code)
{
	bool is_high = value >> code.width;

	bf_put_bits(writer, value + (is_high ? code.short_values : 0),
				code.width + (value >= code.short_values));
}

BF_INLINE uint64_t
bf_get_choice(BfBitReader *reader, BfChoiceCode code)
{
	uint64_t bits = bf_peek_bits(reader);
	uint64_t value = bf_low_bits(bits, code.width);
	uint64_t is_long = value >= code.short_values;
	uint64_t is_high = is_long & bits >> code.width;

	reader->position += code.width + is_long;
	return value + (-is_high & ((UINT64_C(1) << code.width) - code.short_values));
}

#endif
