/*
 * distinct.c
 *		Counting distinct hashes in bounded memory.
 */
#include "core/distinct.h"

#include "core/exchange/exchange.h"
#include "core/hash.h"

#define AHEAD 16

void
bf_distinct_init(BfDistinct *set, size_t limit, const BfHost *host)
{
	size_t slots = 4;

	while (slots < 2 * limit)
		slots *= 2;
	*set = (BfDistinct){.host = host, .mask = slots - 1, .limit = limit};
	set->slots = host->alloc(host->context, slots * sizeof(uint64_t));
}

void
bf_distinct_release(BfDistinct *set)
{
	set->host->free(set->slots);
}

BF_INLINE bool
is_sampled(const BfDistinct *set, uint64_t hash)
{
	return hash <= UINT64_MAX >> set->halvings;
}

/* Sampling fixes the high bits, and integer keys can be chosen to fix the low ones. */
BF_INLINE size_t
home_slot(const BfDistinct *set, uint64_t hash)
{
	return (size_t) (hash ^ (hash >> 21) ^ (hash >> 42)) & set->mask;
}

/* The slot of a hash other than 0, or the free one that it would take. */
BF_INLINE size_t
find_slot(const BfDistinct *set, uint64_t hash)
{
	size_t slot = home_slot(set, hash);

	while (set->slots[slot] != 0 && set->slots[slot] != hash)
		slot = (slot + 1) & set->mask;
	return slot;
}

/* Returns whether the hash is new. */
BF_INLINE bool
insert(BfDistinct *set, uint64_t hash)
{
	bool is_new;

	if (hash == 0)
	{
		is_new = !set->has_zero;
		set->has_zero = true;
	}
	else
	{
		size_t slot = find_slot(set, hash);

		is_new = set->slots[slot] == 0;
		set->slots[slot] = hash;
	}
	set->held += is_new;
	return is_new;
}

/* Starting after a free slot, each hash is put back no later than where it was. */
static void
halve(BfDistinct *set)
{
	size_t start = 0;

	while (set->slots[start] != 0)
		start++;
	set->halvings++;
	set->held = set->has_zero;
	for (size_t i = 1; i <= set->mask; i++)
	{
		uint64_t *slot = &set->slots[(start + i) & set->mask];
		uint64_t hash = *slot;

		*slot = 0;
		if (hash - 1 < UINT64_MAX >> set->halvings)
			insert(set, hash);
	}
}

void
bf_distinct_add(BfDistinct *set, const uint64_t *hashes, size_t count)
{
	uint64_t sample[BF_BATCH];

	for (size_t done = 0; done < count; done += BF_BATCH)
	{
		size_t end = BF_MIN(count, done + BF_BATCH);
		size_t sampled = 0;

		for (size_t i = done; i < end; i++)
		{
			sample[sampled] = hashes[i];
			sampled += is_sampled(set, hashes[i]);
		}
		for (size_t i = 0; i < sampled; i++)
		{
			if (i + AHEAD < sampled)
				__builtin_prefetch(&set->slots[home_slot(set, sample[i + AHEAD])]);
			if (is_sampled(set, sample[i]))
				insert(set, sample[i]);
			while (set->held > set->limit)
				halve(set);
		}
	}
}

uint64_t
bf_distinct_count(const BfDistinct *set)
{
	return (uint64_t) set->held << set->halvings;
}

size_t
bf_drop_repeats(uint64_t *hashes, size_t count, unsigned copies, const BfHost *host)
{
	BfDistinct seen;
	uint16_t *repeats = NULL; /* for each slot, and then for the hash 0 */
	size_t kept = 0;

	bf_distinct_init(&seen, count, host);
	if (copies > 1)
		repeats = host->alloc(host->context, (seen.mask + 2) * sizeof(uint16_t));
	for (size_t i = 0; i < count; i++)
	{
		uint64_t hash = hashes[i];
		bool keep;

		if (i % (64 * (size_t) BF_BATCH) == 0)
			host->poll();
		if (i + AHEAD < count)
			__builtin_prefetch(&seen.slots[home_slot(&seen, hashes[i + AHEAD])]);
		keep = insert(&seen, hash);
		if (repeats != NULL && !keep)
		{
			uint16_t *so_far =
				&repeats[hash == 0 ? seen.mask + 1 : find_slot(&seen, hash)];

			keep = *so_far + 1U < copies;
			*so_far += keep;
		}
		hashes[kept] = hash;
		kept += keep;
	}
	if (repeats != NULL)
		host->free(repeats);
	bf_distinct_release(&seen);
	return kept;
}

BF_INLINE uint64_t
fingerprint(const uint64_t *digest)
{
	return bf_hash_next(digest[0], digest[1]);
}

void
bf_distinct_add_digests(BfDistinct *set, const uint64_t *words, size_t count)
{
	uint64_t hashes[BF_BATCH];

	for (const uint64_t *end = words + count; words < end;)
	{
		size_t taken = 0;

		for (; taken < BF_BATCH && words < end; words += BF_DIGEST_WORDS)
			hashes[taken++] = fingerprint(words);
		bf_distinct_add(set, hashes, taken);
	}
}

/* Two digests can share a fingerprint, so a slot leads to the one that was kept. */
size_t
bf_drop_repeated_digests(uint64_t *words, size_t count, const BfHost *host)
{
	const size_t size = BF_DIGEST_WORDS * sizeof(uint64_t);
	uint32_t *ends = host->alloc(host->context, count * sizeof(uint32_t));
	size_t kept = 0;

	for (size_t i = 0; i < count; i += BF_DIGEST_WORDS)
	{
		size_t slot = (size_t) bf_scale(fingerprint(words + i), count);

		if (i % (64 * (size_t) BF_BATCH) == 0)
			host->poll();
		while (ends[slot] != 0 &&
			   memcmp(words + ends[slot] - BF_DIGEST_WORDS, words + i, size) != 0)
			slot = slot + 1 < count ? slot + 1 : 0;
		if (ends[slot] == 0)
		{
			memmove(words + kept, words + i, size);
			kept += BF_DIGEST_WORDS;
			ends[slot] = (uint32_t) kept;
		}
	}
	host->free(ends);
	return kept;
}
