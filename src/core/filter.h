/*
 * filter.h
 *		A filter, and probing and measuring it.  This is the core's main header.
 *
 * The core is the filters themselves, on plain bytes and with no PostgreSQL header.
 * Its caller hashes the keys (hashes.h), supplies the memory (BfHost), and turns a
 * BfStatus into an error.
 *
 * A filter has a kind, a key type, a target error rate and a list of layers.  A key is
 * maybe present if any layer matches it.  Start one with bf_init() and add keys through
 * builder.h, or build one from all its keys through self_size.h.  combine.h has union
 * and intersection, and format.h turns a filter into bytes and back.
 */
#ifndef BF_FILTER_H
#define BF_FILTER_H

#include "core/key_type.h"
#include "core/kind.h"

/* Twice this, as hexadecimal text, still fits the server's limit of 1 GB. */
#define BF_MAX_MEGABYTES 500
#define BF_MAX_BYTES ((uint64_t) BF_MAX_MEGABYTES * 1024 * 1024)
#define BF_MAX_LAYERS 64

#define BF_MIN_RATE 1e-9
#define BF_MAX_RATE 0.5
#define BF_DEFAULT_RATE 0.01
#define BF_DEFAULT_CAPACITY 1000

/* Far more than any layer can hold, and small enough that no plan overflows. */
#define BF_MAX_CAPACITY UINT64_C(1000000000000)

typedef enum BfStatus
{
	BF_OK,
	BF_TOO_LARGE,
	BF_TOO_MANY_LAYERS,
	BF_TOO_MANY_COPIES,
	BF_KEY_OUT_OF_RANGE,
	BF_MIXED_KINDS,
	BF_MIXED_SEEDS,
	BF_MIXED_KEY_TYPES
} BfStatus;

typedef struct BfFilter
{
	const BfKind *kind;
	double target; /* 0 for a fixed shape that never grows */
	BfKeyType key_type;
	int layer_count;
	BfLayer layers[BF_MAX_LAYERS]; /* oldest first */
} BfFilter;

/* The bytes of a BfFilter that will never have more layers than this. */
#define BF_FILTER_SIZE(count) (offsetof(BfFilter, layers) + (count) * sizeof(BfLayer))

/*
 * How many copies of one key are worth keeping for a filter: 1 for a set.  In a
 * multiset further copies change nothing, as some layer must by then have lost count or
 * refused one.
 */
BF_INLINE unsigned
bf_copies_that_matter(const BfKind *kind)
{
	return kind->most_copies * BF_MAX_LAYERS + 1U;
}

/* What every function that takes a batch requires of it. */
BF_INLINE bool
bf_is_batch_for(const BfFilter *filter, BfHashes hashes)
{
	return hashes.width == filter->kind->width && hashes.count <= BF_BATCH;
}

/* A filter with no layers, which holds no key. */
extern void bf_init(BfFilter *filter, const BfKind *kind, double target);

/* Appends a layer like this one, with no bit set. */
extern BfStatus bf_append_layer(BfFilter *filter, const BfLayer *layer,
								const BfHost *host);

/* Frees the layers that the filter owns, and leaves it with none. */
extern void bf_release(BfFilter *filter, const BfHost *host);

/* Sets found[i] to 0 or 1 for each of at most BF_BATCH hashes. */
extern void bf_probe(const BfFilter *filter, BfHashes hashes, uint8_t *found);
extern bool bf_probe_stored(const BfFilter *filter, BfHash hash, BfFetch fetch,
							void *source);

/* Brings what at most BF_BATCH hashes will touch into the cache. */
extern void bf_prefetch(const BfFilter *filter, BfHashes hashes);

BF_INLINE bool
bf_probe_one(const BfFilter *filter, BfHash hash)
{
	bool found = false;

	BF_ASSERT(filter->kind->width == BF_TWO_WORDS || hash.second == 0);
	/* No early exit: most keys are absent, and the cache misses overlap. */
	for (int i = 0; i < filter->layer_count; i++)
		found |= filter->kind->probe_one(&filter->layers[i], hash);
	return found;
}

extern BfStats bf_measure_layer(const BfKind *kind, const BfLayer *layer);
extern BfStats bf_measure(const BfFilter *filter);

/* As bf_measure(), but never takes a key's copies for more keys.  It can be slow. */
extern BfStats bf_inspect(const BfFilter *filter, const BfHost *host);

/* Adds a layer's figures to those of a whole filter, which start at zero. */
extern void bf_sum_stats(BfStats *total, const BfLayer *layer, BfStats stats);

extern bool bf_layer_is_clear(const BfLayer *layer);
extern bool bf_is_empty(const BfFilter *filter);

#endif
