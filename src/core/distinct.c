/*
 * distinct.c
 *		Counting distinct hashes in bounded memory.
 */
#include "core/distinct.h"

#include "core/hash.h"

/* Hashes between the prefetch of a slot and its use. */
#define AHEAD 16

/* Hashes between polls. */
#define POLL_INTERVAL 32768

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

/*
 * Uses all bits of the hash.  The high ones are zero in every sampled hash, and integer
 * keys can be chosen so that the low ones are all alike.
 */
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

	BF_ASSERT(hash != 0 && set->held <= set->mask);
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

/*
 * Drops half of the hashes, and rehashes the rest in place.  The walk starts after a
 * free slot, so that each hash goes back to a slot that the walk has already passed.
 */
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

static size_t
drop_repeated_words(uint64_t *hashes, size_t count, unsigned copies, const BfHost *host)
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

		if (i % POLL_INTERVAL == 0)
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

/* One word that stands for a hash of two. */
BF_INLINE uint64_t
condense(const uint64_t *pair)
{
	return bf_hash_next(pair[0], pair[1]);
}

void
bf_distinct_add_hashes(BfDistinct *set, BfHashes hashes)
{
	uint64_t condensed[BF_BATCH];

	if (hashes.width == BF_ONE_WORD)
	{
		bf_distinct_add(set, hashes.words, hashes.count);
		return;
	}
	for (size_t done = 0; done < hashes.count; done += BF_BATCH)
	{
		size_t count = BF_MIN(hashes.count - done, BF_BATCH);

		for (size_t i = 0; i < count; i++)
			condensed[i] = condense(hashes.words + (done + i) * BF_TWO_WORDS);
		bf_distinct_add(set, condensed, count);
	}
}

/*
 * Two pairs can condense to the same word, and dropping one would lose its key.  So the
 * table holds the number of each pair that was kept, from 1, and pairs are compared
 * whole.
 */
static size_t
drop_repeated_pairs(uint64_t *words, size_t count, const BfHost *host)
{
	uint64_t(*pairs)[BF_TWO_WORDS] = (uint64_t(*)[BF_TWO_WORDS]) words;
	size_t slots = 2 * count;
	uint32_t *numbers = host->alloc(host->context, slots * sizeof(uint32_t));
	size_t kept = 0;

	BF_ASSERT(count < UINT32_MAX);
	for (size_t i = 0; i < count; i++)
	{
		size_t slot = (size_t) bf_scale(condense(pairs[i]), slots);

		if (i % POLL_INTERVAL == 0)
			host->poll();
		while (numbers[slot] != 0 &&
			   memcmp(pairs[numbers[slot] - 1], pairs[i], sizeof(*pairs)) != 0)
			slot = slot + 1 < slots ? slot + 1 : 0;
		if (numbers[slot] == 0)
		{
			memmove(pairs[kept++], pairs[i], sizeof(*pairs));
			numbers[slot] = (uint32_t) kept;
		}
	}
	host->free(numbers);
	return kept;
}

size_t
bf_drop_repeats(uint64_t *words, size_t count, BfWidth width, unsigned copies,
				const BfHost *host)
{
	BF_ASSERT(copies >= 1 && copies <= (width == BF_ONE_WORD ? UINT16_MAX : 1));
	return width == BF_ONE_WORD ? drop_repeated_words(words, count, copies, host)
								: drop_repeated_pairs(words, count, host);
}
