/*
 * list_page.c
 *		One page of a map's pending list.
 */
#include "core/map/list_page.h"

#include "core/hash.h"
#include "core/kernels/kernel.h"

#define ANNOUNCEMENT 0

/* An announcement and one hash. */
#define LEAST_ROOM 3

/* Up to this many hashes, a vector search for each beats one pass with the sieve. */
#define FEW_HASHES 8

#define SIEVE_BITS (8 * sizeof(((BfWantedHashes *) NULL)->sieve))

/* The part of the checksum that covers the rest of the head. */
static uint32_t
head_sum(const BfListHead *head)
{
	return (uint32_t) bf_mix((uint64_t) head->last_page << 32 |
							 (uint64_t) head->closed << 16 | head->count);
}

BfListHead
bf_empty_list(uint32_t seed)
{
	BfListHead head = {0};

	head.check = seed + head_sum(&head);
	return head;
}

void
bf_close_list(BfListHead *head)
{
	head->check -= head_sum(head);
	head->closed = 1;
	head->check += head_sum(head);
}

size_t
bf_append_to_list(BfListHead *head, size_t capacity, uint32_t heap_page,
				  const uint32_t *hashes, size_t count, uint32_t *words)
{
	size_t length = 0;

	BF_ASSERT(!head->closed && head->count < capacity && heap_page < UINT32_MAX);
	if ((size_t) head->count + LEAST_ROOM > capacity)
	{
		bf_close_list(head);
		return 0;
	}
	head->check -= head_sum(head);
	if (head->last_page != heap_page + 1)
	{
		words[length++] = ANNOUNCEMENT;
		words[length++] = head->last_page = heap_page + 1;
	}
	count = BF_MIN(count, capacity - head->count - length);
	for (size_t i = 0; i < count; i++)
	{
		BF_ASSERT(hashes[i] != ANNOUNCEMENT);
		words[length++] = hashes[i];
	}
	for (size_t i = 0; i < length; i++)
		head->check += bf_weighted_word(words[i], head->count++);
	head->closed = (size_t) head->count + LEAST_ROOM > capacity;
	head->check += head_sum(head);
	return count;
}

void
bf_want_hashes(BfWantedHashes *wanted, const uint32_t *hashes, size_t count)
{
	wanted->hashes = hashes;
	wanted->count = count;
	if (count <= FEW_HASHES)
		return;
	memset(wanted->sieve, 0, sizeof(wanted->sieve));
	for (size_t i = 0; i < count; i++)
		wanted->sieve[hashes[i] % SIEVE_BITS / 64] |= UINT64_C(1) << hashes[i] % 64;
}

BF_INLINE bool
is_wanted(const BfWantedHashes *wanted, uint32_t hash)
{
	size_t place = 0;

	if (wanted->count > FEW_HASHES &&
		!(wanted->sieve[hash % SIEVE_BITS / 64] >> hash % 64 & 1))
		return false;
	for (size_t count = wanted->count; count > 1; count -= count / 2)
		place += wanted->hashes[place + count / 2] <= hash ? count / 2 : 0;
	return wanted->hashes[place] == hash;
}

int
bf_read_list(const BfListPage *page, size_t capacity, uint32_t seed,
			 const BfWantedHashes *wanted, BfPair *pairs)
{
	const uint32_t *words = page->words;
	size_t count = page->head.count;
	bool search_first = wanted != NULL && wanted->count <= FEW_HASHES;
	uint32_t heap_page = 0;
	bool seen = false;
	int found = 0;

	BF_ASSERT(wanted == NULL || wanted->count > 0);
	if (count > capacity ||
		page->head.check != seed + head_sum(&page->head) +
								bf_kernel->scan_words(words, count,
													  wanted ? wanted->hashes[0] : 0,
													  &seen))
		return -1;
	for (size_t i = 1; search_first && !seen && i < wanted->count; i++)
		bf_kernel->scan_words(words, count, wanted->hashes[i], &seen);
	if (search_first && !seen)
		return 0;

	for (size_t i = 0; i < count; i++)
		if (words[i] == ANNOUNCEMENT)
			heap_page = ++i < count ? words[i] - 1 : 0;
		else if (wanted == NULL || is_wanted(wanted, words[i]))
			pairs[found++] = bf_pair(words[i], heap_page);
	return found;
}
