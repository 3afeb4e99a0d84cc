/*
 * kernel.c
 *		Choosing the kernel for this processor.
 */
#include "core/kernels/kernel.h"

const BfKernel *const bf_kernels[] = {
#ifdef BF_HAVE_X86_KERNELS
	&bf_avx512_kernel, &bf_avx2_kernel,
#endif
#ifdef BF_HAVE_NEON_KERNEL
	&bf_neon_kernel,
#endif
	&bf_portable_kernel, NULL};

const BfKernel *bf_kernel = &bf_portable_kernel;

void
bf_choose_kernel(void)
{
	for (const BfKernel *const *kernel = bf_kernels; *kernel != NULL; kernel++)
	{
		if ((*kernel)->available())
		{
			bf_kernel = *kernel;
			return;
		}
	}
}
