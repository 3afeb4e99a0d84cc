/*
 * static.c
 *		A ribbon filter: built once from all its keys, in the least space.
 *
 * Each key is a linear equation over GF(2): of 64 slots in a row, those that its
 * hash picks must XOR to its fingerprint.  The layer is a solution of them all,
 * and another key satisfies its own equation only by chance.
 *
 * Keys are split into shards that are solved alone.  A shard with no solution is
 * tried again a little larger, which changes every equation, so a build cannot
 * fail.  Slots that no equation fixes are 0, which leaves one solution: the
 * bytes depend only on the set of keys.
 *
 * The layer's `hashes` is the width of a fingerprint, and its `layout` the number
 * of shards.  It starts with a directory of each shard's first block.  A block is
 * 64 slots, as one word for each bit of their width.
 */
#include "core/hash.h"
#include "core/kernels/kernel.h"
#include "core/kinds/shards.h"

#include <math.h>

#define BLOCK_SLOTS 64
#define MAX_WIDTH 48
#define DIRECTORY_ENTRY 4

/* Larger shards need more spare slots, and smaller ones lose more at their ends. */
#define SHARD_KEYS 3500

/* Most absent keys fail on these, so the branch that follows is easy to predict. */
#define FIRST_BITS 4

/* Keys between the prefetch of a window and its use. */
#define AHEAD 16

/* Keys or slots between polls, for a shard that chosen keys have made huge. */
#define POLL_INTERVAL 1024

_Static_assert(2 * MAX_WIDTH * 8 <= BF_MAX_FETCH, "two blocks must fit one fetch");

typedef struct Equation
{
	uint64_t picks; /* bit i is for slot start + i, and bit 0 is set */
	uint64_t start;
} Equation;

BF_INLINE Equation
equation_of(uint64_t hash, uint32_t blocks)
{
	uint64_t mixed = bf_mix(hash ^ blocks * BF_GOLDEN);

	return (Equation){.picks = mixed * BF_GOLDEN | 1,
					  .start =
						  bf_scale(mixed, (uint64_t) (blocks - 1) * BLOCK_SLOTS + 1)};
}

/* The low bits count.  The shard comes from the high bits of the hash. */
BF_INLINE uint64_t
fingerprint(uint64_t hash, unsigned width)
{
	return hash & ((UINT64_C(1) << width) - 1);
}

BF_INLINE uint64_t
directory_bytes(uint32_t shards)
{
	return ((uint64_t) shards / 2 + 1) * 2 * DIRECTORY_ENTRY;
}

BF_INLINE uint64_t
block_offset(const BfLayer *layer, uint64_t block)
{
	return directory_bytes(layer->layout) + block * layer->hashes * 8;
}

/* The first size to try, at which about nine shards in ten have a solution. */
static uint32_t
blocks_for(uint64_t keys)
{
	return (uint32_t) ((keys + keys / 16 + 8) / BLOCK_SLOTS + 1);
}

/* The size is an estimate, since the build settles it. */
static void
static_plan(BfLayer *layer)
{
	uint64_t shards = layer->capacity / SHARD_KEYS + 1;
	uint64_t spare = (shards - 1) * BLOCK_SLOTS * 3 / 4 + 8;

	layer->hashes = 1;
	while (layer->hashes < MAX_WIDTH && ldexp(1, -layer->hashes) > layer->limit)
		layer->hashes++;
	layer->layout = (uint32_t) shards;
	layer->bits =
		8 * block_offset(layer, (layer->capacity * 17 / 16 + spare) / BLOCK_SLOTS + 1);
}

static bool
static_valid_shape(const BfLayer *layer)
{
	return layer->hashes >= 1 && layer->hashes <= MAX_WIDTH && layer->blocks == 0 &&
		   layer->layout > 0 && layer->bits >= 8 * block_offset(layer, layer->layout) &&
		   (layer->bits - 8 * block_offset(layer, 0)) % (layer->hashes * BLOCK_SLOTS) ==
			   0;
}

/* The equation that starts at a slot, once those before it are eliminated. */
typedef struct Row
{
	uint64_t picks; /* 0 if there is none */
	uint64_t print;
} Row;

typedef struct Build
{
	BfLayer *layer;
	const BfHost *host;
	uint64_t most_bytes;
	uint64_t allocated;
	uint32_t shards_done;
	uint32_t blocks_done;
	Row *rows;
	uint32_t row_blocks;
} Build;

/* Gaussian elimination, one equation at a time.  Returns whether they all agree. */
static bool
eliminate(Build *build, const uint64_t *hashes, size_t count, uint32_t blocks)
{
	unsigned width = build->layer->hashes;
	Row *rows = build->rows;

	memset(rows, 0, (size_t) blocks * BLOCK_SLOTS * sizeof(Row));
	for (size_t i = 0; i < count; i++)
	{
		Equation equation = equation_of(hashes[i], blocks);
		Row row = {equation.picks, fingerprint(hashes[i], width)};
		Row *at = rows + equation.start;

		if (i % POLL_INTERVAL == 0)
			build->host->poll();
		while (at->picks != 0)
		{
			int zeros;

			row.picks ^= at->picks;
			row.print ^= at->print;
			if (row.picks == 0)
				break;
			zeros = __builtin_ctzll(row.picks);
			row.picks >>= zeros;
			at += zeros;
		}
		if (row.picks != 0)
			*at = row;
		else if (row.print != 0)
			return false;
	}
	return true;
}

/* Solves from the last slot back.  Each word holds one bit of the 64 slots ahead. */
static void
substitute(const Build *build, uint32_t blocks, uint8_t *solution)
{
	const Row *rows = build->rows;
	unsigned width = build->layer->hashes;
	uint64_t words[MAX_WIDTH] = {0};

	for (size_t slot = (size_t) blocks * BLOCK_SLOTS; slot-- > 0;)
	{
		Row row = rows[slot];

		if (slot % POLL_INTERVAL == 0)
			build->host->poll();
		for (unsigned bit = 0; bit < width; bit++, row.print >>= 1)
		{
			uint64_t ahead = words[bit] << 1;

			words[bit] =
				ahead | ((__builtin_parityll(ahead & row.picks) ^ row.print) & 1);
		}
		if (slot % BLOCK_SLOTS == 0)
			for (unsigned bit = 0; bit < width; bit++)
				bf_store(solution + (slot / BLOCK_SLOTS * width + bit) * 8, 8,
						 words[bit]);
	}
}

/* Makes room for a shard of this many blocks, unless the layer would be too large. */
static bool
reserve(Build *build, uint32_t blocks)
{
	const BfHost *host = build->host;
	BfLayer *layer = build->layer;
	uint64_t needed = block_offset(layer, (uint64_t) build->blocks_done + blocks);

	if (needed > build->most_bytes)
		return false;
	if (needed > build->allocated)
	{
		uint8_t *data = host->alloc(host->context, (size_t) (needed + needed / 16));

		memcpy(data, layer->data, (size_t) build->allocated);
		host->free(layer->data);
		layer->data = data;
		build->allocated = needed + needed / 16;
	}
	if (blocks > build->row_blocks)
	{
		if (build->rows != NULL)
			host->free(build->rows);
		build->row_blocks = blocks + blocks / 8;
		build->rows = host->alloc(host->context, (size_t) build->row_blocks *
													 BLOCK_SLOTS * sizeof(Row));
	}
	return true;
}

static bool
build_shard(void *state, const uint64_t *hashes, size_t count)
{
	Build *build = state;
	BfLayer *layer = build->layer;
	uint32_t blocks = blocks_for(count);

	BF_ASSERT(build->shards_done < layer->layout);
	for (;; blocks += blocks / 64 + 1)
	{
		if (!reserve(build, blocks))
			return false;
		if (eliminate(build, hashes, count, blocks))
			break;
	}
	substitute(build, blocks, layer->data + block_offset(layer, build->blocks_done));
	build->blocks_done += blocks;
	build->shards_done++;
	bf_store(layer->data + (size_t) build->shards_done * DIRECTORY_ENTRY,
			 DIRECTORY_ENTRY, build->blocks_done);
	layer->capacity += count;
	return true;
}

static bool
static_build(BfLayer *layer, const BfHashSource *source, uint64_t most_bytes,
			 const BfHost *host)
{
	uint64_t keys = layer->capacity;
	Build build = {.layer = layer,
				   .host = host,
				   .most_bytes = most_bytes,
				   .allocated = bf_layer_bytes(layer) + bf_layer_bytes(layer) / 64};
	bool built;

	layer->data = host->alloc(host->context, (size_t) build.allocated);
	layer->capacity = 0;
	built = bf_visit_shards(source, keys, layer->layout, build_shard, &build, host);
	layer->bits = 8 * block_offset(layer, build.blocks_done);
	if (build.rows != NULL)
		host->free(build.rows);
	if (!built)
		host->free(layer->data);
	return built;
}

/* The one or two blocks that a key's slots lie in. */
typedef struct Window
{
	size_t offset;
	size_t length; /* 0 if the directory is damaged */
	unsigned first_slot;
	uint64_t picks;
} Window;

BF_INLINE Window
window_of(const BfLayer *layer, uint64_t hash, BfFetch fetch, void *source)
{
	const uint8_t *entry = bf_layer_range(
		layer, (size_t) bf_shard_of(hash, layer->layout) * DIRECTORY_ENTRY,
		2 * (size_t) DIRECTORY_ENTRY, fetch, source);
	uint32_t first = (uint32_t) bf_load(entry, DIRECTORY_ENTRY);
	uint32_t end = (uint32_t) bf_load(entry + DIRECTORY_ENTRY, DIRECTORY_ENTRY);
	Equation equation = equation_of(hash, end - first);
	unsigned first_slot = equation.start % BLOCK_SLOTS;

	if (first >= end || block_offset(layer, end) > layer->bits / 8)
		return (Window){0};
	return (Window){
		.offset = (size_t) block_offset(layer, first + equation.start / BLOCK_SLOTS),
		.length = (size_t) layer->hashes * 8 << (first_slot != 0),
		.first_slot = first_slot,
		.picks = equation.picks};
}

/* One bit of the XOR of the slots that the key picks. */
BF_INLINE uint64_t
window_bit(const Window *window, const uint8_t *blocks, unsigned width, unsigned bit)
{
	const uint8_t *last = blocks + window->length - (size_t) width * 8;
	uint64_t in_first = window->picks << window->first_slot;
	uint64_t in_last = window->picks >> 1 >> (BLOCK_SLOTS - 1 - window->first_slot);

	return (uint64_t) __builtin_parityll((bf_load(blocks + bit * 8, 8) & in_first) ^
										 (bf_load(last + bit * 8, 8) & in_last));
}

BF_INLINE bool
bits_match(const Window *window, const uint8_t *blocks, unsigned width, uint64_t hash,
		   unsigned from, unsigned to)
{
	uint64_t wrong = 0;

	for (unsigned bit = from; bit < to; bit++)
		wrong |= window_bit(window, blocks, width, bit) ^ hash >> bit;
	return !(wrong & 1);
}

BF_INLINE bool
window_matches(const Window *window, const uint8_t *blocks, unsigned width,
			   uint64_t hash)
{
	if (window->length == 0)
		return true;
	if (width < FIRST_BITS)
		return bits_match(window, blocks, width, hash, 0, width);
	return bits_match(window, blocks, width, hash, 0, FIRST_BITS) &&
		   bits_match(window, blocks, width, hash, FIRST_BITS, width);
}

BF_INLINE bool
probe_key(const BfLayer *layer, uint64_t hash, BfFetch fetch, void *source)
{
	Window window = window_of(layer, hash, fetch, source);

	return window.length == 0 ||
		   window_matches(
			   &window,
			   bf_layer_range(layer, window.offset, window.length, fetch, source),
			   layer->hashes, hash);
}

static bool
static_probe_one(const BfLayer *layer, BfHash hash)
{
	return probe_key(layer, hash.first, NULL, NULL);
}

static bool
static_probe_stored(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	return probe_key(layer, hash.first, fetch, source);
}

BF_INLINE void
prefetch_window(const BfLayer *layer, const Window *window)
{
	const uint8_t *blocks = layer->data + window->offset;

	for (size_t at = 0; at < window->length; at += 64)
		__builtin_prefetch(blocks + at);
	__builtin_prefetch(blocks + BF_MAX(window->length, 1) - 1);
}

static void
static_prefetch(const BfLayer *layer, BfHashes hashes)
{
	const uint64_t *words = bf_words(hashes, BF_ONE_WORD);

	for (size_t i = 0; i < hashes.count; i++)
	{
		Window window = window_of(layer, words[i], NULL, NULL);

		prefetch_window(layer, &window);
	}
}

static void
static_probe(const BfLayer *layer, BfHashes hashes, uint8_t *found)
{
	const uint64_t *words = bf_words(hashes, BF_ONE_WORD);
	Window windows[AHEAD];

	for (size_t i = 0; i < hashes.count + AHEAD; i++)
	{
		Window *window = &windows[i % AHEAD];

		if (i >= AHEAD)
			found[i - AHEAD] = window_matches(window, layer->data + window->offset,
											  layer->hashes, words[i - AHEAD]);
		if (i < hashes.count)
		{
			*window = window_of(layer, words[i], NULL, NULL);
			prefetch_window(layer, window);
		}
	}
}

/* For each bit of the fingerprint, that bit of the key's first slot. */
static int
static_positions(const BfLayer *layer, BfHash hash, uint64_t *positions)
{
	Window window = window_of(layer, hash.first, NULL, NULL);

	if (window.length == 0)
		return 0;
	for (unsigned bit = 0; bit < layer->hashes; bit++)
		positions[bit] =
			(uint64_t) window.offset * 8 + bit * BLOCK_SLOTS + window.first_slot;
	return layer->hashes;
}

static bool
static_agrees(const BfLayer *layer, uint64_t hash, int index, uint64_t position)
{
	Window window = window_of(layer, hash, NULL, NULL);

	return window_bit(&window, layer->data + window.offset, layer->hashes,
					  (unsigned) index) == (hash >> index & 1);
}

static BfStats
static_measure(const BfLayer *layer)
{
	return (BfStats){
		.bits_set = bf_kernel->count_bits(layer->data, (size_t) bf_layer_bytes(layer)),
		.error_rate = ldexp(1, -layer->hashes),
		.keys = (double) layer->capacity};
}

/* Solutions cannot be merged, but a set that is united with itself stays as it is. */
static bool
static_absorb(const BfLayer *into, const BfLayer *from, const BfHost *host)
{
	return memcmp(into->data, from->data, (size_t) bf_layer_bytes(into)) == 0;
}

const BfKind bf_static_kind = {
	.code = 5,
	.name = "static",
	.width = BF_ONE_WORD,
	.plan = static_plan,
	.valid_shape = static_valid_shape,
	.build = static_build,
	.probe = static_probe,
	.prefetch = static_prefetch,
	.probe_one = static_probe_one,
	.probe_stored = static_probe_stored,
	.positions = static_positions,
	.agrees = static_agrees,
	.measure = static_measure,
	.absorb = static_absorb,
};
