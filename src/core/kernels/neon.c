/*
 * neon.c
 *		The kernel for 64-bit Arm, where a block is four registers.
 */
#include "core/kernels/block.h"
#include "core/kernels/kernel.h"

#ifdef BF_HAVE_NEON_KERNEL
#include <arm_neon.h>

#define KERNEL bf_neon_kernel
#define KERNEL_NAME "neon"
#define KERNEL_TARGET

/* NEON is part of every 64-bit Arm processor. */
static bool
available(void)
{
	return true;
}

/*
 * NEON reads a shift count as a signed byte, and shifts right if it is negative.
 * That too moves the 1 out of a word that the key does not touch.
 */
BF_INLINE uint8x16_t
key_mask(uint64_t hash, unsigned lanes, size_t quarter)
{
	int64x2_t right =
		vnegq_s64(vld1q_s64(bf_word_layout(lanes)->hash_shift + 2 * quarter));
	int64x2_t shifts = vreinterpretq_s64_u64(vshlq_u64(vdupq_n_u64(hash), right));

	shifts = vandq_s64(shifts, vdupq_n_s64(BF_BLOCK_BITS / lanes - 1));
	shifts =
		veorq_s64(shifts, vld1q_s64(bf_word_layout(lanes)->first_bit + 2 * quarter));
	return vreinterpretq_u8_u64(vshlq_u64(vdupq_n_u64(1), shifts));
}

BF_INLINE void
set_in_block(uint8_t *block, const uint64_t *hash, unsigned lanes)
{
	uint64_t pattern = *hash;

	for (size_t quarter = 0; quarter < 4; quarter++, block += 16)
		vst1q_u8(block, vorrq_u8(vld1q_u8(block), key_mask(pattern, lanes, quarter)));
}

BF_INLINE bool
test_in_block(const uint8_t *block, const uint64_t *hash, unsigned lanes)
{
	uint8x16_t missing = vdupq_n_u8(0);

	for (size_t quarter = 0; quarter < 4; quarter++, block += 16)
		missing = vorrq_u8(missing,
						   vbicq_u8(key_mask(*hash, lanes, quarter), vld1q_u8(block)));
	return vmaxvq_u32(vreinterpretq_u32_u8(missing)) == 0;
}

#include "core/kernels/loops.h"
#endif
