/*
 * kernel_test.c
 *		Every kernel that this processor can run, against the bits that a key's
 *		positions name.
 */
#include "check.h"

#include "core/kernels/block.h"
#include "core/kernels/kernel.h"

#include <stdlib.h>

static bool
mixes_as_scalar(void)
{
	uint64_t values[BF_BATCH] = {0};
	uint64_t hashes[BF_BATCH];
	bool same = true;

	for (size_t count = 0; count <= BF_BATCH; count += count < 40 ? 1 : 123)
	{
		for (size_t i = 0; i < count; i++)
			values[i] = i * i - 500;
		bf_kernel->mix(values, count, hashes);
		for (size_t i = 0; i < count; i++)
			same &= hashes[i] == bf_mix(values[i]);
		bf_kernel->mix(values, count, values);
		same &= memcmp(values, hashes, count * sizeof(uint64_t)) == 0;
	}
	return same;
}

/* At each alignment, with the wanted word in each place and just past either end. */
static bool
scans_as_scalar(void)
{
	uint32_t words[2100];
	bool same = true;

	for (size_t i = 0; i < 2100; i++)
		words[i] = (uint32_t) (i * BF_GOLDEN);
	for (size_t count = 0; count <= 2050; count += count < 150 ? 1 : 950)
	{
		const uint32_t *start = words + 1 + count % 17;
		uint32_t sum = 0;
		bool seen;

		for (uint32_t i = 0; i < count; i++)
			sum += start[i] * (2 * i + 1);
		for (const uint32_t *wanted = start - 1; wanted <= start + count; wanted++)
		{
			seen = false;
			same &= bf_kernel->scan_words(start, count, *wanted, &seen) == sum &&
					seen == (wanted >= start && wanted < start + count);
		}
		seen = true;
		bf_kernel->scan_words(start, count, start[-1], &seen);
		same &= seen;
	}
	return same;
}

static bool
all_positions_set(const BfLayer *layer, uint64_t hash)
{
	uint64_t positions[BF_MAX_POSITIONS];
	int count = bf_blocked_kind.positions(layer, bf_one_word(hash), positions);
	bool set = true;

	for (int i = 0; i < count; i++)
		set &= bf_bit_is_set(layer->data, positions[i]);
	return set;
}

static bool
adds_named_bits(const BfLayer *layer, uint8_t *expected, uint64_t keys, uint64_t *seed)
{
	uint64_t hashes[BF_BATCH];
	uint64_t positions[BF_MAX_POSITIONS];

	for (uint64_t done = 0, count; done < keys; done += count)
	{
		count = random_below(seed, BF_MIN(keys, BF_BATCH) + 1);
		for (size_t i = 0; i < count; i++)
		{
			hashes[i] = bf_mix(++*seed);
			for (int j = bf_blocked_kind.positions(layer, bf_one_word(hashes[i]),
												   positions);
				 j-- > 0;)
				expected[positions[j] / 8] |= 1 << (positions[j] % 8);
		}
		bf_blocked_kind.add(layer, bf_hashes(hashes, count, BF_ONE_WORD));
	}
	return memcmp(layer->data, expected, (size_t) bf_layer_bytes(layer)) == 0;
}

/* The keys are those that were added last, and as many others. */
static bool
probes_named_bits(const BfLayer *layer, uint64_t seed)
{
	uint64_t hashes[BF_BATCH];
	uint8_t found[BF_BATCH];
	bool same = true;

	for (size_t count = 1; count <= BF_BATCH; count += 31)
	{
		for (size_t i = 0; i < count; i++)
			hashes[i] = bf_mix(seed - count / 2 + i);
		bf_blocked_kind.probe(layer, bf_hashes(hashes, count, BF_ONE_WORD), found);
		for (size_t i = 0; i < count; i++)
			same &=
				found[i] == all_positions_set(layer, hashes[i]) &&
				found[i] == bf_blocked_kind.probe_one(layer, bf_one_word(hashes[i]));
	}
	return same;
}

static bool
measures_as_portable(const BfLayer *layer)
{
	const BfKernel *tested = bf_kernel;
	BfStats stats = bf_measure_layer(&bf_blocked_kind, layer);
	BfStats portable;
	uint64_t bits_set = 0;

	bf_kernel = &bf_portable_kernel;
	portable = bf_measure_layer(&bf_blocked_kind, layer);
	bf_kernel = tested;
	for (uint64_t bit = 0; bit < 8 * 61; bit++)
		bits_set += bf_bit_is_set(layer->data, bit);
	return stats.bits_set == portable.bits_set &&
		   stats.error_rate == portable.error_rate &&
		   bf_kernel->count_bits(layer->data, 61) == bits_set;
}

static bool
shape_holds(unsigned lanes, unsigned blocks_per_key, uint64_t blocks, uint64_t *seed)
{
	size_t bytes = (size_t) blocks * BF_BLOCK_BYTES;
	uint8_t *memory = test_host.alloc(NULL, 2 * bytes + BF_BLOCK_BYTES);
	BfLayer layer = {.bits = bytes * 8,
					 .hashes = (uint8_t) lanes,
					 .blocks = (uint8_t) blocks_per_key,
					 .data = memory + bytes + random_below(seed, BF_BLOCK_BYTES)};
	bool holds = adds_named_bits(&layer, memory, BF_MIN(blocks * 40, 20000), seed) &&
				 probes_named_bits(&layer, *seed) && measures_as_portable(&layer);

	free(memory);
	return holds;
}

int
main(void)
{
	for (const BfKernel *const *kernel = bf_kernels; *kernel != NULL; kernel++)
	{
		uint64_t seed = 1;

		if (!(*kernel)->available())
			continue;
		bf_kernel = *kernel;
		check(mixes_as_scalar(), "%s mixes as the scalar code", bf_kernel->name);
		check(scans_as_scalar(), "%s scans words as the scalar code", bf_kernel->name);
		for (unsigned lanes = 2; lanes <= 8; lanes *= 2)
			for (unsigned per_key = 1; per_key <= BF_MAX_BLOCKS_PER_KEY; per_key++)
				check(shape_holds(lanes, per_key, 1, &seed) &&
						  shape_holds(lanes, per_key, 37, &seed) &&
						  shape_holds(lanes, per_key, 9001, &seed),
					  "%s sets, tests and counts %u lanes of %u blocks",
					  bf_kernel->name, lanes, per_key);
	}
	bf_choose_kernel();
	check(bf_kernel == bf_kernels[0] || !bf_kernels[0]->available(),
		  "the fastest kernel is chosen: %s", bf_kernel->name);
	return 0;
}
