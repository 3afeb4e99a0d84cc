/*
 * kernel.h
 *		The inner loops, once for each instruction set.  All give the same bits.
 *
 * A kernel is a table of functions, compiled from loops.h for one instruction set.
 * Call bf_choose_kernel() once at the start, and from then on call through bf_kernel.
 */
#ifndef BF_KERNEL_H
#define BF_KERNEL_H

#include "core/kind.h"

typedef struct BfKernel
{
	const char *name;
	bool (*available)(void);

	/* bf_mix of each value.  The two arrays may be the same. */
	void (*mix)(const uint64_t *values, size_t count, uint64_t *hashes);

	/* One block of a blocked layer for each of at most BF_BATCH hashes. */
	void (*set_blocks)(const BfLayer *layer, const uint64_t *hashes, size_t count);
	void (*test_blocks)(const BfLayer *layer, const uint64_t *hashes, size_t count,
						uint8_t *found);
	bool (*test_block)(const uint8_t *block, uint64_t hash, unsigned lanes);

	/* The weight is the sum, over blocks, of the product of the lanes' set bits. */
	void (*tally_blocks)(const uint8_t *piece, size_t length, unsigned lanes,
						 BfTally *tally);
	uint64_t (*count_bits)(const uint8_t *piece, size_t length);

	/* Returns the sum of the weighted words, and sets *seen if one equals `wanted`. */
	uint32_t (*scan_words)(const uint32_t *words, size_t count, uint32_t wanted,
						   bool *seen);
} BfKernel;

/* A word's term in a checksum.  The weight is odd, so a change to one word shows. */
BF_INLINE uint32_t
bf_weighted_word(uint32_t word, uint32_t place)
{
	return word * (2 * place + 1);
}

extern const BfKernel bf_portable_kernel;
extern const BfKernel bf_avx2_kernel;
extern const BfKernel bf_avx512_kernel;
extern const BfKernel bf_neon_kernel;

#if defined(__x86_64__)
#define BF_HAVE_X86_KERNELS
#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define BF_HAVE_NEON_KERNEL
#endif

/* The kernels of this build, fastest first, then NULL. */
extern const BfKernel *const bf_kernels[];

/* The kernel in use: the portable one until bf_choose_kernel() is called. */
extern const BfKernel *bf_kernel;

extern void bf_choose_kernel(void);

#endif
