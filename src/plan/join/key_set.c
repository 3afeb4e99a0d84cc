/*
 * key_set.c
 *		The bits of a join filter, and the list of hashes that comes before them.
 */
#include "postgres.h"

#include "core/filter.h"
#include "core/kernels/block.h"
#include "pg/memory.h"
#include "plan/join/key_set.h"

#include "miscadmin.h"

/*
 * With four lanes, 16 bits for each key let 0.3% of other keys pass.  Four times as
 * many keys as expected still let only a sixth pass.
 */
#define LANES 4
#define BITS_PER_KEY 16
#define LEAST_BITS_PER_KEY 3

/* The bits and the list may take these parts of the join's memory. */
#define BITS_PART 4
#define LIST_PART 32
#define MOST_BYTES ((size_t) 256 * 1024 * 1024)
#define MOST_LISTED ((size_t) 1024 * 1024)

/*
 * If the estimate is already wrong, we plan for so many lists of keys.  That is enough
 * for any hash table that fits in memory, and seldom makes one spill.
 */
#define LISTS_IF_WRONG 8

static size_t
most_bytes(void)
{
	return Min(get_hash_memory_limit() / BITS_PART, MOST_BYTES);
}

static size_t
most_listed(void)
{
	return Min(get_hash_memory_limit() / LIST_PART / sizeof(uint64), MOST_LISTED);
}

double
bf_most_filter_keys(void)
{
	return (double) most_bytes() * 8 / LEAST_BITS_PER_KEY;
}

BfLayer
bf_join_layer(uint8 *data, size_t bytes)
{
	Assert(bytes > 0 && bytes % BF_BLOCK_BYTES == 0);
	return (BfLayer){
		.bits = (uint64) bytes * 8, .hashes = LANES, .blocks = 1, .data = data};
}

void
bf_empty_key_set(BfKeySet *set)
{
	MemoryContextReset(set->context);
	*set = (BfKeySet){.context = set->context, .expected_keys = set->expected_keys};
}

void
bf_borrow_bits(BfKeySet *set, uint8 *data, size_t bytes)
{
	bf_empty_key_set(set);
	set->layer = bf_join_layer(data, bytes);
}

static void
set_bits(const BfKeySet *set, const uint64 *hashes, size_t count)
{
	for (size_t done = 0; done < count; done += BF_BATCH)
		bf_blocked_kind.add(
			&set->layer,
			bf_hashes(hashes + done, Min(count - done, BF_BATCH), BF_ONE_WORD));
}

static void
make_bits(BfKeySet *set, double keys)
{
	BfHost host = bf_host(set->context);
	size_t wanted = (size_t) Min(keys * BITS_PER_KEY / 8, (double) most_bytes());
	size_t bytes = Max(TYPEALIGN(BF_BLOCK_BYTES, wanted), BF_BLOCK_BYTES);

	set->layer = bf_join_layer(host.alloc(host.context, bytes), bytes);
	set_bits(set, set->list, set->listed);
	if (set->list != NULL)
		pfree(set->list);
	set->list = NULL;
	set->listed = set->room = 0;
}

void
bf_extend_key_list(BfKeySet *set, const uint64 *hashes, size_t count)
{
	Assert(!bf_has_bits(set));
	if (count == 0)
		return;
	if (set->listed + count > set->room)
	{
		size_t needed = set->listed + count;

		set->room = Max(needed, Min(2 * needed, most_listed()));
		set->list =
			set->list == NULL
				? MemoryContextAllocHuge(set->context, set->room * sizeof(uint64))
				: repalloc_huge(set->list, set->room * sizeof(uint64));
	}
	memcpy(set->list + set->listed, hashes, count * sizeof(uint64));
	set->listed += count;
}

void
bf_add_to_key_set(BfKeySet *set, const uint64 *hashes, size_t count)
{
	if (!bf_has_bits(set) && set->listed + count > most_listed())
	{
		bool was_wrong = set->expected_keys < (double) most_listed();

		make_bits(set, was_wrong ? (double) most_listed() * LISTS_IF_WRONG
								 : set->expected_keys);
	}
	if (bf_has_bits(set))
		set_bits(set, hashes, count);
	else
		bf_extend_key_list(set, hashes, count);
}

void
bf_close_key_set(BfKeySet *set)
{
	if (!bf_has_bits(set))
		make_bits(set, (double) set->listed);
}

void
bf_fill_key_set(BfKeySet *set)
{
	bf_empty_key_set(set);
	make_bits(set, 1);
	memset(set->layer.data, 0xFF, bf_key_set_bytes(set));
}
