/*
 * kinds_test.c
 *		What every native kind must do, from one table.
 */
#include "listed_keys.h"

#include "core/budget.h"
#include "core/combine.h"
#include "core/format.h"
#include "core/kernels/kernel.h"
#include "core/remove.h"

#include <math.h>
#include <stdlib.h>

#define ABSENT (UINT64_C(1) << 40)

static const double rates[] = {0.01, 0.001, 1e-6};

typedef struct Case
{
	const BfKind *kind;
	double bits_per_key[BF_LENGTH(rates)]; /* at most, for a million keys */
} Case;

static const Case cases[] = {
	{&bf_blocked_kind, {10.35, 15.5, 31}},  {&bf_classic_kind, {9.85, 14.65, 29.1}},
	{&bf_counting_kind, {41.5, 61.5, 122}}, {&bf_cuckoo_kind, {11, 14.5, 25}},
	{&bf_static_kind, {7.6, 11, 22}},
};

static bool
holds(const BfFilter *filter, Keys keys)
{
	return count_matches(filter, keys) == keys.count;
}

/* Whether absent keys match at the rate that the filter reports, and that is kept. */
static bool
keeps_rate(const BfFilter *filter, uint64_t probes)
{
	double rate = bf_inspect(filter, &test_host).error_rate;
	double expected = rate * (double) probes;
	double matches = (double) count_matches(filter, (Keys){ABSENT, 1, probes});

	return rate <= filter->target && fabs(matches - expected) <= 5 * sqrt(expected) + 2;
}

static void
test_a_million_keys(const Case *test)
{
	const Keys keys = {1, 1, 1000000};

	for (size_t i = 0; i < BF_LENGTH(rates); i++)
	{
		BfFilter filter;
		bool built = build_from_keys(&filter, test->kind, rates[i], keys) == BF_OK;
		double bits = (double) bf_image_size(&filter) * 8 / (double) keys.count;

		check(built && holds(&filter, keys) && keeps_rate(&filter, 2000000) &&
				  bits <= test->bits_per_key[i] &&
				  fabs(bf_inspect(&filter, &test_host).keys - 1e6) < 5000,
			  "%s keeps %g for a million keys in %.2f bits each", test->kind->name,
			  rates[i], bits);
		bf_release(&filter, &test_host);
	}
}

/* A copy of just the range, so that a sanitizer sees any read past it. */
typedef struct Store
{
	uint8_t *image;
	uint8_t *range;
} Store;

static const uint8_t *
fetch_copy(void *source, size_t offset, size_t length)
{
	Store *store = source;

	if (length > BF_MAX_FETCH)
		abort();
	free(store->range);
	store->range = test_host.alloc(NULL, length);
	return memcpy(store->range, store->image + offset, length);
}

static uint8_t *
sealed_image(const BfFilter *filter)
{
	uint8_t *image = test_host.alloc(NULL, bf_image_size(filter) + BF_SEAL_BYTES);

	bf_write_image(filter, image);
	bf_seal(image, bf_image_size(filter));
	return image;
}

/* A cuckoo layer matches if any position agrees, and other layers if all do. */
static bool
match_by_positions(const BfFilter *filter, uint64_t hash)
{
	bool found = false;

	for (int i = 0; i < filter->layer_count; i++)
	{
		uint64_t positions[BF_MAX_POSITIONS];
		const BfLayer *layer = &filter->layers[i];
		int count = filter->kind->positions(layer, bf_one_word(hash), positions);
		int agreeing = 0;

		for (int j = 0; j < count; j++)
		{
			if (positions[j] >= layer->bits)
				abort();
			agreeing += bf_position_agrees(filter->kind, layer, bf_one_word(hash), j,
										   positions[j]);
		}
		found |= filter->kind == &bf_cuckoo_kind ? agreeing > 0 : agreeing == count;
	}
	return found;
}

/* Opens the filter's bytes, and asks for each key in every way that there is. */
static bool
all_ways_agree(const BfFilter *filter, Keys keys)
{
	Store store = {.image = sealed_image(filter)};
	uint64_t hashes[BF_BATCH];
	uint8_t found[BF_BATCH];
	BfFilter opened;
	bool agree = bf_open_sealed(&opened, store.image,
								bf_image_size(filter) + BF_SEAL_BYTES) == NULL;

	for (size_t count; agree && (count = take_keys(&keys, hashes)) > 0;)
	{
		bf_prefetch(filter, bf_hashes(hashes, count, BF_ONE_WORD));
		bf_probe(filter, bf_hashes(hashes, count, BF_ONE_WORD), found);
		for (size_t i = 0; i < count; i++)
		{
			agree &= bf_probe_one(&opened, bf_one_word(hashes[i])) == found[i] &&
					 bf_probe_stored(&opened, bf_one_word(hashes[i]), fetch_copy,
									 &store) == found[i] &&
					 match_by_positions(&opened, hashes[i]) == found[i];
			if (bf_can_remove(filter->kind))
				agree &=
					bf_count(&opened, bf_one_word(hashes[i]), fetch_copy, &store) ==
					bf_count(filter, bf_one_word(hashes[i]), NULL, NULL);
		}
	}
	free(store.range);
	free(store.image);
	return agree;
}

/* The rates reach every width of fingerprint, and every number of blocks. */
static void
test_every_rate(const Case *test)
{
	bool passed = true;
	uint64_t seed = 1;

	for (int step = 0; step < 44; step++)
	{
		double rate = fmax(BF_MAX_RATE * pow(0.62, step), BF_MIN_RATE);
		Keys keys = {seed << 20, 1, 1 + random_below(&seed, step % 2 ? 100 : 5000)};
		BfFilter filter;

		passed &= build_from_keys(&filter, test->kind, rate, keys) == BF_OK &&
				  holds(&filter, keys) && keeps_rate(&filter, 20000) &&
				  all_ways_agree(&filter, (Keys){keys.first, 1, keys.count + 500});
		bf_release(&filter, &test_host);
	}
	check(passed, "%s gives one answer by every way, at every rate", test->kind->name);
}

static void
test_capacity_and_growth(const Case *test)
{
	bool fits = true;
	bool grows = true;
	BfFilter filter;

	for (uint64_t capacity = 1; capacity < 3000; capacity += 1 + capacity / 50)
	{
		Keys keys = {capacity << 20, 1, capacity};

		create_filter(&filter, test->kind, 0.01, capacity);
		fits &= add_keys(&filter, keys) == BF_OK && filter.layer_count == 1 &&
				holds(&filter, keys);
		bf_release(&filter, &test_host);
	}
	check(fits, "%s holds its capacity in one layer", test->kind->name);

	for (size_t i = 0; i < BF_LENGTH(rates); i++)
	{
		Keys keys = {1, 1, 100000};

		create_filter(&filter, test->kind, rates[i], 10);
		grows &= add_keys(&filter, keys) == BF_OK && filter.layer_count > 4 &&
				 holds(&filter, keys) && keeps_rate(&filter, 200000) &&
				 all_ways_agree(&filter, (Keys){1, 100, 2000});
		bf_release(&filter, &test_host);
	}
	check(grows, "%s keeps its rate at 10,000 times its capacity", test->kind->name);
}

/* With the capacity 0, or a kind that takes none, the filter is self-sized. */
static void
make(BfFilter *filter, const BfKind *kind, uint64_t capacity, Keys keys)
{
	if (capacity > 0 && bf_can_add(kind))
		create_filter(filter, kind, 0.01, capacity);
	if ((capacity > 0 && bf_can_add(kind)
			 ? add_keys(filter, keys)
			 : build_from_keys(filter, kind, 0.01, keys)) != BF_OK)
		abort();
}

static void
test_combining(const Case *test)
{
	static const uint64_t capacities[] = {0, 100, 3000, 6000};
	const BfKind *kind = test->kind;
	bool united = true;
	bool intersected = true;

	for (size_t i = 0; i < BF_LENGTH(capacities); i++)
	{
		BfFilter a;
		BfFilter b;
		BfUnion into;

		make(&a, kind, capacities[i], (Keys){0, 1, 3000});
		make(&b, kind, capacities[i], (Keys){2000, 1, 2900});
		bf_union_init(&into, &a, &test_host);
		united &= bf_unite(&into, &b) == BF_OK && holds(&a, (Keys){0, 1, 4900});
		if (capacities[i] == 6000 && bf_can_add(kind))
			united &= a.layer_count == 1 && keeps_rate(&a, 100000);
		bf_release(&a, &test_host);

		make(&a, kind, capacities[i], (Keys){0, 1, 3000});
		intersected &= bf_intersect(&a, &b, &test_host) == BF_OK &&
					   holds(&a, (Keys){2000, 1, 1000});
		if (capacities[i] >= 3000 && bf_can_add(kind))
			intersected &= count_matches(&a, (Keys){0, 1, 2000}) < 60;
		bf_release(&a, &test_host);
		bf_release(&b, &test_host);
	}
	check(united, "a union of %s filters holds the keys of both", kind->name);
	check(intersected, "an intersection of %s filters holds the shared keys",
		  kind->name);
}

/* This is how an aggregate passes on very many keys, if the kind cannot fold. */
static void
test_parts(const Case *test)
{
	const Keys first = {0, 1, 30000};
	const Keys second = {30000, 1, 20000};
	ListedKeys listed;
	BfFilter filter;
	bool passed;

	bf_init(&filter, test->kind, 0.01);
	passed = bf_build_part(&filter, list_keys(&listed, first, (Keys){0}), &test_host) ==
				 BF_OK &&
			 bf_measure(&filter).error_rate <
				 0.01 * (double) bf_image_size(&filter) / (double) BF_MAX_BYTES &&
			 bf_build_self_sized(&filter, list_keys(&listed, second, (Keys){0}),
								 &test_host) == BF_OK;
	check(passed && holds(&filter, first) && holds(&filter, second) &&
			  keeps_rate(&filter, 200000),
		  "%s keeps its rate when built in parts", test->kind->name);
	bf_release(&filter, &test_host);
}

/* Sparse, dense or extreme bytes in place of the layers' own. */
static void
scramble(const BfFilter *filter, uint64_t *seed)
{
	uint64_t one_in = UINT64_C(1) << random_below(seed, 8);
	uint64_t style = random_below(seed, 4);

	for (int i = 0; i < filter->layer_count; i++)
		for (uint64_t at = 0; at < bf_layer_bytes(&filter->layers[i]); at++)
			if (random_below(seed, one_in) == 0)
				filter->layers[i].data[at] =
					(uint8_t) (style == 0   ? 0
							   : style == 1 ? 255
											: random_below(seed, 256));
}

/* The validator does not read a layer's bytes, so any must be safe to work on. */
static void
test_any_bytes(const Case *test)
{
	const BfKind *kind = test->kind;
	uint64_t seed = 7;
	bool passed = true;

	for (int round = 0; round < 120; round++)
	{
		double rate = rates[round % BF_LENGTH(rates)];
		Keys keys = {0, 1, 1 + random_below(&seed, round % 8 ? 300 : 9000)};
		Keys added = {ABSENT, 1, 200};
		BfFilter a;
		BfFilter b;
		BfUnion into;

		build_from_keys(&a, kind, rate, keys);
		build_from_keys(&b, kind, rate, keys);
		scramble(&a, &seed);
		scramble(&b, &seed);
		passed &=
			all_ways_agree(&a, added) && isfinite(bf_inspect(&a, &test_host).keys);
		for (uint64_t key = 0; key < 100 && bf_can_remove(kind); key++)
			bf_remove(&a, bf_one_word(bf_mix(key)));
		bf_union_init(&into, &a, &test_host);
		passed &= (round % 2 ? bf_unite(&into, &b)
							 : bf_intersect(&a, &b, &test_host)) == BF_OK;
		if (bf_can_add(kind) && add_keys(&a, added) == BF_OK)
			passed &= holds(&a, added);
		bf_release(&a, &test_host);
		bf_release(&b, &test_host);
	}
	check(passed, "%s works on any bytes, and holds what is added to them", kind->name);
}

int
main(void)
{
	bf_choose_kernel();
	for (const Case *test = cases; test < cases + BF_LENGTH(cases); test++)
	{
		test_a_million_keys(test);
		test_every_rate(test);
		if (bf_can_add(test->kind))
			test_capacity_and_growth(test);
		test_combining(test);
		if (test->kind->fold == NULL)
			test_parts(test);
		test_any_bytes(test);
	}
	return 0;
}
