/*
 * sorted_set.h
 *		A few numbers of one width, in the Elias-Fano code.
 *
 * Each number is cut in two.  The high parts are a bitmap, with a one for each number
 * and a zero after each possible high part.  The low parts follow as they are.  That
 * takes about two bits more than the logarithm of the mean gap, and a number can be
 * looked for without decoding the others.
 *
 * The bytes need BF_BIT_SLACK more after them.  Any bytes are safe to read.
 */
#ifndef BF_SORTED_SET_H
#define BF_SORTED_SET_H

#include "core/map/bit_codes.h"

#define BF_MAX_SET_WIDTH BF_WORD_BITS

typedef struct BfSetShape
{
	unsigned count;
	unsigned low_width;
	unsigned bitmap_bits;
} BfSetShape;

BF_INLINE unsigned
bf_ceil_log2(uint64_t value)
{
	return value > 1 ? bf_floor_log2(value - 1) + 1 : 0;
}

BF_INLINE BfSetShape
bf_set_shape(unsigned count, unsigned width)
{
	unsigned high_width = BF_MIN(bf_ceil_log2(count), width);

	BF_ASSERT(width <= BF_MAX_SET_WIDTH);
	return (BfSetShape){count, width - high_width, count + (1U << high_width)};
}

BF_INLINE unsigned
bf_set_bytes(BfSetShape shape)
{
	return (shape.bitmap_bits + shape.count * shape.low_width + 7) / 8;
}

/* Writes rising numbers into bytes that are zero. */
extern void bf_write_set(uint8_t *bytes, BfSetShape shape, const uint64_t *numbers);

/* Returns how many it read, which is all unless the bytes are not a set. */
extern unsigned bf_read_set(const uint8_t *bytes, BfSetShape shape, uint64_t *numbers);

extern bool bf_set_has(const uint8_t *bytes, BfSetShape shape, uint64_t number);

#endif
