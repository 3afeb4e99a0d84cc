/*
 * map_fuzz.c
 *		The decoders of a map's pages.
 *
 * The first byte says what the others are.  Pages get right checksums first, or none
 * would reach a decoder.  Each buffer has just the size that its reader may touch.
 */
#include "exercise.h"

#include "../core/map_shapes.h"
#include "core/kernels/kernel.h"
#include "core/map/list_page.h"

#include <assert.h>

#define SEED 7

/* The layout of a run's page, from run_page.c. */
#define HEAD_BYTES 14
#define HEAD_SEGMENTS 12
#define ROW_BYTES 14
#define ROW_CHECK 8
#define ROW_END 12

static void
store_checksum(uint8_t *at, const uint8_t *bytes, size_t size)
{
	bf_store(at, 4, (uint32_t) bf_hash_next(SEED, bf_hash_bytes(bytes, size)));
}

static void
seal_run_page(uint8_t *bytes, size_t size)
{
	size_t base = HEAD_BYTES + bf_load(bytes + HEAD_SEGMENTS, 2) * ROW_BYTES;
	size_t start = base;

	if (base > size)
		return;
	for (uint8_t *row = bytes + HEAD_BYTES; row < bytes + base; row += ROW_BYTES)
	{
		size_t end = base + bf_load(row + ROW_END, 2);

		if (start < end && end <= size)
			store_checksum(row + ROW_CHECK, bytes + start, end - start);
		start = end;
	}
	store_checksum(bytes, bytes + 4, base - 4);
}

/* Whatever is accepted must be in order, as merges and searches rely on that. */
static void
require_order(const BfPair *pairs, size_t count, BfPageRange range)
{
	assert(count <= BF_SEGMENT_PAIRS);
	for (size_t i = 1; i < count; i++)
		assert(pairs[i] > pairs[i - 1] && bf_pair_page(pairs[i]) <= range.last);
}

/* A look-up stops early, and must still get all pairs of its hash. */
static void
read_run_page(const uint8_t *bytes, size_t size)
{
	BfPair all[BF_SEGMENT_PAIRS];
	BfPair some[BF_SEGMENT_PAIRS];
	BfRunPage page;

	if (!bf_open_run_page(&page, bytes, size, SEED))
		return;
	for (size_t segment = 0; segment < page.segments; segment++)
	{
		size_t count = bf_read_segment(&page, segment, UINT32_MAX, all);
		size_t found;
		uint32_t hash;

		assert(bf_find_segment(&page, bf_segment_start(&page, segment)) <
			   page.segments);
		require_order(all, count, page.range);
		if (count == 0)
			continue;
		hash = bf_pair_hash(all[count / 2]);
		found = bf_read_segment(&page, segment, hash, some);
		assert(found > count / 2 && found <= count &&
			   memcmp(some, all, found * sizeof(BfPair)) == 0 &&
			   (found == count || bf_pair_hash(all[found]) > hash));
	}
}

static void
fuzz_run_page(const uint8_t *data, size_t length)
{
	size_t size = BF_MAX(length, BF_MIN_RUN_PAGE_BYTES);
	uint8_t *bytes = memcpy(test_host.alloc(NULL, size), data, length);

	seal_run_page(bytes, size);
	read_run_page(bytes, size);
	free(bytes);
}

/* A first pair, two page numbers for the range, and the code. */
static void
fuzz_segment(const uint8_t *data, size_t length)
{
	BfPair pairs[BF_SEGMENT_PAIRS];
	BfPageRange range = BF_NO_PAGES;

	if (length < 16 + BF_BIT_SLACK)
		return;
	bf_widen_range(&range, (uint32_t) bf_load(data + 8, 4));
	bf_widen_range(&range, (uint32_t) bf_load(data + 12, 4));
	require_order(pairs,
				  bf_decode_segment(data + 16, length - 16 - BF_BIT_SLACK,
									bf_load(data, 8), range, UINT32_MAX, pairs),
				  range);
}

/*
 * Any pairs must come back from their pages.  Each page is then damaged and resealed.
 */
static void
fuzz_packing(const uint8_t *data, size_t length)
{
	size_t size = BF_MIN_RUN_PAGE_BYTES + length % 8 * 100;
	size_t count = length / 8;
	BfPair *pairs = test_host.alloc(NULL, 2 * count * sizeof(BfPair));
	uint8_t *bytes = test_host.alloc(NULL, size);
	BfPairStream stream;
	BfRunPacker packer = {.stream = &stream};
	size_t done = 0;

	for (size_t i = 0; i < count; i++)
		pairs[i] = bf_pair((uint32_t) bf_load(data + 8 * i, 4),
						   (uint32_t) BF_MIN(bf_load(data + 8 * i + 4, 4), LAST_PAGE));
	count = bf_sort_pairs(pairs, count, pairs + count, &test_host);
	stream = bf_array_stream(pairs, count);
	packer.range = range_of(pairs, count);
	while (bf_next_to_pack(&packer) != BF_NO_PAIR)
	{
		size_t used = bf_pack_run_page(&packer, bytes, size, SEED);
		uint64_t digest = bf_hash_bytes(bytes, used);
		BfPair found[BF_SEGMENT_PAIRS];
		BfRunPage page;
		bool is_open = bf_open_run_page(&page, bytes, size, SEED);

		assert(is_open);
		for (size_t segment = 0; segment < page.segments; segment++)
		{
			size_t more = bf_read_segment(&page, segment, UINT32_MAX, found);

			assert(more > 0 && memcmp(found, pairs + done, more * sizeof(BfPair)) == 0);
			done += more;
		}
		/* This fails if the layout above is out of date. */
		seal_run_page(bytes, size);
		assert(bf_hash_bytes(bytes, used) == digest);

		bytes[digest % used] ^= (uint8_t) (digest >> 56);
		seal_run_page(bytes, size);
		read_run_page(bytes, size);
	}
	assert(done == count);
	free(pairs);
	free(bytes);
}

/* The head is that of an empty list, so its checksum lacks only the count and words. */
static void
seal_list(BfListPage *page, size_t count)
{
	bool seen = false;

	page->head = bf_empty_list(SEED);
	page->head.count = (uint16_t) count;
	page->head.check += (uint32_t) (bf_mix(count) - bf_mix(0)) +
						bf_kernel->scan_words(page->words, count, 0, &seen);
}

static void
fuzz_list(const uint8_t *data, size_t length)
{
	size_t words = BF_MIN(length / 4, UINT16_MAX);
	BfListPage *page = test_host.alloc(NULL, sizeof(BfListPage) + 4 * words);
	BfPair *pairs = test_host.alloc(NULL, words * sizeof(BfPair));
	int count;

	memcpy(page->words, data, 4 * words);
	seal_list(page, words);
	count = bf_read_list(page, words, SEED, NULL, pairs);
	assert(count >= 0);
	if (count > 0)
	{
		uint32_t hash = bf_pair_hash(pairs[count / 2]);
		BfWantedHashes wanted;
		int expected = 0;

		for (int i = 0; i < count; i++)
			expected += bf_pair_hash(pairs[i]) == hash;
		bf_want_hashes(&wanted, &hash, 1);
		count = bf_read_list(page, words, SEED, &wanted, pairs);
		assert(count == expected);
	}
	free(page);
	free(pairs);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const parts[])(const uint8_t *, size_t) = {
		fuzz_run_page, fuzz_segment, fuzz_packing, fuzz_list};

	if (size > 0)
		parts[data[0] % 4](data + 1, size - 1);
	return 0;
}
