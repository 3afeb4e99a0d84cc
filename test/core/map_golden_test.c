/*
 * map_golden_test.c
 *		The stored bytes of a map.  If these change, so must the index's format version.
 */
#include "map_shapes.h"

#include "core/map/list_page.h"

#include <inttypes.h>

#define PAGE_BYTES 8000

static const uint64_t run_digests[SHAPES] = {
	UINT64_C(0x2acf45fdde74e17d), UINT64_C(0x375da7a8149d544a),
	UINT64_C(0x6f5d02405fb9dd0e), UINT64_C(0xb04bf5432cdc12fb),
	UINT64_C(0xe2bdb7426d661e7d), UINT64_C(0xb1a8505f3e7ab35e),
	UINT64_C(0xd5a6e7b7bc92c398)};

/*
 * Worked out from segment.h.  The range has 8 pages, so a first page takes 3 bits.  In
 * the order of writing, and each number with its lowest bit first:
 *
 *		11000000 01000		4 pairs, and the width 2 for the one gap of 6 less one
 *		011 00000			hash 10 has 3 pages, and their gaps have the width 0
 *		1 0001				page 1 follows page 0, and page 5 follows after 3 others
 *		0110 011 1			hash 16 follows after 5 others, has page 6, and no other
 */
static bool
segment_is_as_described(void)
{
	const BfPair pairs[] = {bf_pair(10, 0), bf_pair(10, 1), bf_pair(10, 5),
							bf_pair(16, 6)};
	const char *bits = "1100000001000011000001000101100111";
	uint8_t bytes[BF_SEGMENT_BYTES];
	bool same = bf_encode_segment(pairs, 4, (BfPageRange){0, 7}, bytes) == 5;

	for (size_t i = 0; same && bits[i] != '\0'; i++)
		same = (bytes[i / 8] >> i % 8 & 1) == bits[i] - '0';
	return same;
}

static uint64_t
run_digest(Shape shape)
{
	uint64_t seed = 1;
	BfPair *pairs = draw_pairs(shape, 10000, &seed);
	size_t count = sort_plainly(pairs, 10000);
	BfPairStream stream = bf_array_stream(pairs, count);
	BfRunPacker packer = {.stream = &stream, .range = range_of(pairs, count)};
	uint8_t page[PAGE_BYTES];
	uint64_t digest = 0;

	for (uint64_t number = 0; bf_next_to_pack(&packer) != BF_NO_PAIR; number++)
		digest = bf_hash_next(
			digest,
			bf_hash_bytes(page, bf_pack_run_page(&packer, page, PAGE_BYTES, number)));
	free(pairs);
	return digest;
}

static void
check_list(void)
{
	const uint32_t hashes[] = {7, UINT32_MAX, 9};
	const uint32_t expected[] = {0, 1, 7, UINT32_MAX, 9, 0, UINT32_MAX, 7};
	BfListHead head = bf_empty_list(42);
	uint32_t words[16];

	bf_append_to_list(&head, 16, 0, hashes, 2, words);
	bf_append_to_list(&head, 16, 0, hashes + 2, 1, words + head.count);
	bf_append_to_list(&head, 16, LAST_PAGE, hashes, 1, words + head.count);
	check(head.count == 8 && memcmp(words, expected, sizeof(expected)) == 0 &&
			  head.check == 0xaf28e0f2,
		  "a list has its golden words and checksum: %08" PRIx32, head.check);
}

int
main(void)
{
	check(segment_is_as_described(),
		  "a segment has the bits that its header describes");
	for (Shape shape = 0; shape < SHAPES; shape++)
	{
		uint64_t digest = run_digest(shape);

		check(digest == run_digests[shape],
			  "a run of %s has its golden bytes: %016" PRIx64, shape_names[shape],
			  digest);
	}
	check_list();
	return 0;
}
