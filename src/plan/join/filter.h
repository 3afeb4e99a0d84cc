/*
 * filter.h
 *		A join filter while its query runs: where its keys come from, and when it is
 *		ready.
 *
 * Until a filter is ready, every row passes.  It is ready only while it holds the key
 * of every row that the other side of its join has.
 */
#ifndef BF_JOIN_FILTER_H
#define BF_JOIN_FILTER_H

#include "plan/join/shared.h"

#include "nodes/execnodes.h"

typedef enum BfKeySource
{
	BF_FROM_ABOVE,      /* a join above the Gather, in the leader */
	BF_FROM_HASH_INPUT, /* the rows that go into the hash table */
	BF_FROM_FIRST_PASS  /* a pass over the tables of the join's outer side */
} BfKeySource;

typedef struct BfJoinFilter
{
	int number;
	BfKeySource source;
	bool is_complete;
	BfKeySet keys;

	/* Unless it is from above. */
	HashState *hash;
	size_t charged_bytes;
	bool charged_one_batch;
	bool is_kept; /* some node keeps rows that it has passed, so it may never change */
	struct BfFirstPass *first_pass;

	/*
	 * In the leader, a filter from above and the one that it stands for know each
	 * other.
	 */
	struct BfJoinFilter *origin;
	List *copies;

	/* Under a Gather. */
	BfSharedKeys *shared;
	dsa_area *area;
} BfJoinFilter;

extern BfJoinFilter *bf_new_join_filter(int number);

/* Takes at most BF_BATCH hashes, and mixes them in place. */
extern void bf_add_join_keys(BfJoinFilter *filter, uint64 *hashes, size_t count);

/* This process has added all its keys. */
extern void bf_finish_join_filter(BfJoinFilter *filter);

/* The hash table is to be built again. */
extern void bf_restart_join_filter(BfJoinFilter *filter);

extern bool bf_try_to_complete(BfJoinFilter *filter);

/*
 * A join that is rescanned drops its hash table at once, but may read a row of its
 * outer side before it rescans the inner one.
 */
static inline bool
bf_join_filter_is_ready(BfJoinFilter *filter)
{
	if (filter->source == BF_FROM_HASH_INPUT && filter->hash->hashtable == NULL)
		return false;
	return likely(filter->is_complete) || bf_try_to_complete(filter);
}

/* For the node that owns the shared memory, as that comes, is used again, and goes. */
extern void bf_attach_join_filter(BfJoinFilter *filter, BfSharedKeys *shared,
								  dsa_area *area);
extern void bf_relaunch_join_filter(BfJoinFilter *filter);
extern void bf_detach_join_filter(BfJoinFilter *filter);

/* Takes the filter's memory from what its join may use. */
extern void bf_charge_join(BfJoinFilter *filter);

#endif
