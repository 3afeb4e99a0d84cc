/*
 * shared.c
 *		A join filter in the shared memory of a parallel query.
 */
#include "postgres.h"

#include "core/kinds/bitwise.h"
#include "plan/join/shared.h"

typedef struct SharedList
{
	dsa_pointer next;
	size_t count;
	uint64 hashes[FLEXIBLE_ARRAY_MEMBER];
} SharedList;

void
bf_init_shared_keys(BfSharedKeys *shared)
{
	shared->bits = shared->lists = shared->first_pass = InvalidDsaPointer;
	shared->bytes = 0;
	pg_atomic_init_u32(&shared->is_published, 0);
}

/* Frees the lists, after adding them to the set if there is one. */
static void
drain_lists(BfSharedKeys *shared, dsa_area *area, BfKeySet *set)
{
	while (DsaPointerIsValid(shared->lists))
	{
		dsa_pointer first = shared->lists;
		const SharedList *list = dsa_get_address(area, first);

		if (set != NULL)
			bf_add_to_key_set(set, list->hashes, list->count);
		shared->lists = list->next;
		dsa_free(area, first);
	}
}

void
bf_free_shared_keys(BfSharedKeys *shared, dsa_area *area)
{
	drain_lists(shared, area, NULL);
	if (DsaPointerIsValid(shared->bits))
		dsa_free(area, shared->bits);
	bf_init_shared_keys(shared);
}

static void
copy_bits(BfSharedKeys *shared, dsa_area *area, const BfKeySet *set)
{
	Assert(bf_has_bits(set) && !DsaPointerIsValid(shared->bits));
	shared->bytes = bf_key_set_bytes(set);
	shared->bits = dsa_allocate(area, shared->bytes);
	memcpy(dsa_get_address(area, shared->bits), set->layer.data, shared->bytes);
}

static void
copy_list(BfSharedKeys *shared, dsa_area *area, const BfKeySet *set)
{
	size_t bytes = set->listed * sizeof(uint64);
	dsa_pointer pointer = dsa_allocate(area, offsetof(SharedList, hashes) + bytes);
	SharedList *list = dsa_get_address(area, pointer);

	list->next = shared->lists;
	list->count = set->listed;
	memcpy(list->hashes, set->list, bytes);
	shared->lists = pointer;
}

static void
add_to_bits(const BfSharedKeys *shared, dsa_area *area, const BfKeySet *own)
{
	BfKeySet all = {
		.layer = bf_join_layer(dsa_get_address(area, shared->bits), shared->bytes)};

	if (!bf_has_bits(own))
		bf_add_to_key_set(&all, own->list, own->listed);
	else if (bf_key_set_bytes(own) == shared->bytes)
		bf_bitwise_or(all.layer.data, own->layer.data, shared->bytes);
	else
	{
		/* One process has given up, or has had its work_mem changed.  Pass all rows. */
		memset(all.layer.data, 0xFF, shared->bytes);
	}
}

void
bf_share_keys(BfSharedKeys *shared, dsa_area *area, BfKeySet *own)
{
	if (DsaPointerIsValid(shared->bits))
		add_to_bits(shared, area, own);
	else if (bf_has_bits(own))
	{
		drain_lists(shared, area, own);
		copy_bits(shared, area, own);
	}
	else if (own->listed > 0)
		copy_list(shared, area, own);
	bf_empty_key_set(own);
}

void
bf_publish_keys(BfSharedKeys *shared, dsa_area *area, const BfKeySet *set)
{
	copy_bits(shared, area, set);
	pg_write_barrier();
	pg_atomic_write_u32(&shared->is_published, 1);
}

void
bf_take_shared_keys(const BfSharedKeys *shared, dsa_area *area, BfKeySet *set)
{
	const SharedList *list;

	if (DsaPointerIsValid(shared->bits))
	{
		bf_borrow_bits(set, dsa_get_address(area, shared->bits), shared->bytes);
		return;
	}
	bf_empty_key_set(set);
	for (dsa_pointer next = shared->lists; DsaPointerIsValid(next); next = list->next)
	{
		list = dsa_get_address(area, next);
		bf_extend_key_list(set, list->hashes, list->count);
	}
	bf_close_key_set(set);
}
