/*
 * filter.c
 *		A join filter while its query runs: where its keys come from, and when it is
 *		ready.
 */
#include "postgres.h"

#include "core/kernels/kernel.h"
#include "plan/join/filter.h"
#include "plan/join/first_pass.h"

#include "access/parallel.h"
#include "executor/hashjoin.h"
#include "utils/memutils.h"

BfJoinFilter *
bf_new_join_filter(int number)
{
	BfJoinFilter *filter = palloc0(sizeof(BfJoinFilter));

	filter->number = number;
	filter->source = BF_FROM_ABOVE;
	filter->keys.context = AllocSetContextCreate(
		CurrentMemoryContext, "bloom join filter", ALLOCSET_SMALL_SIZES);
	return filter;
}

/* The join's shared state, if each process sees only some of the keys. */
static ParallelHashJoinState *
shared_build(const BfJoinFilter *filter)
{
	return filter->hash != NULL ? filter->hash->parallel_state : NULL;
}

static size_t
reduce(size_t allowed, size_t bytes)
{
	return allowed - Min(bytes, allowed / 2);
}

/*
 * The limit of a Parallel Hash is for all its processes while it has one batch.  The
 * server then sets it anew, for one process.
 */
void
bf_charge_join(BfJoinFilter *filter)
{
	HashJoinTable table = filter->hash->hashtable;
	ParallelHashJoinState *shared = filter->hash->parallel_state;
	size_t bytes = bf_key_set_bytes(&filter->keys);
	size_t more;

	if (table == NULL)
		return;
	if (shared != NULL && filter->charged_one_batch && table->nbatch > 1)
		filter->charged_bytes = 0;
	if (bytes <= filter->charged_bytes)
		return;
	more = bytes - filter->charged_bytes;
	filter->charged_bytes = bytes;
	filter->charged_one_batch = table->nbatch == 1;
	if (shared == NULL)
	{
		table->spaceAllowed = reduce(table->spaceAllowed, more);
		return;
	}
	LWLockAcquire(&shared->lock, LW_EXCLUSIVE);
	shared->space_allowed =
		reduce(shared->space_allowed,
			   table->nbatch == 1 ? more : more / shared->nparticipants);
	LWLockRelease(&shared->lock);
}

void
bf_add_join_keys(BfJoinFilter *filter, uint64 *hashes, size_t count)
{
	Assert(!filter->is_complete && count <= BF_BATCH);
	bf_kernel->mix(hashes, count, hashes);
	bf_add_to_key_set(&filter->keys, hashes, count);
	bf_charge_join(filter);
}

static void
publish(const BfJoinFilter *copy)
{
	if (copy->shared != NULL && !bf_keys_are_published(copy->shared))
		bf_publish_keys(copy->shared, copy->area, &copy->keys);
}

void
bf_finish_join_filter(BfJoinFilter *filter)
{
	ParallelHashJoinState *build = shared_build(filter);
	ListCell *cell;

	if (build != NULL)
	{
		if (filter->shared == NULL)
			elog(ERROR, "bloom filter of a parallel hash join has no shared memory");
		LWLockAcquire(&build->lock, LW_EXCLUSIVE);
		bf_share_keys(filter->shared, filter->area, &filter->keys);
		LWLockRelease(&build->lock);
		return;
	}
	bf_close_key_set(&filter->keys);
	filter->is_complete = true;
	foreach(cell, filter->copies)
	{
		BfJoinFilter *copy = lfirst(cell);

		bf_borrow_bits(&copy->keys, filter->keys.layer.data,
					   bf_key_set_bytes(&filter->keys));
		copy->is_complete = true;
		publish(copy);
	}
}

static void
forget_keys(BfJoinFilter *filter)
{
	filter->is_complete = false;
	filter->charged_bytes = 0;
	bf_empty_key_set(&filter->keys);
}

void
bf_restart_join_filter(BfJoinFilter *filter)
{
	if (filter->is_complete && filter->is_kept)
		elog(ERROR, "hash join with a bloom filter was rescanned unexpectedly");
	forget_keys(filter);
}

static bool
shared_keys_are_complete(const BfJoinFilter *filter)
{
	ParallelHashJoinState *build = shared_build(filter);

	if (filter->shared == NULL)
		return false;
	if (filter->source == BF_FROM_ABOVE)
		return bf_keys_are_published(filter->shared);

	/*
	 * Each process that saw a row has shared its keys before it arrives at that
	 * barrier.
	 */
	return build != NULL &&
		   (filter->source == BF_FROM_FIRST_PASS ||
			BarrierPhase(&build->build_barrier) > PHJ_BUILD_HASH_INNER);
}

bool
bf_try_to_complete(BfJoinFilter *filter)
{
	if (filter->origin != NULL)
		return bf_join_filter_is_ready(filter->origin);
	if (filter->source == BF_FROM_FIRST_PASS)
		bf_run_first_pass(filter);
	if (shared_keys_are_complete(filter))
	{
		bf_take_shared_keys(filter->shared, filter->area, &filter->keys);
		filter->is_complete = true;
	}
	return filter->is_complete;
}

void
bf_attach_join_filter(BfJoinFilter *filter, BfSharedKeys *shared, dsa_area *area)
{
	filter->shared = shared;
	filter->area = area;
	if (IsParallelWorker())
		return;
	if (filter->source == BF_FROM_FIRST_PASS && filter->hash->ps.plan->parallel_aware)
		bf_share_first_pass(filter);

	/* This also makes a first pass above the Gather, which no worker could. */
	if (filter->origin != NULL && bf_join_filter_is_ready(filter))
		publish(filter);
}

/* A leader that comes late to the next build would not restart the filter itself. */
void
bf_relaunch_join_filter(BfJoinFilter *filter)
{
	if (filter->shared == NULL || shared_build(filter) == NULL)
		return;
	Assert(filter->source == BF_FROM_HASH_INPUT);
	bf_restart_join_filter(filter);
	bf_free_shared_keys(filter->shared, filter->area);
}

void
bf_detach_join_filter(BfJoinFilter *filter)
{
	if (filter->shared != NULL && shared_build(filter) != NULL)
		forget_keys(filter);
	filter->shared = NULL;
}
