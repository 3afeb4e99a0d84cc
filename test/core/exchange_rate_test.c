/*
 * exchange_rate_test.c
 *		The error rates of other systems' kinds, measured against what they report.
 */
#include "check.h"

#include "core/exchange/exchange.h"

#include <math.h>

/* Adds the integers from `first`, or counts those that match. */
static uint64_t
visit_keys(BfFilter *filter, uint64_t first, uint64_t count, bool add)
{
	uint64_t digests[BF_BATCH];
	uint64_t hashes[BF_BATCH];
	uint8_t found[BF_BATCH];
	uint64_t matches = 0;

	for (uint64_t key = first; key < first + count;)
	{
		size_t words = 0;
		size_t taken;

		for (; words < BF_BATCH && key < first + count; key++, words += BF_DIGEST_WORDS)
			filter->kind->exchange->digest((const uint8_t *) &key, sizeof(key), 0,
										   digests + words);
		taken = bf_listed_hashes(filter->kind, digests, words, hashes);
		if (add)
			bf_exchange_add(filter, hashes, taken, &test_host);
		bf_probe(filter, hashes, taken, found);
		for (size_t i = 0; i < taken; i++)
			matches += found[i];
	}
	return matches;
}

/* Redis sizes its filters its own way, which can miss the target, but must say so. */
static void
check_rate(const BfKind *kind, double target, uint64_t capacity)
{
	uint64_t probes = (uint64_t) fmax(200000, 40 / target);
	BfFilter filter;
	bool complete;
	double expected;
	double matches;

	create_filter(&filter, kind, target, capacity);
	complete = visit_keys(&filter, 0, capacity, true) == capacity;
	expected = bf_measure(&filter).error_rate * (double) probes;
	matches = (double) visit_keys(&filter, capacity, probes, false);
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
