/*
 * portable.c
 *		The kernel in plain C, for any processor and byte order.
 */
#include "core/kernels/block.h"

#define KERNEL bf_portable_kernel
#define KERNEL_NAME "portable"
#define KERNEL_TARGET

static bool
available(void)
{
	return true;
}

BF_INLINE void
set_in_block(uint8_t *block, const uint64_t *hash, unsigned lanes)
{
	uint64_t pattern = *hash;

	for (unsigned lane = 0; lane < lanes; lane++)
	{
		size_t bit = bf_bit_in_block(pattern, lanes, lane);
		uint8_t *word = block + bit / 64 * 8;

		bf_store(word, 8, bf_load(word, 8) | UINT64_C(1) << (bit % 64));
	}
}

BF_INLINE bool
test_in_block(const uint8_t *block, const uint64_t *hash, unsigned lanes)
{
	uint64_t all = 1;

	for (unsigned lane = 0; lane < lanes; lane++)
	{
		size_t bit = bf_bit_in_block(*hash, lanes, lane);

		all &= bf_load(block + bit / 64 * 8, 8) >> (bit % 64);
	}
	return all;
}

#include "core/kernels/loops.h"
