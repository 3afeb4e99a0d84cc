/*
 * base.h
 *		Byte order, wide multiplication and memory, for all of the core.
 */
#ifndef BF_BASE_H
#define BF_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The core's invariants are checked if it is compiled with -DBF_ASSERTIONS. */
#ifdef BF_ASSERTIONS
#undef NDEBUG /* which some servers' flags define */
#include <assert.h>
#define BF_ASSERT(condition) assert(condition)
#else
#define BF_ASSERT(condition) ((void) 0)
#endif

#define BF_INLINE static inline __attribute__((always_inline))
#define BF_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define BF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BF_MAX(a, b) ((a) > (b) ? (a) : (b))

/*
 * What the core needs from its caller.  alloc returns zeroed bytes, and does not return
 * on failure.  poll is called now and then during long work, and may cancel that work
 * by not returning.
 */
typedef struct BfHost
{
	void *(*alloc)(void *context, size_t size);
	void (*free)(void *pointer);
	void (*poll)(void);
	void *context;
} BfHost;

/* Converts between the machine's byte order and little-endian. */
BF_INLINE uint64_t
bf_le64(uint64_t value)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	return __builtin_bswap64(value);
#else
	return value;
#endif
}

/* Reads a little-endian unsigned integer of up to eight bytes. */
BF_INLINE uint64_t
bf_load(const uint8_t *from, size_t width)
{
	uint64_t value = 0;

	BF_ASSERT(width <= sizeof(value));
	memcpy(&value, from, width);
	return bf_le64(value);
}

BF_INLINE void
bf_store(uint8_t *to, size_t width, uint64_t value)
{
	BF_ASSERT(width <= sizeof(value));
	value = bf_le64(value);
	memcpy(to, &value, width);
}

BF_INLINE uint64_t
bf_double_bits(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

BF_INLINE double
bf_bits_double(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* Maps a uniform 64-bit value onto [0, range): the high half of the product. */
BF_INLINE uint64_t
bf_scale(uint64_t value, uint64_t range)
{
#ifdef __SIZEOF_INT128__
	return (uint64_t) (((unsigned __int128) value * range) >> 64);
#else
	uint64_t low = (value & UINT32_MAX) * (range & UINT32_MAX);
	uint64_t middle = (value >> 32) * (range & UINT32_MAX) + (low >> 32);
	uint64_t other = (value & UINT32_MAX) * (range >> 32) + (middle & UINT32_MAX);

	return (value >> 32) * (range >> 32) + (middle >> 32) + (other >> 32);
#endif
}

#endif
