/*
 * memory.c
 *		The server's memory contexts, as the core wants them.
 */
#include "postgres.h"

#include <sys/mman.h>

#include "pg/memory.h"

#include "miscadmin.h"

#define HUGE_PAGE ((Size) 2 * 1024 * 1024)

void *
bf_alloc_large(MemoryContext context, Size size)
{
	char *memory;

	/* Filling it is a long step, and one call can take several in a row. */
	CHECK_FOR_INTERRUPTS();
	memory = MemoryContextAllocHuge(context, size);

#ifdef MADV_HUGEPAGE
	/* Probes land at random, so with small pages most would also miss the TLB. */
	if (size >= 2 * HUGE_PAGE)
	{
		Size skipped = TYPEALIGN(HUGE_PAGE, memory) - (uintptr_t) memory;

		(void) madvise(memory + skipped, TYPEALIGN_DOWN(HUGE_PAGE, size - skipped),
					   MADV_HUGEPAGE);
	}
#endif
	return memory;
}

/* The byte before the aligned address holds its distance from the allocation. */
static void *
alloc_aligned(void *context, size_t size)
{
	uint8 *memory = bf_alloc_large(context, size + BF_CACHE_LINE);
	uint8 padding = BF_CACHE_LINE - (uintptr_t) memory % BF_CACHE_LINE;

	memory[padding - 1] = padding;
	return memset(memory + padding, 0, size);
}

static void
free_aligned(void *pointer)
{
	uint8 *aligned = pointer;

	pfree(aligned - aligned[-1]);
}

static void
poll_interrupts(void)
{
	CHECK_FOR_INTERRUPTS();
}

BfHost
bf_host(MemoryContext context)
{
	return (BfHost){.alloc = alloc_aligned,
					.free = free_aligned,
					.poll = poll_interrupts,
					.context = context};
}
