/*
 * prober.h
 *		Probing bloom values for keys, from a function or from a plan node.
 *
 * A prober stands for one place in a query at which keys of one SQL type are tested.
 * Set it up once.  Then, for each key or batch of keys, select the filter and probe it:
 *
 *		bf_prober_init(&prober, key_type, collation, estate->es_query_cxt);
 *		...
 *		bf_prober_select(&prober, filter, count, keys[0]);
 *		bf_prober_probe_keys(&prober, keys, count, found);
 *
 * Selecting the same filter again is cheap, and must be done for each batch: other
 * probers can take a filter's memory in between.  The prober reads a stored filter in
 * slices or whole, as pays best (cache.h), and shares what it has read with the other
 * probers of its memory context (pool.h).
 *
 * NULLs are for the caller: a NULL key gives NULL, and a NULL filter may hold any key.
 */
#ifndef BF_PROBER_H
#define BF_PROBER_H

#include "key/key.h"
#include "type/probe/cache.h"

/* So many filters can take turns at one prober with no set-up in between. */
#define BF_READY_FILTERS 4

/* A filter that is ready to be probed. */
typedef struct BfReadyFilter
{
	BfProbeCache cache;
	BfKeyReader *reader; /* NULL until a filter has been selected without an error */
	uint64 last_turn;
} BfReadyFilter;

typedef struct BfProber
{
	BfReadyFilter *selected;
	int ready_count;
	uint64 turn; /* counts the selections */
	BfKeyArgument key;
	BfReadyFilter ready[BF_READY_FILTERS];
} BfProber;

/* The prober must stay at its address until the context is reset, which frees all. */
extern void bf_prober_init(BfProber *prober, Oid key_type, Oid collation,
						   MemoryContext context);

/*
 * Selects a filter that is about to be probed for this many keys, or raises an error if
 * it has keys of another type.  The datum must last until those probes are done.  One
 * of the keys is needed because an anonymous row's type is known only from a value.
 */
extern void bf_prober_select(BfProber *prober, Datum filter, int keys, Datum any_key);

/*
 * For a caller that the query did not ask for a probe, and that must raise no error.
 * Returns false if the filter might not take the prober's type, or some key of it.
 */
extern bool bf_prober_select_safely(BfProber *prober, Datum filter, int keys);

/*
 * Sets found[i] to 0 or 1 for each of any number of keys.  Hashing them may leave
 * garbage in the current memory context.
 */
extern void bf_prober_probe_keys(BfProber *prober, const Datum *keys, size_t count,
								 uint8_t *found);

/* The same for a batch that the caller has hashed with the selected filter's reader. */
extern void bf_prober_probe_hashes(BfProber *prober, BfHashes hashes, uint8_t *found);

/*
 * The same where other probers may have run since the filter was selected, as they can
 * in the expression of a key.
 */
extern void bf_prober_probe_again(BfProber *prober, Datum filter, BfHashes hashes,
								  uint8_t *found);

/* An upper bound on a key's copies, or BF_COUNTLESS.  The filter must be a multiset. */
extern uint64 bf_prober_count(BfProber *prober, Datum key);

static inline bool
bf_ready_filter_is(const BfReadyFilter *ready, Datum filter)
{
	return ready->reader != NULL && bf_cache_holds(&ready->cache, filter);
}

/*
 * The fast path for one key at a time.  If the first says that the filter is selected
 * and in memory, the second may probe it, with no call of bf_prober_select().
 */
static inline bool
bf_prober_holds(const BfProber *prober, Datum filter)
{
	return bf_ready_filter_is(prober->selected, filter);
}

static inline bool
bf_prober_probe_held(const BfProber *prober, Datum key)
{
	const BfReadyFilter *ready = prober->selected;
	BfHash hash;

	Assert(ready->cache.filter != NULL && !ready->cache.in_slices);
	hash = bf_read_hash(ready->reader, key);
	return bf_probe_one(ready->cache.filter, hash);
}

#endif
