/*
 * rate_test.c
 *		Space and error rate, from one key to a hundred million.
 */
#include "check.h"

#include "core/budget.h"
#include "core/format.h"
#include "core/kernels/kernel.h"

#include <math.h>

static const BfKind *const kinds[] = {&bf_blocked_kind, &bf_classic_kind};

/* Sequential keys, and keys that differ only in their high or in repeated bits. */
static const uint64_t steps[] = {1, 1000, UINT64_C(1) << 32, UINT64_C(0x100000001)};

static bool
keeps_rate(const BfKind *kind, double target, Keys keys, uint64_t probes)
{
	Keys others = {keys.first + keys.count * keys.step, keys.step, probes};
	double allowed = target * (double) probes;
	BfFilter filter;
	bool kept;

	create_filter(&filter, kind, target, keys.count);
	kept = add_keys(&filter, keys) == BF_OK &&
		   count_matches(&filter, keys) == keys.count &&
		   bf_measure(&filter).error_rate <= target &&
		   (double) count_matches(&filter, others) <= allowed + 4 * sqrt(allowed) + 1 &&
		   (filter.layer_count == 1 || keys.count < 1000);
	bf_release(&filter, &test_host);
	return kept;
}

static void
check_rates(const BfKind *kind, double target)
{
	bool tiny = true;
	bool larger = true;

	for (uint64_t count = 1; count <= 300; count++)
		tiny &= keeps_rate(kind, target, (Keys){count << 20, steps[count % 4], count},
						   5000);
	check(tiny, "%s keeps %g with 1 to 300 keys", kind->name, target);
	for (size_t i = 0; i < BF_LENGTH(steps); i++)
		for (uint64_t count = 1000; count <= 100000; count *= 10)
			larger &= keeps_rate(kind, target, (Keys){0, steps[i], count}, 500000);
	check(larger, "%s keeps %g with patterned keys", kind->name, target);
}

static void
check_space(const BfKind *kind, double target, double most)
{
	for (uint64_t keys = 1000000; keys <= 100000000; keys *= 100)
	{
		double bits =
			(double) bf_plan_first_layer(kind, target, keys).bits / (double) keys;

		check(bits <= most, "%s at %g takes %.2f bits per key", kind->name, target,
			  bits);
	}
}

/* The figures that bloom_info reports, against the truth. */
static void
check_estimates(const BfKind *kind, uint64_t capacity, uint64_t count)
{
	const uint64_t probes = 2000000;
	Keys keys = {7, 3, count};
	BfFilter filter;
	BfStats stats;
	double rate;

	create_filter(&filter, kind, 0.01, capacity);
	add_keys(&filter, keys);
	stats = bf_measure(&filter);
	rate = (double) count_matches(&filter, (Keys){8, 3, probes}) / (double) probes;
	check(count_matches(&filter, keys) == count && rate <= 0.0103 &&
			  stats.error_rate <= 0.01 && fabs(stats.error_rate / rate - 1) < 0.1 &&
			  fabs(stats.keys / (double) count - 1) < 0.02,
		  "%s for %.0f keys, given %.0f, has rate %.5f and reports %.5f and %.0f keys",
		  kind->name, (double) capacity, (double) count, rate, stats.error_rate,
		  stats.keys);
	bf_release(&filter, &test_host);
}

/* Bits must land evenly, also past 2^31 of them. */
static void
check_largest(const BfKind *kind)
{
	Keys keys = {0, 1, 20000};
	BfFilter filter;
	const BfLayer *layer = filter.layers;
	size_t quarter;
	double last_quarter;

	create_filter(&filter, kind, 0.01, 400000000);
	add_keys(&filter, keys);
	quarter = (size_t) bf_layer_bytes(layer) / 4;
	last_quarter = (double) bf_kernel->count_bits(layer->data + 3 * quarter, quarter) /
				   (double) (keys.count * bf_layer_positions(layer));
	check(layer->bits > UINT64_C(3) << 30 &&
			  count_matches(&filter, keys) == keys.count &&
			  bf_probe_one(&filter, bf_one_word(bf_mix(5))) &&
			  fabs(last_quarter - 0.25) < 0.02,
		  "%s uses all of %.0f bits", kind->name, (double) layer->bits);
	bf_release(&filter, &test_host);
}

static void
check_size_limit(void)
{
	BfFilter filter;

	create_filter(&filter, &bf_blocked_kind, 0.01, 400000000);
	memset(filter.layers->data, 0x1F, (size_t) bf_layer_bytes(filter.layers));
	check(add_keys(&filter, (Keys){0, 1, 1000}) == BF_TOO_LARGE &&
			  filter.layer_count == 1,
		  "a full filter does not grow past the size limit");
	bf_release(&filter, &test_host);
}

int
main(void)
{
	static const double targets[] = {0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-6, 1e-9};

	bf_choose_kernel();
	for (size_t i = 0; i < BF_LENGTH(kinds); i++)
	{
		for (size_t j = 0; j < BF_LENGTH(targets); j++)
			check_rates(kinds[i], targets[j]);
		check_estimates(kinds[i], 10000, 10000);
		check_estimates(kinds[i], 1000000, 1000000);
		check_estimates(kinds[i], 1, 10000);
		check_estimates(kinds[i], 1000, 10000000);
		check_largest(kinds[i]);
	}
	check_estimates(&bf_blocked_kind, 100000000, 100000000);
	check_size_limit();

	check_space(&bf_blocked_kind, 0.01, 10.35);
	check_space(&bf_blocked_kind, 1e-3, 15.5);
	check_space(&bf_blocked_kind, 1e-6, 31);
	check_space(&bf_classic_kind, 0.01, 9.8);
	check_space(&bf_classic_kind, 1e-3, 14.6);
	check_space(&bf_classic_kind, 1e-6, 29);
	return 0;
}
