/*
 * exchange_rate_test.c
 *		The error rates of other systems' kinds, measured against what they report.
 */
#include "check.h"

#include "core/exchange/exchange.h"

#include <math.h>

/* Redis sizes its filters its own way, which can miss the target, but must say so. */
static void
check_rate(const BfKind *kind, double target, uint64_t capacity)
{
	uint64_t probes = (uint64_t) fmax(200000, 40 / target);
	Keys keys = {0, 1, capacity};
	BfFilter filter;
	bool complete;
	double expected;
	double matches;

	create_filter(&filter, kind, target, capacity);
	complete =
		add_keys(&filter, keys) == BF_OK && count_matches(&filter, keys) == capacity;
	expected = bf_measure(&filter).error_rate * (double) probes;
	matches = (double) count_matches(&filter, (Keys){capacity, 1, probes});
	check(complete && matches <= expected + 4 * sqrt(expected) + 1 &&
			  (expected <= target * (double) probes || !bf_cannot_grow(kind)),
		  "%s, %llu keys at %g: measured %.3g, reported %.3g", kind->name,
		  (unsigned long long) capacity, target, matches / (double) probes,
		  expected / (double) probes);
	bf_release(&filter, &test_host);
}

int
main(void)
{
	static const double targets[] = {0.5, 0.01, 1e-3, 1e-5};
	static const uint64_t capacities[] = {1, 30, 1000, 100000};

	for (const BfKind *const *kind = bf_exchange_kinds; *kind != NULL; kind++)
		for (size_t i = 0; i < BF_LENGTH(targets); i++)
			for (size_t j = 0; j < BF_LENGTH(capacities); j++)
				check_rate(*kind, targets[i], capacities[j]);
	return 0;
}
