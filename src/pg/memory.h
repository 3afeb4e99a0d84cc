/*
 * memory.h
 *		The server's memory contexts, as the core wants them.
 */
#ifndef BF_MEMORY_H
#define BF_MEMORY_H

#include "core/base.h"

#include "utils/memutils.h"

#define BF_CACHE_LINE 64

/* Allocates cache-aligned memory in this context, and polls for interrupts. */
extern BfHost bf_host(MemoryContext context);

/* Like MemoryContextAllocHuge(), and asks for huge pages if the size is large. */
extern void *bf_alloc_large(MemoryContext context, Size size);

/* MemoryContextReset(), with no call if the context is empty.  For use on each row. */
static inline void
bf_drop_garbage(MemoryContext context)
{
	if (unlikely(!context->isReset || context->firstchild != NULL))
		MemoryContextReset(context);
}

#endif
