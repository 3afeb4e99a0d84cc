/*
 * self_size_test.c
 *		Counting distinct hashes, sizing a layer to them, and folding one down.
 */
#include "listed_keys.h"

#include "core/budget.h"
#include "core/kernels/kernel.h"

#include <math.h>

static void
check_size(const BfKind *kind, uint64_t count)
{
	Keys keys = {1, 1, count};
	BfFilter once;
	BfFilter backwards;
	double excess;

	build_from_keys(&once, kind, 0.01, keys);
	build_from_runs(&backwards, kind, 0.01, (Keys){count, (uint64_t) -1, count}, keys);
	excess = (double) once.layers->bits /
				 (double) bf_plan_first_layer(kind, 0.01, count).bits -
			 1;
	check(once.layer_count == 1 && count_matches(&once, keys) == count &&
			  bf_measure(&once).error_rate <= 0.01 &&
			  fabs(excess) <= (count > 262144 ? 0.01 : 0) &&
			  image_digest(&once) == image_digest(&backwards),
		  "%s sizes itself to %.0f keys, whatever their order and repeats", kind->name,
		  (double) count);
	bf_release(&once, &test_host);
	bf_release(&backwards, &test_host);
}

static void
check_fold(const BfKind *kind)
{
	Keys keys = {0, 1, 300000};
	BfLayer layer = bf_plan_foldable_layer(kind, 0.01);
	BfFilter filter;
	double bits;

	bf_init(&filter, kind, 0.01);
	bf_append_layer(&filter, &layer, &test_host);
	add_keys(&filter, keys);
	bf_fold_to_fit(&filter, &test_host);
	bits = (double) filter.layers->bits / (double) keys.count;
	check(count_matches(&filter, keys) == keys.count &&
			  bf_measure(&filter).error_rate <= 0.01 && bits < 12,
		  "the largest %s layer folds down to %.2f bits per key", kind->name, bits);
	bf_release(&filter, &test_host);
}

int
main(void)
{
	static const BfKind *const kinds[] = {&bf_blocked_kind, &bf_classic_kind};
	static const uint64_t counts[] = {1, 2, 3, 100, 1025, 262144, 262145, 2000000};

	bf_choose_kernel();
	for (size_t i = 0; i < BF_LENGTH(kinds); i++)
	{
		for (size_t j = 0; j < BF_LENGTH(counts); j++)
			check_size(kinds[i], counts[j]);
		check_fold(kinds[i]);
	}
	return 0;
}
