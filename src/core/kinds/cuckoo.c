/*
 * cuckoo.c
 *		A multiset of short fingerprints, each in one of its key's two buckets.
 *
 * The layer's `hashes` is the width of a fingerprint.  Keys with the same
 * fingerprint and buckets cannot be told apart, so each has a copy of its own,
 * and a removal may take any of them.
 */
#include "core/kinds/cuckoo_table.h"

#include <math.h>

/* With fewer bits, distinct keys of a large table would fill two buckets alone. */
#define MIN_WIDTH 8
#define MAX_WIDTH 56

/*
 * The share of slots in use at a layer's capacity, and the most that may be.  Past
 * that, the search for a free slot gets long.
 */
#define PLANNED_LOAD 0.927
#define MAX_LOAD 0.95

/* The most full buckets that the search for a free slot looks through. */
#define MAX_SEARCH 512

/* Keys between the prefetch of buckets and their use, and the same for searches. */
#define AHEAD 24
#define SEARCHES_AHEAD 4

/* Buckets between polls. */
#define POLL_INTERVAL 16384

static uint64_t
table_bits(uint64_t buckets, unsigned width)
{
	return buckets * SLOTS * width + PADDING_BITS;
}

/* How many entries can be told apart: a fingerprint with a pair of buckets. */
static double
classes(const BfLayer *layer)
{
	const Table table = table_of(layer);

	return (double) print_count(table.width, table.extra) * table.buckets / 2;
}

/* A small table can jam at a lower load. */
static double
buckets_to_fit(double keys)
{
	return (keys / PLANNED_LOAD + 2 * sqrt(keys) + 12) / SLOTS;
}

static double
buckets_for_rate(double keys, double limit, unsigned width, unsigned extra)
{
	return 2 * keys / limit / (double) print_count(width, extra);
}

static void
cuckoo_plan(BfLayer *layer)
{
	double keys = (double) layer->capacity + 1;
	double to_fit = buckets_to_fit(keys);
	double for_rate = INFINITY;

	/* A narrower fingerprint in an emptier table can be the smaller. */
	layer->bits = UINT64_MAX;
	for (unsigned width = MIN_WIDTH; width <= MAX_WIDTH && for_rate > to_fit; width++)
	{
		uint64_t buckets;

		for_rate = buckets_for_rate(keys, layer->limit, width, 0);
		buckets = 2 * (uint64_t) ceil(fmin(fmax(to_fit, for_rate), 1e15) / 2);
		if (table_bits(buckets, width) < layer->bits)
		{
			layer->bits = table_bits(buckets, width);
			layer->hashes = (uint8_t) width;
			layer->layout = (uint32_t) buckets; /* cut short only if far too large */
		}
	}
}

/*
 * Gives a planned layer the root of the one before it, with its buckets doubled as
 * often as needed.  That can be more buckets than were planned, and the capacity rises
 * to match.
 */
static void
cuckoo_refine(BfLayer *layer, const BfLayer *before)
{
	const Table coarse = table_of(before);
	double keys = (double) layer->capacity + 1;
	double to_fit = buckets_to_fit(keys);
	unsigned root_width = coarse.width - coarse.extra;
	uint64_t buckets = root_buckets(before);

	/* Near the size limit, a layer may have to be smaller than the root. */
	if (2 * to_fit < (double) buckets)
		return;
	while ((double) buckets < to_fit)
		buckets *= 2;
	keys *= (double) buckets / to_fit;
	for (unsigned extra = BF_MAX(coarse.extra, 1);
		 extra <= BF_MIN(MAX_EXTRA, MAX_WIDTH - root_width); extra++)
		if (buckets_for_rate(keys, layer->limit, root_width + extra, extra) <=
			(double) buckets)
		{
			layer->capacity = (uint64_t) keys - 1;
			layer->hashes = (uint8_t) (root_width + extra);
			layer->bits = table_bits(buckets, layer->hashes);
			layer->layout = root_buckets(before) | extra << ROOT_BITS;
			return;
		}
}

static bool
cuckoo_refines(const BfLayer *layer, const BfLayer *other)
{
	const Table fine = table_of(layer);
	const Table coarse = table_of(other);

	return root_buckets(layer) == root_buckets(other) &&
		   fine.width - fine.extra == coarse.width - coarse.extra &&
		   fine.extra >= coarse.extra && fine.doublings >= coarse.doublings;
}

static bool
cuckoo_valid_shape(const BfLayer *layer)
{
	uint64_t root = root_buckets(layer);

	return layer->hashes >= MIN_WIDTH + (layer->layout >> ROOT_BITS) &&
		   layer->hashes <= MAX_WIDTH && layer->blocks == 0 && root > 0 &&
		   root % 2 == 0 && layer->bits > PADDING_BITS &&
		   layer->bits == table_bits(root << table_of(layer).doublings, layer->hashes);
}

/* A full bucket that the search has reached, by moving a slot of an earlier one. */
typedef struct Step
{
	uint32_t bucket;
	int16_t from; /* -1 for the key's own buckets */
	uint8_t slot;
} Step;

static bool
is_on_path(const Step *steps, int step, uint32_t bucket)
{
	while (step >= 0 && steps[step].bucket != bucket)
		step = steps[step].from;
	return step >= 0;
}

/*
 * Makes the moves that the search has found, from the last back to the first.  Each
 * fills the slot that the one before it emptied, and the new fingerprint takes the
 * final slot.
 */
static void
shift_along(const Table *table, const Step *steps, int step, unsigned slot,
			uint64_t print)
{
	for (; steps[step].from >= 0; slot = steps[step].slot, step = steps[step].from)
		set_slot(table, steps[step].bucket, slot,
				 get_slot(table, steps[steps[step].from].bucket, steps[step].slot));
	set_slot(table, steps[step].bucket, slot, print);
}

/*
 * Searches breadth first for moves that free a slot in one of two full buckets.
 * Nothing is written until they are found, so a failure evicts nothing.
 */
static bool
displace(const Table *table, uint32_t first, uint32_t second, uint64_t print)
{
	Step steps[MAX_SEARCH];
	int count = 2;

	steps[0] = (Step){.bucket = first, .from = -1};
	steps[1] = (Step){.bucket = second, .from = -1};
	for (int step = 0; step < count; step++)
		for (unsigned slot = 0; slot < SLOTS; slot++)
		{
			uint32_t bucket = steps[step].bucket;
			Entry moved = {get_slot(table, bucket, slot), bucket};
			uint32_t other = other_bucket(table, moved);

			if (!is_full(table, other))
			{
				push(table, other, moved.print);
				shift_along(table, steps, step, slot, print);
				return true;
			}
			if (count < MAX_SEARCH && !is_on_path(steps, step, other))
				steps[count++] = (Step){other, (int16_t) step, (uint8_t) slot};
		}
	return false;
}

static bool
insert(const Table *table, Entry entry)
{
	uint32_t other = other_bucket(table, entry);

	return push_to_emptier(table, entry.bucket, other, entry.print) ||
		   displace(table, entry.bucket, other, entry.print);
}

static bool
take_out(const Table *table, Entry entry)
{
	return pull(table, entry.bucket, entry.print) ||
		   pull(table, other_bucket(table, entry), entry.print);
}

/* Where the keys of a batch belong. */
typedef struct Places
{
	uint64_t prints[BF_BATCH];
	uint32_t buckets[BF_BATCH + AHEAD][2];
} Places;

BF_INLINE void
prefetch_place(const Table *table, const Places *places, size_t i)
{
	prefetch_bucket(table, places->buckets[i][0]);
	prefetch_bucket(table, places->buckets[i][1]);
}

BF_INLINE void
find_places(const Table *table, const uint64_t *hashes, size_t count, Places *places)
{
	BF_ASSERT(count <= BF_BATCH);
	for (size_t i = 0; i < count; i++)
	{
		Entry entry = entry_of(table, hashes[i]);

		places->prints[i] = entry.print;
		places->buckets[i][0] = entry.bucket;
		places->buckets[i][1] = other_bucket(table, entry);
	}
	memset(places->buckets + count, 0, AHEAD * sizeof(places->buckets[0]));
	for (size_t i = 0; i < BF_MIN(count, AHEAD); i++)
		prefetch_place(table, places, i);
}

/* Most searches end in one of the buckets that are one move away. */
static void
prefetch_search(const Table *table, const uint32_t *buckets)
{
	for (unsigned slot = 0; slot < 2 * SLOTS; slot++)
	{
		uint32_t bucket = buckets[slot / SLOTS];
		Entry moved = {get_slot(table, bucket, slot % SLOTS), bucket};

		__builtin_prefetch(table->data +
						   slot_bit(table, other_bucket(table, moved), SLOTS - 1) / 8);
	}
}

/* First the keys that find a free slot at once, then those that need a search. */
static size_t
cuckoo_try_add(const BfLayer *layer, uint64_t *hashes, size_t count)
{
	const Table table = table_of(layer);
	Places places;
	uint16_t waiting[BF_BATCH];
	size_t left = 0;

	find_places(&table, hashes, count, &places);
	for (size_t i = 0; i < count; i++)
	{
		prefetch_place(&table, &places, i + AHEAD);
		waiting[left] = (uint16_t) i;
		left += !push_to_emptier(&table, places.buckets[i][0], places.buckets[i][1],
								 places.prints[i]);
	}
	for (; left > 0; left--)
	{
		size_t i = waiting[left - 1];

		if (left > SEARCHES_AHEAD)
			prefetch_search(&table, places.buckets[waiting[left - 1 - SEARCHES_AHEAD]]);
		if (!insert(&table, (Entry){places.prints[i], places.buckets[i][0]}))
			break;
	}
	for (size_t i = 0; i < left; i++)
		hashes[i] = hashes[waiting[i]];
	return left;
}

static void
cuckoo_remove(const BfLayer *layer, uint64_t hash)
{
	const Table table = table_of(layer);

	take_out(&table, entry_of(&table, hash));
}

static void
cuckoo_probe(const BfLayer *layer, BfHashes hashes, uint8_t *found)
{
	const Table table = table_of(layer);
	Places places;

	find_places(&table, bf_words(hashes, BF_ONE_WORD), hashes.count, &places);
	for (size_t i = 0; i < hashes.count; i++)
	{
		prefetch_place(&table, &places, i + AHEAD);
		found[i] = (bucket_has(&table, places.buckets[i][0], places.prints[i]) |
					bucket_has(&table, places.buckets[i][1], places.prints[i])) != 0;
	}
}

static void
cuckoo_prefetch(const BfLayer *layer, BfHashes hashes)
{
	const uint64_t *words = bf_words(hashes, BF_ONE_WORD);
	const Table table = table_of(layer);

	for (size_t i = 0; i < hashes.count; i++)
	{
		Entry entry = entry_of(&table, words[i]);

		prefetch_bucket(&table, entry.bucket);
		prefetch_bucket(&table, other_bucket(&table, entry));
	}
}

static bool
cuckoo_probe_one(const BfLayer *layer, BfHash hash)
{
	const Table table = table_of(layer);
	Entry entry = entry_of(&table, hash.first);

	return (bucket_has(&table, entry.bucket, entry.print) |
			bucket_has(&table, other_bucket(&table, entry), entry.print)) != 0;
}

static uint64_t
cuckoo_count(const BfLayer *layer, uint64_t hash, BfFetch fetch, void *source)
{
	const Table table = table_of(layer);
	Entry entry = entry_of(&table, hash);
	uint64_t copies = 0;

	for (int side = 0; side < 2; side++, entry.bucket = other_bucket(&table, entry))
	{
		uint64_t bit = slot_bit(&table, entry.bucket, 0);
		size_t length = (size_t) (bit % 8 + (SLOTS - 1) * table.width) / 8 + 8;

		copies += copies_at(
			&table, bf_layer_range(layer, (size_t) (bit / 8), length, fetch, source),
			bit % 8, entry.print);
	}
	return copies;
}

static bool
cuckoo_probe_stored(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	return cuckoo_count(layer, hash.first, fetch, source) > 0;
}

static int
cuckoo_positions(const BfLayer *layer, BfHash hash, uint64_t *positions)
{
	const Table table = table_of(layer);
	Entry entry = entry_of(&table, hash.first);

	for (unsigned slot = 0; slot < SLOTS; slot++)
	{
		positions[slot] = slot_bit(&table, entry.bucket, slot);
		positions[SLOTS + slot] = slot_bit(&table, other_bucket(&table, entry), slot);
	}
	return 2 * SLOTS;
}

static bool
cuckoo_agrees(const BfLayer *layer, uint64_t hash, int index, uint64_t position)
{
	const Table table = table_of(layer);

	return (bits_from(table.data, position) & table.mask) ==
		   entry_of(&table, hash).print;
}

static uint64_t
slots_in_use(const Table *table)
{
	uint64_t used = 0;

	for (uint32_t bucket = 0; bucket < table->buckets; bucket++)
		used += SLOTS - copies_in(table, bucket, 0);
	return used;
}

/*
 * Takes every slot for a key of its own, so copies make both figures too high.
 * Only copies, which raise no error rate, are let in past the limit.
 */
static BfStats
cuckoo_measure(const BfLayer *layer)
{
	const Table table = table_of(layer);
	uint64_t used = slots_in_use(&table);

	return (BfStats){.bits_set = used,
					 .error_rate = fmin((double) used / classes(layer), layer->limit),
					 .keys = (double) used};
}

static uint64_t
cuckoo_room(const BfLayer *layer, BfStats stats, double limit)
{
	double most = fmin((double) table_of(layer).buckets * SLOTS * MAX_LOAD,
					   limit * classes(layer));

	return (uint64_t) fmax(most - (double) stats.bits_set, 0);
}

/* A pass over the entries of a table, which prefetches their buckets in two. */
typedef struct Scan
{
	const Table *table;
	const Table *visited[2];
	const BfHost *host;
	uint32_t next_bucket;
	size_t next;
	size_t count;
	Entry entries[BF_BATCH];
} Scan;

/* Reads ahead by whole buckets, so the caller may take entries out meanwhile. */
static bool
read_ahead(Scan *scan)
{
	const Table *table = scan->table;

	scan->next = scan->count = 0;
	while (scan->next_bucket < table->buckets && scan->count + SLOTS <= BF_BATCH)
	{
		uint32_t bucket = scan->next_bucket++;

		if (bucket % POLL_INTERVAL == 0)
			scan->host->poll();
		for (unsigned slot = 0; slot < SLOTS; slot++)
		{
			scan->entries[scan->count] = (Entry){get_slot(table, bucket, slot), bucket};
			scan->count += scan->entries[scan->count].print != 0;
		}
	}
	return scan->count > 0;
}

BF_INLINE bool
next_entry(Scan *scan, Entry *entry)
{
	if (scan->next == scan->count && !read_ahead(scan))
		return false;
	if (scan->next + AHEAD < scan->count)
	{
		uint32_t bucket = other_bucket(scan->table, scan->entries[scan->next + AHEAD]);

		prefetch_bucket(scan->visited[0], bucket);
		prefetch_bucket(scan->visited[1], bucket);
	}
	*entry = scan->entries[scan->next++];
	return true;
}

BF_INLINE unsigned
copies_of(const Table *table, Entry entry)
{
	return copies_in(table, entry.bucket, entry.print) +
		   copies_in(table, other_bucket(table, entry), entry.print);
}

static BfStats
cuckoo_inspect(const BfLayer *layer, const BfHost *host)
{
	const Table table = table_of(layer);
	Scan scan = {.table = &table, .visited = {&table, &table}, .host = host};
	uint64_t with_copies[2 * SLOTS + 1] = {0};
	BfStats stats = {0};
	double distinct = 0;
	Entry entry;

	for (; next_entry(&scan, &entry); stats.bits_set++)
		with_copies[copies_of(&table, entry)]++;
	for (unsigned copies = 1; copies <= 2 * SLOTS; copies++)
		distinct += (double) with_copies[copies] / copies;

	/* Some keys share an entry by chance.  The slots bound how many there can be. */
	stats.error_rate = distinct / classes(layer);
	stats.keys =
		fmin(-classes(layer) * log1p(-stats.error_rate), (double) stats.bits_set);
	return stats;
}

static bool
cuckoo_absorb(const BfLayer *into, const BfLayer *from, const BfHost *host)
{
	const Table table = table_of(into);
	const Table source = table_of(from);
	const Scan start = {.table = &source, .visited = {&table, &table}, .host = host};
	Scan scan = start;
	uint64_t moved = 0;
	bool fits = true;
	Entry entry;

	BF_ASSERT(bf_same_shape(into, from));
	if (slots_in_use(&source) >
		cuckoo_room(into, cuckoo_measure(into), fmax(into->limit, from->limit)))
		return false;
	while (fits && next_entry(&scan, &entry))
	{
		fits = insert(&table, entry);
		moved += fits;
	}
	if (!fits)
		for (scan = start; moved > 0 && next_entry(&scan, &entry); moved--)
			take_out(&table, entry);
	return fits;
}

static void
cuckoo_retain(const BfLayer *into, const BfLayer *from, const BfHost *host)
{
	const Table table = table_of(into);
	const Table other = table_of(from);
	Scan scan = {.table = &table, .visited = {&table, &other}, .host = host};
	Entry entry;

	BF_ASSERT(bf_same_shape(into, from));
	while (next_entry(&scan, &entry))
	{
		unsigned wanted = copies_of(&other, entry);

		if (wanted == 0 || copies_of(&table, entry) > wanted)
			pull(&table, entry.bucket, entry.print);
	}
}

const BfKind bf_cuckoo_kind = {
	.code = 4,
	.name = "cuckoo",
	.width = BF_ONE_WORD,
	.most_copies = 2 * SLOTS,
	.plan = cuckoo_plan,
	.refine = cuckoo_refine,
	.refines = cuckoo_refines,
	.valid_shape = cuckoo_valid_shape,
	.try_add = cuckoo_try_add,
	.room = cuckoo_room,
	.remove = cuckoo_remove,
	.count = cuckoo_count,
	.probe = cuckoo_probe,
	.prefetch = cuckoo_prefetch,
	.probe_one = cuckoo_probe_one,
	.probe_stored = cuckoo_probe_stored,
	.positions = cuckoo_positions,
	.agrees = cuckoo_agrees,
	.measure = cuckoo_measure,
	.inspect = cuckoo_inspect,
	.absorb = cuckoo_absorb,
	.retain = cuckoo_retain,
};
