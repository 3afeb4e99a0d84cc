/*
 * shards.c
 *		Sorting hashes into shards that each fit the processor's cache.
 */
#include "core/kinds/shards.h"

#include "core/distinct.h"

/* A pass takes this many keys, or more if it would otherwise need too many passes. */
#define PASS_KEYS (UINT64_C(6) * 1024 * 1024)
#define MAX_PASSES 6

typedef struct Shard
{
	uint64_t *hashes;
	size_t count;
	size_t size;
} Shard;

/* The shards from `first` on, which start out in equal parts of one allocation. */
typedef struct Pass
{
	const BfHost *host;
	uint32_t all_shards;
	uint32_t first;
	uint32_t count;
	size_t part;
	uint64_t *parts;
	Shard *shards;
} Pass;

static void
release_shard(const Pass *pass, const Shard *shard)
{
	if (shard->size > pass->part)
		pass->host->free(shard->hashes);
}

/* Mostly it is repeats that fill a shard.  Only chosen keys make one grow much. */
static void
make_room(const Pass *pass, Shard *shard)
{
	uint64_t *larger;

	shard->count =
		bf_drop_repeats(shard->hashes, shard->count, BF_ONE_WORD, 1, pass->host);
	if (shard->count < shard->size - shard->size / 8)
		return;
	larger = pass->host->alloc(pass->host->context, 2 * shard->size * sizeof(uint64_t));
	memcpy(larger, shard->hashes, shard->count * sizeof(uint64_t));
	release_shard(pass, shard);
	shard->hashes = larger;
	shard->size *= 2;
}

static void
sort_batch(const Pass *pass, const uint64_t *hashes, size_t count)
{
	uint32_t all_shards = pass->all_shards;
	uint32_t first = pass->first;
	uint64_t wanted[BF_BATCH];
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
	{
		wanted[kept] = hashes[i];
		kept += bf_shard_of(hashes[i], all_shards) - first < pass->count;
	}
	for (size_t i = 0; i < kept; i++)
	{
		Shard *shard = &pass->shards[bf_shard_of(wanted[i], all_shards) - first];
		uint64_t *next = &shard->hashes[shard->count++];

		*next = wanted[i];
		if (shard->count == shard->size)
			make_room(pass, shard);
		else
			__builtin_prefetch(next + 8, 1);
	}
}

static bool
run_pass(const Pass *pass, const BfHashSource *source, BfShardVisitor visit,
		 void *state)
{
	bool going = true;
	BfHashes hashes;

	for (uint32_t i = 0; i < pass->count; i++)
		pass->shards[i] =
			(Shard){.hashes = pass->parts + i * pass->part, .size = pass->part};
	source->rewind(source->state);
	while ((hashes = source->next(source->state)).count > 0)
		sort_batch(pass, bf_words(hashes, BF_ONE_WORD), hashes.count);
	for (uint32_t i = 0; i < pass->count; i++)
	{
		Shard *shard = &pass->shards[i];

		going = going && visit(state, shard->hashes,
							   bf_drop_repeats(shard->hashes, shard->count, BF_ONE_WORD,
											   1, pass->host));
		release_shard(pass, shard);
	}
	return going;
}

bool
bf_visit_shards(const BfHashSource *source, uint64_t keys, uint32_t shards,
				BfShardVisitor visit, void *state, const BfHost *host)
{
	uint32_t passes = (uint32_t) BF_MIN(keys / PASS_KEYS + 1, MAX_PASSES);
	uint32_t per_pass = (shards - 1) / passes + 1;
	size_t usual = (size_t) (keys / shards);
	/* With many repeats, more slack means fewer stops to drop them. */
	size_t slack = source->count > keys + keys / 16 ? usual / 2 : usual / 8;
	Pass pass = {.host = host, .all_shards = shards, .part = usual + slack + 16};
	bool going = true;

	BF_ASSERT(shards > 0);
	pass.parts =
		host->alloc(host->context, (per_pass * pass.part + 8) * sizeof(uint64_t));
	pass.shards = host->alloc(host->context, per_pass * sizeof(Shard));
	for (; going && pass.first < shards; pass.first += per_pass)
	{
		pass.count = BF_MIN(per_pass, shards - pass.first);
		going = run_pass(&pass, source, visit, state);
	}
	host->free(pass.shards);
	host->free(pass.parts);
	return going;
}
