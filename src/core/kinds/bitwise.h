/*
 * bitwise.h
 *		Union and intersection for the kinds that are plain arrays of bits.
 */
#ifndef BF_BITWISE_H
#define BF_BITWISE_H

#include "core/base.h"

static inline void
bf_bitwise_or(uint8_t *restrict into, const uint8_t *restrict from, size_t length)
{
	for (size_t i = 0; i < length; i++)
		into[i] |= from[i];
}

static inline void
bf_bitwise_and(uint8_t *restrict into, const uint8_t *restrict from, size_t length)
{
	for (size_t i = 0; i < length; i++)
		into[i] &= from[i];
}

#endif
