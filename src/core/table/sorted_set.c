/*
 * sorted_set.c
 *		Writing, reading and searching the Elias-Fano code.
 */
#include "core/table/sorted_set.h"

static uint64_t
bits_at(const uint8_t *bytes, unsigned position, unsigned width)
{
	return bf_low_bits(bf_load(bytes + position / 8, 8) >> position % 8, width);
}

static uint64_t
low_part(const uint8_t *bytes, BfSetShape shape, unsigned index)
{
	return bits_at(bytes, shape.bitmap_bits + index * shape.low_width, shape.low_width);
}

void
bf_write_set(uint8_t *bytes, BfSetShape shape, const uint64_t *numbers)
{
	BfBitWriter writer;

	for (unsigned i = 0; i < shape.count; i++)
	{
		unsigned position = (unsigned) (numbers[i] >> shape.low_width) + i;

		BF_ASSERT(position < shape.bitmap_bits &&
				  (i == 0 || numbers[i] > numbers[i - 1]));
		bytes[position / 8] |= (uint8_t) (1 << position % 8);
	}
	writer.at = bytes + shape.bitmap_bits / 8;
	writer.pending = *writer.at;
	writer.count = shape.bitmap_bits % 8;
	for (unsigned i = 0; i < shape.count; i++)
		bf_put_bits(&writer, bf_low_bits(numbers[i], shape.low_width), shape.low_width);
}

unsigned
bf_read_set(const uint8_t *bytes, BfSetShape shape, uint64_t *numbers)
{
	unsigned count = 0;

	for (unsigned start = 0; start < shape.bitmap_bits; start += BF_WORD_BITS)
		for (uint64_t ones = bits_at(bytes, start, BF_WORD_BITS); ones != 0;
			 ones &= ones - 1)
		{
			uint64_t high = start + (unsigned) __builtin_ctzll(ones) - count;

			if (count == shape.count || high >= shape.bitmap_bits - shape.count)
				return count;
			numbers[count] = high << shape.low_width | low_part(bytes, shape, count);
			count++;
		}
	return count;
}

/* The position that follows this many zeros of the bitmap. */
static unsigned
skip_zeros(const uint8_t *bytes, BfSetShape shape, unsigned zeros)
{
	unsigned start = 0;

	for (; zeros > 0 && start < shape.bitmap_bits; start += 32)
	{
		uint32_t word = ~(uint32_t) bf_load(bytes + start / 8, 4);
		unsigned here = (unsigned) __builtin_popcount(word);

		if (here >= zeros)
		{
			while (--zeros > 0)
				word &= word - 1;
			return start + (unsigned) __builtin_ctz(word) + 1;
		}
		zeros -= here;
	}
	return start;
}

bool
bf_set_has(const uint8_t *bytes, BfSetShape shape, uint64_t number)
{
	unsigned high = (unsigned) (number >> shape.low_width);

	for (unsigned index = skip_zeros(bytes, shape, high) - high;
		 index < shape.count && bits_at(bytes, high + index, 1); index++)
		if (low_part(bytes, shape, index) == bf_low_bits(number, shape.low_width))
			return true;
	return false;
}
