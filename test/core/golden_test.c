/*
 * golden_test.c
 *		Hashes, sizes and bytes that must be the same on every machine and in
 *		every release.  A failure here means that stored filters would miss keys.
 */
#include "listed_keys.h"

#include "core/kernels/kernel.h"

static const struct
{
	const BfKind *kind;
	double target;
	uint64_t digest;
} filters[] = {
	{&bf_blocked_kind, 0.3, 0x7d3f10e027d34689},
	{&bf_blocked_kind, 0.05, 0x77f013722f8cea4b},
	{&bf_blocked_kind, 0.01, 0xd3344613f9dd3d57},
	{&bf_blocked_kind, 1e-3, 0x5095363d70a30760},
	{&bf_blocked_kind, 1e-5, 0x40d813d57744a6b2},
	{&bf_blocked_kind, 1e-6, 0xc1acca0b24f8a7a2},
	{&bf_blocked_kind, 1e-9, 0x439a72bba023a35f},
	{&bf_classic_kind, 0.01, 0x1e5b250597152f57},
	{&bf_classic_kind, 1e-6, 0x8ead4d37032671c9},
	{&bf_counting_kind, 0.01, 0x61d79702048f5ab3},
	{&bf_counting_kind, 1e-6, 0xb755cc290134a3a6},
	{&bf_cuckoo_kind, 0.01, 0x17dd951dbc7c59d5},
	{&bf_cuckoo_kind, 1e-3, 0x1f7e7d5adbc8c574},
	{&bf_cuckoo_kind, 1e-9, 0xed588443f5d36c7c},
	{&bf_static_kind, 0.3, 0xbc781dc0ad094958},
	{&bf_static_kind, 0.01, 0x4d92db5f24825c0a},
	{&bf_static_kind, 1e-9, 0x50e9858c8f366cc9},
};

/* A length in each of XXH3's ranges. */
static const struct
{
	size_t length;
	uint64_t hash;
} strings[] = {{0, 0x2d06800538d394c2},   {3, 0x78af5f94892f3950},
			   {8, 0x6f45a76842a96483},   {16, 0x3d3ccac9af14d8a8},
			   {100, 0x7f2b83f8e57a6e24}, {200, 0xe12dae8ffe57bbc9},
			   {2000, 0x9e0defe18dce29f1}};

/* Later layers have a layout of their own. */
static void
test_grown_cuckoo(void)
{
	BfFilter filter;
	uint64_t digest;

	create_filter(&filter, &bf_cuckoo_kind, 0.01, 100);
	add_keys(&filter, (Keys){0, 1, 5000});
	digest = image_digest(&filter);
	check(digest == UINT64_C(0x57f92dc00e1f40c4), "a grown cuckoo filter: 0x%016llx",
		  (unsigned long long) digest);
	bf_release(&filter, &test_host);
}

int
main(void)
{
	char text[2000];

	bf_choose_kernel();
	check(bf_mix(0) == UINT64_C(0xe220a8397b1dcdaf), "the mixer is SplitMix64");

	for (size_t i = 0; i < sizeof(text); i++)
		text[i] = (char) ('a' + i % 26);
	for (size_t i = 0; i < BF_LENGTH(strings); i++)
	{
		uint64_t hash = bf_hash_text(text, strings[i].length);

		check(hash == strings[i].hash, "text of %zu bytes: 0x%016llx",
			  strings[i].length, (unsigned long long) hash);
	}

	for (size_t i = 0; i < BF_LENGTH(filters); i++)
	{
		const Keys keys = {(uint64_t) -2500, 1, 5000};
		BfFilter filter;
		uint64_t digest;

		if (bf_can_add(filters[i].kind))
		{
			create_filter(&filter, filters[i].kind, filters[i].target, keys.count);
			add_keys(&filter, keys);
		}
		else
			build_from_keys(&filter, filters[i].kind, filters[i].target, keys);
		digest = image_digest(&filter);
		check(digest == filters[i].digest, "%s at %g: 0x%016llx", filter.kind->name,
			  filter.target, (unsigned long long) digest);
		bf_release(&filter, &test_host);
	}
	test_grown_cuckoo();
	return 0;
}
