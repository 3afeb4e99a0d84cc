/*
 * shared.h
 *		A join filter in the shared memory of a parallel query.
 *
 * Under Parallel Hash each process adds the keys that it saw, and all read the result
 * once the join's own barrier says that the table is built.  A filter from above the
 * Gather is published by the leader alone, perhaps after the workers have started.
 */
#ifndef BF_JOIN_SHARED_H
#define BF_JOIN_SHARED_H

#include "plan/join/key_set.h"

#include "port/atomics.h"
#include "utils/dsa.h"

typedef struct BfSharedKeys
{
	dsa_pointer bits; /* once any process has had too many keys to list */
	size_t bytes;
	dsa_pointer lists; /* until then */
	pg_atomic_uint32 is_published;
	dsa_pointer first_pass; /* how the processes share one out */
} BfSharedKeys;

extern void bf_init_shared_keys(BfSharedKeys *shared);
extern void bf_free_shared_keys(BfSharedKeys *shared, dsa_area *area);

/* Moves a process's keys there.  The caller keeps other processes out meanwhile. */
extern void bf_share_keys(BfSharedKeys *shared, dsa_area *area, BfKeySet *own);

/* Copies bits there, and says that no more will come. */
extern void bf_publish_keys(BfSharedKeys *shared, dsa_area *area, const BfKeySet *set);

static inline bool
bf_keys_are_published(BfSharedKeys *shared)
{
	if (pg_atomic_read_u32(&shared->is_published) == 0)
		return false;
	pg_read_barrier();
	return true;
}

/* Once no more keys will come: gives the set the bits of them all. */
extern void bf_take_shared_keys(const BfSharedKeys *shared, dsa_area *area,
								BfKeySet *set);

#endif
