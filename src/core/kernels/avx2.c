/*
 * avx2.c
 *		The kernel for AVX2, where a block is two registers.
 */
#include "core/kernels/block.h"
#include "core/kernels/kernel.h"

#ifdef BF_HAVE_X86_KERNELS
#include <immintrin.h>

#define KERNEL bf_avx2_kernel
#define KERNEL_NAME "avx2"
#define KERNEL_TARGET __attribute__((target("avx2,popcnt")))

static bool
available(void)
{
	return __builtin_cpu_supports("avx2");
}

KERNEL_TARGET BF_INLINE __m256i
load_half(const void *eight_words, size_t half)
{
	return _mm256_loadu_si256((const __m256i *) eight_words + half);
}

KERNEL_TARGET BF_INLINE __m256i
key_mask(uint64_t hash, unsigned lanes, size_t half)
{
	__m256i shifts =
		_mm256_srlv_epi64(_mm256_set1_epi64x((long long) hash),
						  load_half(bf_word_layout(lanes)->hash_shift, half));

	shifts = _mm256_and_si256(shifts, _mm256_set1_epi64x(BF_BLOCK_BITS / lanes - 1));
	shifts =
		_mm256_xor_si256(shifts, load_half(bf_word_layout(lanes)->first_bit, half));
	return _mm256_sllv_epi64(_mm256_set1_epi64x(1), shifts);
}

KERNEL_TARGET BF_INLINE void
set_in_block(uint8_t *block, const uint64_t *hash, unsigned lanes)
{
	uint64_t pattern = *hash;

	for (size_t half = 0; half < 2; half++)
		_mm256_storeu_si256(
			(__m256i *) block + half,
			_mm256_or_si256(load_half(block, half), key_mask(pattern, lanes, half)));
}

KERNEL_TARGET BF_INLINE bool
test_in_block(const uint8_t *block, const uint64_t *hash, unsigned lanes)
{
	__m256i missing = _mm256_or_si256(
		_mm256_andnot_si256(load_half(block, 0), key_mask(*hash, lanes, 0)),
		_mm256_andnot_si256(load_half(block, 1), key_mask(*hash, lanes, 1)));

	return _mm256_testz_si256(missing, missing);
}

#include "core/kernels/loops.h"
#endif
