/*
 * combine_test.c
 *		Seeded series of adds, unions and intersections, against exact sets.
 */
#include "check.h"

#include "core/combine.h"
#include "core/format.h"
#include "core/kernels/kernel.h"

#define UNIVERSE 4000
#define FILTERS 4

typedef struct Model
{
	BfFilter filter;
	bool holds[UNIVERSE];
} Model;

static void
reset(Model *model, const BfKind *kind, uint64_t *seed)
{
	static const uint64_t capacities[] = {1, 100, 100, 3000};
	static const double targets[] = {0.01, 0.01, 0.2, 1e-5};
	double target = targets[random_below(seed, 4)];

	create_filter(&model->filter, kind, target, capacities[random_below(seed, 4)]);
	memset(model->holds, 0, sizeof(model->holds));
}

static BfStatus
add_some(Model *model, uint64_t *seed)
{
	Keys keys = {random_below(seed, UNIVERSE / 2), 1 + random_below(seed, 3), 0};

	keys.count = random_below(seed, UNIVERSE / 6);
	for (uint64_t i = 0; i < keys.count; i++)
		model->holds[keys.first + i * keys.step] = true;
	return add_keys(&model->filter, keys);
}

static BfStatus
combine(Model *into, const Model *from, bool unite)
{
	BfUnion united;

	for (int key = 0; key < UNIVERSE; key++)
		into->holds[key] = unite ? into->holds[key] || from->holds[key]
								 : into->holds[key] && from->holds[key];
	bf_union_init(&united, &into->filter, &test_host);
	return unite ? bf_unite(&united, &from->filter)
				 : bf_intersect(&into->filter, &from->filter, &test_host);
}

static bool
misses_nothing(const Model *model)
{
	for (int key = 0; key < UNIVERSE; key++)
		if (model->holds[key] &&
			!bf_probe_one(&model->filter, bf_one_word(bf_mix(key))))
			return false;
	return true;
}

static bool
series_holds(const BfKind *kind, uint64_t seed)
{
	static Model models[FILTERS];
	bool holds = true;

	for (int i = 0; i < FILTERS; i++)
		reset(&models[i], kind, &seed);
	for (int step = 0; step < 400 && holds; step++)
	{
		uint64_t target = random_below(&seed, FILTERS);
		Model *model = &models[target];
		Model *other =
			&models[(target + 1 + random_below(&seed, FILTERS - 1)) % FILTERS];
		uint64_t other_before = image_digest(&other->filter);
		uint64_t action = random_below(&seed, 10);
		BfStatus status =
			action < 5 ? add_some(model, &seed) : combine(model, other, action < 8);

		holds = (status == BF_TOO_MANY_LAYERS ||
				 (status == BF_OK && misses_nothing(model))) &&
				image_digest(&other->filter) == other_before;
		if (status != BF_OK || random_below(&seed, 6) == 0)
		{
			bf_release(&model->filter, &test_host);
			reset(model, kind, &seed);
		}
	}
	for (int i = 0; i < FILTERS; i++)
		bf_release(&models[i].filter, &test_host);
	return holds;
}

static bool
union_is_one_pass(const BfKind *kind, uint64_t capacity, uint64_t parts)
{
	BfFilter whole;
	BfFilter sum;
	BfUnion united;
	bool same;

	create_filter(&whole, kind, 0.01, capacity);
	add_keys(&whole, (Keys){0, 1, capacity / parts * parts});
	create_filter(&sum, kind, 0.01, capacity);
	bf_union_init(&united, &sum, &test_host);
	for (uint64_t i = 0; i < parts; i++)
	{
		BfFilter part;

		create_filter(&part, kind, 0.01, capacity);
		add_keys(&part, (Keys){i, parts, capacity / parts});
		bf_unite(&united, &part);
		bf_release(&part, &test_host);
	}
	same = image_digest(&sum) == image_digest(&whole);
	bf_release(&whole, &test_host);
	bf_release(&sum, &test_host);
	return same;
}

static bool
repeats_never_grow(const BfKind *kind, uint64_t count)
{
	BfFilter filter;
	uint64_t before;
	bool same;

	create_filter(&filter, kind, 0.01, 1000);
	add_keys(&filter, (Keys){0, 1, count});
	before = image_digest(&filter);
	add_keys(&filter, (Keys){0, 1, count});
	add_keys(&filter, (Keys){0, 0, 100000});
	same = image_digest(&filter) == before;
	bf_release(&filter, &test_host);
	return same;
}

/* Full filters with no target, each large enough to be judged by a sample. */
static bool
never_worse_than_side_by_side(const BfKind *kind, uint64_t parts)
{
	const uint64_t keys = 30000;
	double side_by_side = 0;
	BfFilter sum;
	BfUnion united;
	bool passed = true;

	bf_init(&sum, kind, 0);
	bf_union_init(&united, &sum, &test_host);
	for (uint64_t i = 0; i < parts; i++)
	{
		BfFilter part;

		create_filter(&part, kind, 0.001, keys);
		part.target = 0;
		add_keys(&part, (Keys){i * keys, 1, keys});
		side_by_side += bf_measure(&part).error_rate * (1 - side_by_side);
		/* A filter that comes again must find its layer. */
		for (int round = 0; round < (i < BF_MAX_LAYERS ? 2 : 1); round++)
			passed &= bf_unite(&united, &part) == BF_OK;
		bf_release(&part, &test_host);
	}
	passed &= sum.layer_count == (int) BF_MIN(parts, BF_MAX_LAYERS) &&
			  united.ran_out_of_room == (parts > BF_MAX_LAYERS) &&
			  united.ran_out_of_room ==
				  bf_is_worse(bf_measure(&sum).error_rate, side_by_side) &&
			  bf_union_error_rate(&united) == bf_measure(&sum).error_rate &&
			  count_matches(&sum, (Keys){0, 7, parts * keys / 7}) == parts * keys / 7;
	bf_release(&sum, &test_host);
	return passed;
}

int
main(void)
{
	static const BfKind *const kinds[] = {&bf_blocked_kind, &bf_classic_kind};

	bf_choose_kernel();
	for (size_t i = 0; i < BF_LENGTH(kinds); i++)
	{
		const BfKind *kind = kinds[i];
		bool one_pass = true;
		bool steady = true;

		for (unsigned seed = 1; seed <= 5; seed++)
			check(series_holds(kind, (uint64_t) seed << 32),
				  "%s misses no key in series %u", kind->name, seed);
		for (uint64_t capacity = 7; capacity < 200000; capacity = capacity * 3 / 2)
			one_pass &= union_is_one_pass(kind, capacity, 2) &&
						union_is_one_pass(kind, capacity, 7);
		check(one_pass, "a union of %s filters of one capacity is the one-pass build",
			  kind->name);
		for (uint64_t count = 900; count < 1300; count += 7)
			steady &= repeats_never_grow(kind, count);
		check(steady && repeats_never_grow(kind, 50000),
			  "repeats never change a %s filter", kind->name);
		check(never_worse_than_side_by_side(kind, 3) &&
				  never_worse_than_side_by_side(kind, BF_MAX_LAYERS) &&
				  never_worse_than_side_by_side(kind, BF_MAX_LAYERS + 6),
			  "%s filters with no target stay side by side while there is room",
			  kind->name);
	}
	return 0;
}
