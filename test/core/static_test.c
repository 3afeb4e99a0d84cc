/*
 * static_test.c
 *		Building static filters.  With an argument, at every size up to that one.
 */
#include "listed_keys.h"

#include "core/combine.h"
#include "core/format.h"
#include "core/kernels/kernel.h"

#include <inttypes.h>
#include <stdlib.h>

/* Repeats, and another order, must give the same bytes. */
static bool
builds(uint64_t size)
{
	Keys keys = {size << 32, 1, size};
	Keys backwards = {keys.first + size - 1, UINT64_MAX, size};
	Keys again = {keys.first, 2, (size + 1) / 2};
	BfFilter once;
	BfFilter repeated;
	bool passed = build_from_keys(&once, &bf_static_kind, 0.01, keys) == BF_OK;

	passed &=
		build_from_runs(&repeated, &bf_static_kind, 0.01, again, backwards) == BF_OK;
	passed = passed && count_matches(&once, keys) == size &&
			 bf_measure(&once).keys == (double) size &&
			 image_digest(&once) == image_digest(&repeated);
	bf_release(&once, &test_host);
	bf_release(&repeated, &test_host);
	return passed;
}

static void
test_sizes(uint64_t every_up_to)
{
	uint64_t size = 0;

	while (size <= 20000 && builds(size))
		size += size < every_up_to ? 1 : 499;
	check(size > 20000,
		  "a build succeeds at every size to %" PRIu64 ", with and without repeats",
		  every_up_to);
}

static void
test_one_key_often(void)
{
	BfFilter filter;

	check(build_from_keys(&filter, &bf_static_kind, 0.01, (Keys){7, 0, 100000}) ==
				  BF_OK &&
			  bf_image_size(&filter) < 200 &&
			  bf_probe_one(&filter, bf_one_word(bf_mix(7))),
		  "one key 100,000 times gives a small filter");
	bf_release(&filter, &test_host);
}

/* Integer keys can be chosen to have any hashes, such as these of one shard. */
static BfHashes
next_of_one_shard(void *state)
{
	ListedKeys *listed = state;
	BfHashes hashes = next_listed(state);

	for (size_t i = 0; i < hashes.count; i++)
		listed->hashes[i] >>= 16;
	return hashes;
}

static void
test_one_shard(void)
{
	const Keys keys = {0, 1, 200000};
	ListedKeys listed;
	BfFilter filter;
	bool passed;

	list_keys(&listed, keys, (Keys){0});
	listed.source.next = next_of_one_shard;
	bf_init(&filter, &bf_static_kind, 0.01);
	passed = bf_build_self_sized(&filter, &listed.source, &test_host) == BF_OK;
	for (uint64_t key = 0; key < keys.count; key++)
		passed &= bf_probe_one(&filter, bf_one_word(bf_mix(key) >> 16));
	check(passed && bf_image_size(&filter) * 8 < keys.count * 9,
		  "keys that all fall in one shard are held");
	bf_release(&filter, &test_host);
}

/* The fingerprint 0 needs no bit set, and its filter must not pass for an empty one. */
static void
test_zero_fingerprints(void)
{
	BfFilter all;
	BfUnion into;
	bool passed = true;

	bf_init(&all, &bf_static_kind, 0.5);
	for (uint64_t key = 0; key < 32; key++)
	{
		BfFilter one;

		build_from_keys(&one, &bf_static_kind, 0.5, (Keys){key, 1, 1});
		bf_union_init(&into, &all, &test_host);
		passed &= !bf_is_empty(&one) && bf_unite(&into, &one) == BF_OK &&
				  bf_probe_one(&all, bf_one_word(bf_mix(key)));
		bf_release(&one, &test_host);
		bf_release(&all, &test_host);
	}
	check(passed, "a key whose fingerprint is 0 survives a union");
}

int
main(int argc, char **argv)
{
	bf_choose_kernel();
	test_sizes(argc > 1 ? strtoull(argv[1], NULL, 10) : 1200);
	test_one_key_often();
	test_one_shard();
	test_zero_fingerprints();
	return 0;
}
