/*
 * table_test.c
 *		The rows of filter tables: no key is missed, and the rate is kept, through
 *		growth and expiry.
 */
#include "table_model.h"

#include <math.h>

#define ABSENT (UINT64_C(1) << 40)

static uint64_t
add_range(Model *model, uint64_t first, uint64_t count, uint64_t now)
{
	uint64_t added = 0;

	for (uint64_t key = first; key < first + count; key++)
		added += add_point(model, point_of(model, key), now);
	return added;
}

static uint64_t
count_found(const Model *model, uint64_t first, uint64_t count, uint64_t now)
{
	uint64_t found = 0;

	for (uint64_t key = first; key < first + count; key++)
		found += has_point(model, point_of(model, key), now);
	return found;
}

static double
stated_rate(const Model *model, uint64_t now)
{
	double rate = 0;
	BfRow row;
	BfPrints prints;

	for (size_t i = 0; i < model->count; i++)
	{
		load_row(model, i, &row);
		bf_unpack_row(&row, now, &prints);
		rate += bf_prints_rate(&model->settings, &prints);
	}
	return rate;
}

/* The stated rate is within the target, and absent keys do no worse than it says. */
static bool
keeps_rate(const Model *model, uint64_t now)
{
	const uint64_t probes = 20000;
	double rate = stated_rate(model, now);
	double expected = rate * (double) probes;

	return rate <= model->settings.error_rate &&
		   (double) count_found(model, ABSENT, probes, now) <=
			   expected + 4 * sqrt(expected);
}

static void
test_growth(double error_rate, uint64_t capacity, uint64_t keys)
{
	Model model = create_model(error_rate, capacity, false);
	uint64_t added = add_range(&model, 0, keys, 0);
	size_t writes = model.writes;

	check(count_found(&model, 0, keys, 0) == keys && keeps_rate(&model, 0) &&
			  (double) (keys - added) <= error_rate * (double) keys,
		  "a table for %d keys at %g holds %d within its rate", (int) capacity,
		  error_rate, (int) keys);
	check(add_range(&model, 0, keys, 0) == 0 && model.writes == writes,
		  "and adding them again writes nothing");
	if (keys == capacity)
		check(model.count <= model.settings.homes + model.settings.homes / 25,
			  "and few of its homes have split");
	drop_model(&model);
}

static int
compare_keys(const void *a, const void *b)
{
	const BfTableKey *x = a;
	const BfTableKey *y = b;

	return x->point != y->point ? (x->point > y->point) - (x->point < y->point)
								: (int) x->position - (int) y->position;
}

static void
test_one_batch(void)
{
	enum
	{
		KEYS = 50000
	};
	static BfTableKey keys[2 * KEYS];
	static bool is_new[2 * KEYS];
	Model model = create_model(0.01, 1, false);
	unsigned firsts = 0;
	unsigned repeats = 0;

	for (uint32_t i = 0; i < 2 * KEYS; i++)
		keys[i] = (BfTableKey){point_of(&model, i % KEYS), i};
	qsort(keys, BF_LENGTH(keys), sizeof(keys[0]), compare_keys);
	model.fails_next_store = true;
	add_sorted(&model, keys, BF_LENGTH(keys), 0, is_new);
	for (int i = 0; i < KEYS; i++)
	{
		firsts += is_new[i];
		repeats += is_new[KEYS + i];
	}
	check(count_found(&model, 0, KEYS, 0) == KEYS && keeps_rate(&model, 0),
		  "one batch can split a row into %d, after a store that failed",
		  (int) model.count);
	check(firsts >= KEYS * 0.99 && repeats == 0,
		  "only the first of two equal keys is new");
	check(model.writes == model.count, "and each row is written once");
	drop_model(&model);
}

/* Points that crowd ever closer to the ends of a home take rows to their full depth. */
static void
test_crowded_points(double error_rate, bool expires)
{
	Model model = create_model(error_rate, 1, expires);
	uint64_t last = bf_row_points(&model.settings, 0) - 1;
	unsigned missed = 0;
	BfRow row;

	for (int pass = 0; pass < 2; pass++)
		for (int shift = 54; shift >= 0; shift--)
			for (uint64_t i = 0; i < 400; i++)
			{
				uint64_t point = (2 * i + 1) << shift >> 1;

				if (pass == 0)
				{
					add_point(&model, point, 0);
					add_point(&model, last - point, 0);
				}
				else
					missed += !has_point(&model, point, 0) +
							  !has_point(&model, last - point, 0);
			}
	find_row(&model, 0, 0, &row);
	check(missed == 0 && stated_rate(&model, 0) <= error_rate,
		  "crowded points are all found at %g, %u splits deep", error_rate, row.depth);
	drop_model(&model);
}

/* Against the time of each key's last add, with a clock that sometimes steps back. */
static void
test_expiry(uint64_t capacity, bool steps_back)
{
	enum
	{
		KEYS = 4000
	};
	uint64_t last_add[KEYS] = {0};
	Model model = create_model(1e-7, capacity, true);
	uint64_t seed = capacity;
	uint64_t now = 1000;
	uint64_t latest = now;
	unsigned held = 0, missed = 0, expired = 0, kept = 0;

	for (int step = 0; step < 100000; step++)
	{
		uint64_t key = random_below(&seed, KEYS);
		uint64_t point = point_of(&model, key);
		bool found = has_point(&model, point, now);

		if (latest - last_add[key] < BF_AGES)
		{
			held++;
			missed += !found;
		}
		else if (!steps_back)
		{
			expired++;
			kept += found;
		}
		missed += add_point(&model, point, now) == found;
		last_add[key] = BF_MAX(last_add[key], now);
		if (random_below(&seed, 1000) == 0)
			now = steps_back && random_below(&seed, 4) == 0 ? now - 2 : latest + 1;
		latest = BF_MAX(latest, now);
	}
	check(held > 10000 && missed == 0 && (steps_back || expired > 10000) && kept == 0,
		  "keys last for their time at a capacity of %d%s", (int) capacity,
		  steps_back ? ", though the clock steps back" : ", and no longer");
	drop_model(&model);
}

static void
test_steady_load(uint64_t keys_per_period)
{
	Model model = create_model(0.01, 2000, true);
	size_t halfway = 0;
	uint64_t now = 1;

	for (; now <= 40; now++)
	{
		add_range(&model, now * keys_per_period, keys_per_period, now);
		if (now == 20)
			halfway = model.count;
	}
	check(model.count <= halfway + halfway / 10 && keeps_rate(&model, now - 1),
		  "with %d new keys a period, the rows level off at %d and keep the rate",
		  (int) keys_per_period, (int) model.count);
	drop_model(&model);
}

static void
test_damage(void)
{
	Model model = create_model(0.01, 1, true);
	Model other = create_model(0.01, 2, true);
	size_t length = model.settings.row_bytes;
	uint8_t *bytes;
	unsigned accepted = 0;
	BfRow row;

	add_range(&model, 0, 40, 1);
	add_range(&model, 40, 20, 2);
	bytes = model.rows[0].bytes;
	for (size_t bit = 0; bit < length * 8; bit++)
	{
		bytes[bit / 8] ^= 1 << bit % 8;
		accepted += bf_read_row(&row, &model.settings, 0, bytes, length);
		bytes[bit / 8] ^= 1 << bit % 8;
	}
	check(accepted == 0 && bf_read_row(&row, &model.settings, 0, bytes, length),
		  "a row with any bit changed is refused");
	check(!bf_read_row(&row, &model.settings, 1, bytes, length) &&
			  !bf_read_row(&row, &other.settings, 0, bytes, length) &&
			  !bf_read_row(&row, &model.settings, 0, bytes, length - 1),
		  "so is one with another id, other settings or another length");
	drop_model(&model);
}

/* Anyone can work out a checksum.  The sanitize suite is what sees most faults here. */
static void
test_forged_rows(void)
{
	uint64_t seed = 0;
	unsigned accepted = 0, found = 0;

	for (int trial = 0; trial < 3000; trial++)
	{
		Model model = create_model(trial % 2 ? 0.5 : 1e-9, 1, true);
		BfRow row;

		add_range(&model, 0, 20, 1);
		add_range(&model, 20, 5, 2);
		load_row(&model, 0, &row);
		for (int i = 0; i < 3; i++)
			row.bytes[random_below(&seed, row.end)] =
				(uint8_t) random_below(&seed, 256);
		bf_seal_row(&row);
		store_row(&model, &row);
		if (bf_read_row(&row, &model.settings, 0, model.rows[0].bytes,
						model.settings.row_bytes) &&
			row.depth == 0)
		{
			accepted++;
			add_range(&model, 100, 200, 3);
			found += count_found(&model, 100, 200, 3) == 200;
		}
		drop_model(&model);
	}
	check(accepted > 500 && found == accepted,
		  "%u forged rows that pass still take keys", accepted);
}

static void
test_plans(void)
{
	BfTableSettings settings = {.key_type = {1, {BF_KEY_TEXT}}};
	unsigned wrong = 0;

	for (int step = 0; step < 300; step++)
		for (settings.capacity = 1; settings.capacity <= BF_MAX_CAPACITY;
			 settings.capacity *= 10)
		{
			double worst = 0;

			settings.error_rate = BF_MAX(BF_MAX_RATE * pow(0.93, step), BF_MIN_RATE);
			settings.period = step % 2;
			if (!bf_plan_table(&settings))
			{
				wrong += (double) settings.capacity / settings.error_rate < 1e18;
				continue;
			}
			for (unsigned depth = 0;
				 depth + bf_print_width(&settings, depth) < settings.place_bits;
				 depth++)
				worst += ldexp(settings.most_prints,
							   -(int) bf_print_width(&settings, depth));
			wrong += worst > settings.error_rate;
		}
	check(wrong == 0, "every plan keeps its rate with a full row at each depth");
}

int
main(void)
{
	test_plans();
	test_growth(0.01, 50000, 50000);
	test_growth(1e-9, 20000, 20000);
	test_growth(0.01, 500, 50000);
	test_growth(0.5, 1, 100000);
	test_growth(1e-4, 1, 30000);
	test_one_batch();
	test_crowded_points(0.5, false);
	test_crowded_points(1e-9, true);
	test_expiry(1, false);
	test_expiry(3000, false);
	test_expiry(300, true);
	test_steady_load(1000);
	test_steady_load(5000);
	test_damage();
	test_forged_rows();
	return 0;
}
