/*
 * kind.h
 *		A layer, and the table of functions that makes a kind of filter.
 *
 * A kind knows how to size, fill, probe and measure one layer.  All that spans layers,
 * such as growth, union and the stored format, is shared by the kinds.  Code outside
 * the core asks what a kind can do through the predicates below, such as bf_can_add().
 */
#ifndef BF_KIND_H
#define BF_KIND_H

#include "core/hashes.h"

/* The most positions that one key touches in one layer. */
#define BF_MAX_POSITIONS 64

/* The most bytes that a kind fetches at once. */
#define BF_MAX_FETCH 768

/* The count of a key that may have any number of copies. */
#define BF_COUNTLESS UINT64_MAX

#define BF_RECORD_BYTES 32

/* One fixed-size array of bits.  A filter is a list of these. */
typedef struct BfLayer
{
	/*
	 * The shape: where a key's bits lie depends on these alone.  `layout` is for a kind
	 * that needs one more number, such as the static kind's count of shards.
	 */
	uint64_t bits;
	uint8_t hashes;  /* positions per key, in each block if there are blocks */
	uint8_t blocks;  /* blocks per key, or 0 */
	uint32_t layout; /* 0 if the kind has no use for it */

	uint64_t capacity;
	double limit;      /* the error rate at which it is full, or 0 for never */
	uint16_t screened; /* 65536ths of new keys that older layers already matched */
	uint8_t record[BF_RECORD_BYTES]; /* the kind's own, stored if it has_records */

	size_t offset; /* bytes before its bits in the image it was read from, or 0 */
	uint8_t *data; /* the bits, or NULL if they are not in memory */
	bool owned;    /* data came from the host's allocator */
} BfLayer;

/* Sums over a layer's bits.  They can be gathered piece by piece. */
typedef struct BfTally
{
	uint64_t bits_set;
	double weight; /* the kind's own */
} BfTally;

/* What the bits say about a layer or a filter. */
typedef struct BfStats
{
	uint64_t bits_set;
	double error_rate;
	double keys;
} BfStats;

/* Returns a range of a stored image, valid until the next call. */
typedef const uint8_t *(*BfFetch)(void *source, size_t offset, size_t length);

/* Hashes that can be read more than once.  Any of them may repeat. */
typedef struct BfHashSource
{
	uint64_t count; /* of hashes, with their repeats */
	void (*rewind)(void *state);
	/* The next 1 to BF_BATCH hashes, valid until the next call.  None at the end. */
	BfHashes (*next)(void *state);
	void *state;
} BfHashSource;

/* What happens when a filter is given more keys than its capacity. */
typedef enum BfGrowth
{
	BF_GROWS_TO_KEEP_TARGET, /* it gains layers by the rules of budget.h */
	BF_GROWS_BY_OWN_RULES,   /* it gains layers as it would in its own system */
	BF_NEVER_GROWS           /* its system has one layer, whose error rate rises */
} BfGrowth;

/*
 * A plain array of bits needs the functions down to `intersect`.  The rest are
 * optional, and those that take a bare word are only for kinds whose hash is one word.
 */
typedef struct BfKind
{
	uint8_t code; /* as stored */
	const char *name;
	BfWidth width; /* of a key's hash */
	BfGrowth growth;

	/* Sets the smallest shape that holds the layer's capacity within its limit. */
	void (*plan)(BfLayer *layer);
	bool (*valid_shape)(const BfLayer *layer);

	/* At most BF_BATCH hashes.  probe sets found[i] to 0 or 1. */
	void (*add)(const BfLayer *layer, BfHashes hashes);
	void (*probe)(const BfLayer *layer, BfHashes hashes, uint8_t *found);
	bool (*probe_one)(const BfLayer *layer, BfHash hash);

	/* As probe_one, for a layer that is not in memory. */
	bool (*probe_stored)(const BfLayer *layer, BfHash hash, BfFetch fetch,
						 void *source);

	/* Lists the bits that a key touches, and returns how many. */
	int (*positions)(const BfLayer *layer, BfHash hash, uint64_t *positions);

	/* A piece starts at a multiple of 64 bytes, and is at most BF_PIECE long. */
	void (*tally)(const BfLayer *layer, const uint8_t *piece, size_t length,
				  BfTally *tally);
	BfStats (*stats)(const BfLayer *layer, const BfTally *tally);

	/* Combine a piece of a layer into the same piece of one with its shape. */
	void (*unite)(uint8_t *into, const uint8_t *from, size_t length);
	void (*intersect)(uint8_t *into, const uint8_t *from, size_t length);

	/* Adds a piece of a layer to one that is shorter by a whole factor. */
	void (*fold)(const BfLayer *into, const BfLayer *from, size_t start, size_t length);

	/* Brings what probes will read into the cache, if that costs less than probe. */
	void (*prefetch)(const BfLayer *layer, BfHashes hashes);

	/* Whether a key's index'th position matches it.  If NULL, any set bit does. */
	bool (*agrees)(const BfLayer *layer, uint64_t hash, int index, uint64_t position);

	/* For a multiset.  The layer must match a key that is removed. */
	void (*remove)(const BfLayer *layer, uint64_t hash);
	uint64_t (*count)(const BfLayer *layer, uint64_t hash, BfFetch fetch, void *source);
	uint8_t most_copies; /* of one key that a layer can count */

	/*
	 * One layer refines another if keys that it cannot tell apart are also alike in the
	 * other.  remove.c relies on that.  refine reshapes a planned layer so that it
	 * refines the one before it, where that is possible.
	 */
	bool (*refines)(const BfLayer *layer, const BfLayer *other);
	void (*refine)(BfLayer *layer, const BfLayer *before);

	/*
	 * Instead of add, if a key can find no place.  Returns how many keys it left
	 * out, which it moves to the front, the one that failed last.  room is how many
	 * more keys should fit within this rate.
	 */
	size_t (*try_add)(const BfLayer *layer, uint64_t *hashes, size_t count);
	uint64_t (*room)(const BfLayer *layer, BfStats stats, double limit);

	/*
	 * Instead of add, if all keys must come at once.  Gives a planned layer its data
	 * and its final size, or returns false if that would pass most_bytes.
	 */
	bool (*build)(BfLayer *layer, const BfHashSource *source, uint64_t most_bytes,
				  const BfHost *host);

	/*
	 * Instead of tally, stats, unite and intersect, if a layer cannot be taken in
	 * pieces.  measure may overstate if there is a slower inspect that does not.
	 * absorb returns false if the keys do not fit, and `into` then holds what it did.
	 * Without retain, layers cannot be intersected.
	 */
	BfStats (*measure)(const BfLayer *layer);
	BfStats (*inspect)(const BfLayer *layer, const BfHost *host);
	bool (*absorb)(const BfLayer *into, const BfLayer *from, const BfHost *host);
	void (*retain)(const BfLayer *into, const BfLayer *from, const BfHost *host);

	/* For another system's kind: see exchange.h.  Only the core looks at it. */
	const struct BfExchange *exchange;
	bool has_records; /* each layer's `record` is stored */
} BfKind;

/* Passes over a layer take this many bytes at a time, which stay in cache. */
#define BF_PIECE 16384

extern const BfKind bf_blocked_kind;
extern const BfKind bf_classic_kind;
extern const BfKind bf_counting_kind;
extern const BfKind bf_cuckoo_kind;
extern const BfKind bf_static_kind;

/* Every kind of our own, the default first, then NULL. */
extern const BfKind *const bf_kinds[];

extern const BfKind *bf_kind_by_code(unsigned code);

BF_INLINE bool
bf_can_add(const BfKind *kind)
{
	return kind->build == NULL;
}

BF_INLINE bool
bf_can_remove(const BfKind *kind)
{
	return kind->remove != NULL;
}

/*
 * Whether adding keys leaves the error rate within the target, however many they are.
 */
BF_INLINE bool
bf_keeps_target(const BfKind *kind)
{
	return kind->growth == BF_GROWS_TO_KEEP_TARGET;
}

BF_INLINE bool
bf_grows_by_own_rules(const BfKind *kind)
{
	return kind->growth == BF_GROWS_BY_OWN_RULES;
}

BF_INLINE bool
bf_cannot_grow(const BfKind *kind)
{
	return kind->growth == BF_NEVER_GROWS;
}

/* Whether two layers of one shape can be merged without going through their keys. */
BF_INLINE bool
bf_can_merge_bits(const BfKind *kind)
{
	return kind->unite != NULL;
}

/* Whether a layer that proves too large can be made smaller: see bf_fold_to_fit(). */
BF_INLINE bool
bf_can_fold(const BfKind *kind)
{
	return kind->fold != NULL;
}

/* Whether bf_measure() can give higher figures than the slower bf_inspect(). */
BF_INLINE bool
bf_measure_may_overstate(const BfKind *kind)
{
	return kind->inspect != NULL;
}

/* Whether keys are hashed in the bytes of another system: see BfEncoding. */
BF_INLINE bool
bf_has_encoded_keys(const BfKind *kind)
{
	return kind->exchange != NULL;
}

/* Whether another system has a format for the kind, to import from and export to. */
BF_INLINE bool
bf_can_export(const BfKind *kind)
{
	return kind->exchange != NULL;
}

/*
 * Whether adding a key that the filter matches can still change it.  A multiset counts
 * the key again, and another system may tell apart keys that are equal in SQL.
 */
BF_INLINE bool
bf_adds_matches(const BfKind *kind)
{
	return bf_can_remove(kind) || bf_has_encoded_keys(kind);
}

BF_INLINE uint64_t
bf_layer_bytes(const BfLayer *layer)
{
	return layer->bits / 8 + (layer->bits % 8 != 0);
}

BF_INLINE int
bf_layer_positions(const BfLayer *layer)
{
	return layer->hashes * BF_MAX(layer->blocks, 1);
}

BF_INLINE bool
bf_same_shape(const BfLayer *a, const BfLayer *b)
{
	return a->bits == b->bits && a->hashes == b->hashes && a->blocks == b->blocks &&
		   a->layout == b->layout;
}

BF_INLINE bool
bf_bit_is_set(const uint8_t *data, uint64_t bit)
{
	return (data[bit / 8] >> (bit % 8)) & 1;
}

BF_INLINE bool
bf_position_agrees(const BfKind *kind, const BfLayer *layer, BfHash hash, int index,
				   uint64_t position)
{
	BF_ASSERT(position < layer->bits);
	return kind->agrees ? kind->agrees(layer, hash.first, index, position)
						: bf_bit_is_set(layer->data, position);
}

/* A range of the layer's bytes: fetched, or from memory if fetch is NULL. */
BF_INLINE const uint8_t *
bf_layer_range(const BfLayer *layer, size_t at, size_t length, BfFetch fetch,
			   void *source)
{
	BF_ASSERT(at + length <= bf_layer_bytes(layer));
	BF_ASSERT(fetch ? layer->offset > 0 && length <= BF_MAX_FETCH
					: layer->data != NULL);
	return fetch ? fetch(source, layer->offset + at, length) : layer->data + at;
}

#endif
