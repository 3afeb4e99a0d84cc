/*
 * avx512.c
 *		The kernel for AVX-512, where a block is one register.
 */
#include "core/kernels/block.h"
#include "core/kernels/kernel.h"

#ifdef BF_HAVE_X86_KERNELS
#include <immintrin.h>

#define KERNEL bf_avx512_kernel
#define KERNEL_NAME "avx512"
#define KERNEL_TARGET __attribute__((target("avx512f,avx512dq,popcnt")))

static bool
available(void)
{
	return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
}

KERNEL_TARGET BF_INLINE __m512i
key_mask(const uint64_t *hash, unsigned lanes)
{
	const __m512i one = _mm512_set1_epi64(1);
	__m512i shifts;

	/* A rotation ignores all of its count but the six bits that matter. */
	if (lanes == BF_BLOCK_WORDS)
		return _mm512_rolv_epi64(
			one, _mm512_cvtepu8_epi64(_mm_loadl_epi64((const __m128i *) hash)));

	shifts = _mm512_srlv_epi64(_mm512_set1_epi64((long long) *hash),
							   _mm512_loadu_si512(bf_word_layout(lanes)->hash_shift));
	shifts = _mm512_and_si512(shifts, _mm512_set1_epi64(BF_BLOCK_BITS / lanes - 1));
	shifts =
		_mm512_xor_si512(shifts, _mm512_loadu_si512(bf_word_layout(lanes)->first_bit));
	return _mm512_sllv_epi64(one, shifts);
}

KERNEL_TARGET BF_INLINE void
set_in_block(uint8_t *block, const uint64_t *hash, unsigned lanes)
{
	_mm512_storeu_si512(
		block, _mm512_or_si512(_mm512_loadu_si512(block), key_mask(hash, lanes)));
}

KERNEL_TARGET BF_INLINE bool
test_in_block(const uint8_t *block, const uint64_t *hash, unsigned lanes)
{
	__m512i missing =
		_mm512_andnot_si512(_mm512_loadu_si512(block), key_mask(hash, lanes));

	return _mm512_test_epi32_mask(missing, missing) == 0;
}

#include "core/kernels/loops.h"
#endif
