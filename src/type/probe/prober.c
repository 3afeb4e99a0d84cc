/*
 * prober.c
 *		Probing bloom values for keys, from a function or from a plan node.
 */
#include "postgres.h"

#include "pg/report.h"
#include "type/probe/prober.h"

#include "miscadmin.h"
#include "utils/lsyscache.h"

/* A filter that was not selected in so many turns gives its place to another. */
#define STALE_TURNS 256

static BfReadyFilter *
add_place(BfProber *prober)
{
	BfReadyFilter *ready = &prober->ready[prober->ready_count++];

	Assert(prober->ready_count <= BF_READY_FILTERS);
	bf_cache_init(&ready->cache, prober->key.context);
	return ready;
}

void
bf_prober_init(BfProber *prober, Oid key_type, Oid collation, MemoryContext context)
{
	*prober = (BfProber){.key = {.type = key_type,
								 .collation = collation,
								 .use = BF_TO_PROBE,
								 .context = context}};
	prober->selected = add_place(prober);
}

/*
 * Most often filters come one after another, and each replaces the last.  But one that
 * has come back after others is likely to come again, so it keeps its place if it can.
 * When more filters take turns than there are places, the extra ones share the last
 * place.
 */
static BfReadyFilter *
place_to_take(BfProber *prober)
{
	BfReadyFilter *oldest = prober->ready;

	for (int i = 0; i < prober->ready_count; i++)
	{
		BfReadyFilter *ready = &prober->ready[i];

		if (!ready->cache.came_back)
			return ready;
		if (ready->last_turn < oldest->last_turn)
			oldest = ready;
	}
	if (prober->ready_count < BF_READY_FILTERS)
		return add_place(prober);
	if (prober->turn - oldest->last_turn > STALE_TURNS)
		return oldest;
	return &prober->ready[BF_READY_FILTERS - 1];
}

/* The filter has no reader yet, unless it was ready. */
static BfReadyFilter *
open_filter(BfProber *prober, Datum filter, int keys)
{
	BfReadyFilter *ready;

	Assert(keys > 0);
	for (int i = 0; i < prober->ready_count; i++)
		if (bf_ready_filter_is(&prober->ready[i], filter))
			return &prober->ready[i];

	ready = place_to_take(prober);
	ready->reader = NULL;
	bf_cache_select(&ready->cache, filter, keys);
	return ready;
}

static void
select_opened(BfProber *prober, BfReadyFilter *ready, Datum any_key)
{
	if (ready->reader == NULL)
		ready->reader =
			bf_bind_key(&prober->key, &ready->cache.filter->key_type, any_key)->reader;
	Assert(bf_reader_width(ready->reader) == ready->cache.filter->kind->width);
	ready->last_turn = ++prober->turn;
	prober->selected = ready;
}

void
bf_prober_select(BfProber *prober, Datum filter, int keys, Datum any_key)
{
	select_opened(prober, open_filter(prober, filter, keys), any_key);
}

bool
bf_prober_select_safely(BfProber *prober, Datum filter, int keys)
{
	BfReadyFilter *ready;

	/* Binding a row would need a value, and its reader may fail in any case. */
	if (prober->key.bound == NIL && type_is_rowtype(prober->key.type))
		return false;
	ready = open_filter(prober, filter, keys);
	if (ready->reader == NULL &&
		!bf_key_surely_fits(&ready->cache.filter->key_type, prober->key.type,
							prober->key.collation))
		return false;
	select_opened(prober, ready, (Datum) 0);
	return ready->reader->never_fails;
}

void
bf_prober_probe_hashes(BfProber *prober, BfHashes hashes, uint8_t *found)
{
	bf_cache_probe(&prober->selected->cache, hashes, found);
}

void
bf_prober_probe_again(BfProber *prober, Datum filter, BfHashes hashes, uint8_t *found)
{
	BfProbeCache *cache = &prober->selected->cache;

	if (!bf_cache_holds(cache, filter))
		bf_cache_select(cache, filter, (int) hashes.count);
	bf_cache_probe(cache, hashes, found);
}

void
bf_prober_probe_keys(BfProber *prober, const Datum *keys, size_t count, uint8_t *found)
{
	BfKeyReader *reader = prober->selected->reader;
	BfWidth width = bf_reader_width(reader);
	BfHashBuffer buffer;

	for (size_t done = 0; done < count; done += BF_BATCH)
	{
		size_t taken = Min(count - done, BF_BATCH);

		CHECK_FOR_INTERRUPTS();
		for (size_t i = 0; i < taken; i++)
			bf_put_hash(&buffer, width, i, bf_read_hash(reader, keys[done + i]));
		bf_prober_probe_hashes(prober, bf_hashes(buffer.words, taken, width),
							   found + done);
	}
}

uint64
bf_prober_count(BfProber *prober, Datum key)
{
	BfReadyFilter *ready = prober->selected;

	bf_require_multiset(ready->cache.filter->kind, false);
	return bf_cache_count(&ready->cache, bf_read_hash(ready->reader, key));
}
