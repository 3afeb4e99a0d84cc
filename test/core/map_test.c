/*
 * map_test.c
 *		A map's pairs come back whole from sorting, merging and each kind of page, and
 *		damage to a page never loses one silently.
 */
#include "map_shapes.h"

#include "core/kernels/kernel.h"
#include "core/map/list_page.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define PAGE_SEED 99
#define DAMAGED (-1)

static bool
same_pairs(const BfPair *a, const BfPair *b, size_t count)
{
	return memcmp(a, b, count * sizeof(BfPair)) == 0;
}

/*
 * Sorting and merging
 */

static int
compare_pages(const void *a, const void *b)
{
	uint32_t first = bf_pair_page(*(const BfPair *) a);
	uint32_t second = bf_pair_page(*(const BfPair *) b);

	return (first > second) - (first < second);
}

static bool
sorts(Shape shape, size_t count, bool by_page, uint64_t *seed)
{
	BfPair *pairs = draw_pairs(shape, count, seed);
	BfPair *expected = test_host.alloc(NULL, count * sizeof(BfPair));
	BfPair *spare = test_host.alloc(NULL, count * sizeof(BfPair));
	size_t kept;
	bool holds;

	for (size_t i = 0; i < count / 5; i++)
		pairs[random_below(seed, count)] = pairs[i];
	if (by_page)
		qsort(pairs, count, sizeof(BfPair), compare_pages);
	memcpy(expected, pairs, count * sizeof(BfPair));
	kept = sort_plainly(expected, count);
	holds = bf_sort_pairs(pairs, count, spare, &test_host) == kept &&
			same_pairs(pairs, expected, kept) &&
			bf_pairs_below(pairs, kept, BF_NO_PAIR) == kept;
	for (size_t i = 0; holds && i < kept; i++)
		holds = bf_pairs_below(pairs, kept, pairs[i]) == i &&
				bf_pairs_below(pairs, kept, pairs[i] + 1) == i + 1;
	free(pairs);
	free(expected);
	free(spare);
	return holds;
}

static bool
sorts_any_count(Shape shape, uint64_t *seed)
{
	bool holds = true;

	for (size_t count = 0; count < 50000; count += count < 70 ? 1 : 4 * count)
		holds &= sorts(shape, count, false, seed) && sorts(shape, count, true, seed);
	return holds;
}

/* Shows a few pairs at a time in one window, which each refill overwrites. */
typedef struct Trickle
{
	BfPairStream stream;
	BfPair *pairs;
	size_t count;
	size_t shown;
	uint64_t seed;
	BfPair window[700];
} Trickle;

static bool
refill_trickle(BfPairStream *stream)
{
	Trickle *trickle = (Trickle *) stream;
	size_t most = 1 + random_below(&trickle->seed,
								   trickle->seed % 2 ? 3 : LENGTH(trickle->window));
	size_t count = BF_MIN(most, trickle->count - trickle->shown);

	memset(trickle->window, 0, sizeof(trickle->window));
	memcpy(trickle->window, trickle->pairs + trickle->shown, count * sizeof(BfPair));
	trickle->shown += count;
	stream->next = trickle->window;
	stream->end = trickle->window + count;
	return count > 0;
}

static Trickle
make_trickle(Shape shape, size_t count, uint64_t *seed)
{
	BfPair *pairs = draw_pairs(shape, count, seed);

	return (Trickle){.stream.refill = refill_trickle,
					 .pairs = pairs,
					 .count = sort_plainly(pairs, count),
					 .seed = *seed};
}

#define MOST_STREAMS 13
#define MOST_STREAM_PAIRS 3000

/* A merge never frees, so its memory is listed here. */
typedef struct Arena
{
	void *blocks[MOST_STREAMS];
	size_t count;
} Arena;

static void *
allocate_in_arena(void *context, size_t size)
{
	Arena *arena = context;

	return arena->blocks[arena->count++] = test_host.alloc(NULL, size);
}

static bool
merges(Shape shape, size_t stream_count, uint64_t *seed)
{
	static BfPair expected[MOST_STREAMS * MOST_STREAM_PAIRS];
	static Trickle inputs[MOST_STREAMS];
	BfPairStream *streams[MOST_STREAMS];
	Arena arena = {0};
	BfHost host = {.context = &arena, .alloc = allocate_in_arena};
	BfPairStream *merged;
	size_t count = 0;
	bool holds = true;

	for (size_t i = 0; i < stream_count; i++)
	{
		size_t limits[] = {1, 3, MOST_STREAM_PAIRS, MOST_STREAM_PAIRS};
		size_t limit = limits[random_below(seed, LENGTH(limits))];

		inputs[i] = make_trickle(shape, random_below(seed, limit), seed);
		if (random_below(seed, 3) == 0)
			inputs[i].stream = bf_array_stream(inputs[i].pairs, inputs[i].count);
		streams[i] = &inputs[i].stream;
		memcpy(expected + count, inputs[i].pairs, inputs[i].count * sizeof(BfPair));
		count += inputs[i].count;
	}
	count = sort_plainly(expected, count);
	merged = bf_merge_streams(streams, stream_count, &host);
	for (size_t i = 0; holds && i < count; i++)
		holds = bf_stream_has_pair(merged) && *merged->next++ == expected[i];
	holds &= !bf_stream_has_pair(merged);

	for (size_t i = 0; i < stream_count; i++)
		free(inputs[i].pairs);
	while (arena.count > 0)
		free(arena.blocks[--arena.count]);
	return holds;
}

static bool
merges_any_number(Shape shape, uint64_t *seed)
{
	bool holds = true;

	for (size_t trial = 0; trial < 3 * MOST_STREAMS; trial++)
		holds &= merges(shape, trial % MOST_STREAMS + 1, seed);
	return holds;
}

/*
 * The bit codes
 */

typedef enum Code
{
	PLAIN,
	RICE,
	GAMMA,
	CHOICE
} Code;

/* Writes and reads a value at each place in a byte, between other bits. */
static bool
round_trip(Code code, uint64_t value, uint64_t parameter, size_t expected_bits)
{
	static uint8_t bytes[1024];
	unsigned width = (unsigned) parameter;
	bool holds = true;

	for (unsigned before = 0; before < 16; before++)
	{
		uint64_t others = before < 8 ? 0 : UINT64_MAX;
		BfBitWriter writer = {.at = bytes};
		BfBitReader reader = {bytes, before, before + expected_bits + 9};

		bf_put_bits(&writer, bf_low_bits(others, before), before);
		if (code == PLAIN)
			bf_put_bits(&writer, value, width);
		else if (code == RICE)
			bf_put_rice(&writer, (uint32_t) value, width);
		else if (code == GAMMA)
			bf_put_gamma(&writer, (uint32_t) value);
		else
			bf_put_choice(&writer, value, bf_choice_code(parameter));
		bf_put_bits(&writer, bf_low_bits(others, 9), 9);

		holds &= (size_t) (writer.at - bytes) * 8 + writer.count == reader.size;
		holds &= value == (code == PLAIN  ? bf_get_bits(&reader, width)
						   : code == RICE ? bf_get_rice(&reader, width)
						   : code == GAMMA
							   ? bf_get_gamma(&reader)
							   : bf_get_choice(&reader, bf_choice_code(parameter)));
		holds &= bf_get_bits(&reader, 9) == bf_low_bits(others, 9) &&
				 reader.position == reader.size && !bf_is_overrun(&reader);
	}
	return holds;
}

static bool
plain_bits_hold(void)
{
	bool holds = true;

	for (unsigned width = 0; width <= BF_WORD_BITS; width++)
		holds &= round_trip(PLAIN, 0, width, width) &&
				 round_trip(PLAIN, bf_low_bits(UINT64_MAX, width), width, width) &&
				 round_trip(PLAIN, bf_low_bits(BF_GOLDEN, width), width, width);
	return holds;
}

static bool
rice_holds(void)
{
	bool holds = true;

	for (unsigned width = 0; width < 32; width++)
		for (uint64_t upper = 0; upper < 520 && upper << width <= UINT32_MAX; upper++)
			holds &=
				round_trip(RICE, upper << width, width, upper + 1 + width) &&
				round_trip(RICE, ((upper + 1) << width) - 1, width, upper + 1 + width);
	return holds;
}

static bool
gamma_holds(void)
{
	bool holds = true;

	for (unsigned width = 0; width < 16; width++)
		for (uint64_t count = 1U << width; count < 2U << width; count++)
			holds &= round_trip(GAMMA, count, 0, 2 * width + 1);
	return holds;
}

/* Every value of a few choices, and those around each change of length for many. */
static bool
choices_hold(uint64_t choices)
{
	unsigned width = bf_floor_log2(choices);
	uint64_t short_values = (UINT64_C(2) << width) - choices;
	uint64_t edges[] = {0, short_values, UINT64_C(1) << width, choices};
	bool holds = true;

	for (size_t i = 0; i < LENGTH(edges); i++)
		for (uint64_t value = edges[i] - BF_MIN(edges[i], 20);
			 value < BF_MIN(edges[i] + 20, choices); value++)
			holds &=
				round_trip(CHOICE, value, choices, width + (value >= short_values));
	return holds;
}

static bool
choice_holds(void)
{
	bool holds = true;

	for (uint64_t choices = 1; choices <= 70; choices++)
		holds &= choices_hold(choices);
	for (uint64_t power = 128; power <= UINT64_C(1) << 32; power *= 2)
		holds &= choices_hold(power) && choices_hold(power - 1) &&
				 choices_hold(power / 2 + 1) && choices_hold(power / 4 * 3);
	return holds;
}

static bool
endless_zeros_overrun(void)
{
	uint8_t zeros[40 + BF_BIT_SLACK] = {0};
	BfBitReader rice = {.bytes = zeros, .size = 320};
	BfBitReader gamma = {.bytes = zeros, .size = 32};

	bf_get_rice(&rice, 0);
	bf_get_gamma(&gamma);
	return bf_is_overrun(&rice) && bf_is_overrun(&gamma);
}

/*
 * Segments, and the pages of runs
 */

/* The bytes are copied to a block of just their size, for the sanitizer to guard. */
static size_t
decode(const uint8_t *bytes, size_t size, BfPair first, BfPageRange range,
	   uint32_t last_hash, BfPair *pairs)
{
	uint8_t *copy =
		memset(test_host.alloc(NULL, size + BF_BIT_SLACK), 0xA5, size + BF_BIT_SLACK);
	size_t count = bf_decode_segment(memcpy(copy, bytes, size), size, first, range,
									 last_hash, pairs);

	free(copy);
	return count;
}

static bool
segment_holds(const BfPair *pairs, size_t count, BfPageRange range)
{
	uint8_t bytes[BF_SEGMENT_BYTES];
	BfPair found[BF_SEGMENT_PAIRS];
	size_t size = bf_encode_segment(pairs, count, range, bytes);
	bool holds = decode(bytes, size, pairs[0], range, UINT32_MAX, found) == count &&
				 same_pairs(found, pairs, count) &&
				 decode(bytes, size - 1, pairs[0], range, UINT32_MAX, found) == 0;

	/* Stopping at a hash, or just short of the next, gives all of that hash's pairs. */
	for (size_t end = 1; end < count; end++)
		if (bf_pair_hash(pairs[end]) != bf_pair_hash(pairs[end - 1]))
			holds &= decode(bytes, size, pairs[0], range, bf_pair_hash(pairs[end - 1]),
							found) == end &&
					 decode(bytes, size, pairs[0], range, bf_pair_hash(pairs[end]) - 1,
							found) == end &&
					 same_pairs(found, pairs, end);
	return holds;
}

static bool
segments_hold(Shape shape, uint64_t *seed)
{
	bool holds = true;

	for (size_t drawn = 1; drawn < 3000; drawn += drawn < 300 ? 1 : 97)
	{
		BfPair *pairs = draw_pairs(shape, drawn, seed);
		size_t count = sort_plainly(pairs, drawn);
		size_t start = drawn % 2 ? 0 : random_below(seed, count);
		size_t length = bf_segment_length(pairs + start, count - start);

		holds &=
			length > 0 && length <= BF_MIN(count - start, BF_SEGMENT_PAIRS) &&
			segment_holds(pairs + start, length, range_of(pairs + start, length)) &&
			segment_holds(pairs + start, length, (BfPageRange){0, LAST_PAGE});
		free(pairs);
	}
	return holds;
}

/* The longest code: hashes as far apart as can be, each on pages that are too. */
static bool
widest_segments_fit(void)
{
	BfPair pairs[BF_SEGMENT_PAIRS];
	bool holds = true;

	for (uint32_t pages = 2; pages <= BF_SEGMENT_PAIRS; pages++)
	{
		for (uint32_t i = 0; i < BF_SEGMENT_PAIRS; i++)
			pairs[i] = bf_pair(i / pages * (UINT32_MAX / BF_SEGMENT_PAIRS * pages),
							   i % pages * (LAST_PAGE / (pages - 1)));
		holds &= segment_holds(pairs, BF_SEGMENT_PAIRS, (BfPageRange){0, LAST_PAGE});
	}
	return holds;
}

/* Room for the pairs of any page, since each takes at least a bit. */
static BfPair page_pairs[8 * BF_MAX_RUN_PAGE_BYTES];

/* Puts all of a page's pairs in page_pairs, and returns how many or DAMAGED. */
static long
read_run_page(const uint8_t *bytes, size_t size, uint64_t seed)
{
	BfRunPage page;
	size_t count = 0;

	if (!bf_open_run_page(&page, bytes, size, seed))
		return DAMAGED;
	for (size_t segment = 0; segment < page.segments; segment++)
	{
		size_t more = bf_read_segment(&page, segment, UINT32_MAX, page_pairs + count);

		if (more == 0)
			return DAMAGED;
		count += more;
	}
	return (long) count;
}

/* As a look-up does it: one segment, up to the pair's hash. */
static bool
finds_each(const uint8_t *bytes, size_t size, const BfPair *pairs, size_t count)
{
	BfPair found[BF_SEGMENT_PAIRS];
	BfRunPage page;
	bool holds = bf_open_run_page(&page, bytes, size, PAGE_SEED) &&
				 bf_find_segment(&page, 0) == 0 &&
				 bf_find_segment(&page, BF_NO_PAIR) == page.segments - 1;

	for (size_t i = 0; holds && i < count; i++)
		holds = bsearch(&pairs[i], found,
						bf_read_segment(&page, bf_find_segment(&page, pairs[i]),
										bf_pair_hash(pairs[i]), found),
						sizeof(BfPair), compare_pairs) != NULL;
	return holds;
}

static bool
run_holds(Shape shape, size_t drawn, size_t size, uint64_t *seed)
{
	Trickle input = make_trickle(shape, drawn, seed);
	BfRunPacker packer = {.stream = &input.stream,
						  .range = range_of(input.pairs, input.count)};
	uint8_t *bytes = test_host.alloc(NULL, size);
	size_t done = 0;
	bool holds = true;

	while (holds && done < input.count && bf_next_to_pack(&packer) == input.pairs[done])
	{
		size_t used = bf_pack_run_page(&packer, bytes, size, PAGE_SEED);
		size_t count = (size_t) packer.packed - done;

		/* No answer may depend on the bytes that are not in use. */
		memset(bytes + used, (int) random_below(seed, 256), size - used);
		holds = count > 0 && read_run_page(bytes, size, PAGE_SEED) == (long) count &&
				same_pairs(page_pairs, input.pairs + done, count) &&
				finds_each(bytes, size, input.pairs + done, count) &&
				read_run_page(bytes, size, PAGE_SEED + 1) == DAMAGED &&
				(done + count == input.count || used + 32 > size);
		done += count;
	}
	holds &= done == input.count && bf_next_to_pack(&packer) == BF_NO_PAIR;
	free(bytes);
	free(input.pairs);
	return holds;
}

static bool
runs_hold(Shape shape, uint64_t *seed)
{
	bool holds = run_holds(shape, 0, 8000, seed) && run_holds(shape, 1, 8000, seed) &&
				 run_holds(shape, 20000, 8000, seed) &&
				 run_holds(shape, shape == KEYS_ON_EVERY_PAGE ? 200000 : 30000,
						   BF_MAX_RUN_PAGE_BYTES, seed);

	for (size_t size = BF_MIN_RUN_PAGE_BYTES; size < 1100; size += size < 90 ? 1 : 101)
		holds &= run_holds(shape, 1000, size, seed);
	return holds;
}

static bool
run_page_notices_flips(Shape shape, size_t size, uint64_t *seed)
{
	Trickle input = make_trickle(shape, 8 * size, seed);
	BfRunPacker packer = {.stream = &input.stream,
						  .range = range_of(input.pairs, input.count)};
	uint8_t *bytes = test_host.alloc(NULL, size);
	bool holds = read_run_page(bytes, size, PAGE_SEED) == DAMAGED;
	size_t used = bf_pack_run_page(&packer, bytes, size, PAGE_SEED);

	for (size_t bit = 0; bit < 8 * size; bit++)
	{
		long count;

		bytes[bit / 8] ^= 1 << bit % 8;
		count = read_run_page(bytes, size, PAGE_SEED);
		holds &= bit / 8 < used
					 ? count == DAMAGED
					 : count == (long) packer.packed &&
						   same_pairs(page_pairs, input.pairs, (size_t) count);
		bytes[bit / 8] ^= 1 << bit % 8;
	}
	free(bytes);
	free(input.pairs);
	return holds;
}

/*
 * The pending list
 */

#define MOST_LIST_WORDS 8180

/* A page of the list, and the pairs that it was given. */
typedef struct List
{
	BfListPage *page;
	size_t capacity;
	size_t count;
	BfPair pairs[MOST_LIST_WORDS];
} List;

static void
start_list(List *list, size_t capacity)
{
	size_t size = sizeof(BfListPage) + capacity * sizeof(uint32_t);

	list->page = memset(test_host.alloc(NULL, size), 0xA5, size);
	list->page->head = bf_empty_list(PAGE_SEED);
	list->capacity = capacity;
	list->count = 0;
}

/* Small numbers serve as both hashes and pages, so that a mix-up of the two shows. */
static uint32_t
draw_hash(uint64_t *seed)
{
	uint32_t hash = random_below(seed, 2) ? extreme(seed, UINT32_MAX)
										  : (uint32_t) bf_mix(random_below(seed, 500));

	return BF_MAX(hash, 1);
}

/* Returns false if the page refused hashes and stayed open. */
static bool
append_row(List *list, uint64_t *seed)
{
	BfListHead *head = &list->page->head;
	uint32_t heap_page = list->count > 0 && random_below(seed, 2)
							 ? bf_pair_page(list->pairs[list->count - 1])
							 : extreme(seed, LAST_PAGE);
	uint32_t hashes[40] = {0};
	size_t count = 1 + random_below(seed, *seed % 4 ? 3 : LENGTH(hashes));
	size_t taken;

	for (size_t i = 0; i < count; i++)
		hashes[i] = draw_hash(seed);
	taken = bf_append_to_list(head, list->capacity, heap_page, hashes, count,
							  list->page->words + head->count);
	for (size_t i = 0; i < taken; i++)
		list->pairs[list->count++] = bf_pair(hashes[i], heap_page);
	return taken == count || head->closed;
}

static int
read_list(const List *list, const BfWantedHashes *wanted)
{
	return bf_read_list(list->page, list->capacity, PAGE_SEED, wanted, page_pairs);
}

static bool
has_all_pairs(const List *list)
{
	return read_list(list, NULL) == (int) list->count &&
		   same_pairs(page_pairs, list->pairs, list->count);
}

static bool
finds_wanted(const List *list, size_t drawn, uint64_t *seed)
{
	BfPair sorted[200];
	uint32_t hashes[LENGTH(sorted)];
	BfWantedHashes wanted;
	size_t count;
	int found;
	int expected = 0;

	for (size_t i = 0; i < drawn; i++)
		sorted[i] = draw_hash(seed);
	count = sort_plainly(sorted, drawn);
	for (size_t i = 0; i < count; i++)
		hashes[i] = (uint32_t) sorted[i];
	bf_want_hashes(&wanted, hashes, count);
	found = read_list(list, &wanted);
	for (size_t i = 0; i < list->count; i++)
		if (bsearch(&(BfPair){bf_pair_hash(list->pairs[i])}, sorted, count,
					sizeof(BfPair), compare_pairs) != NULL &&
			page_pairs[expected++] != list->pairs[i])
			return false;
	return found == expected;
}

static bool
list_holds(size_t capacity, uint64_t *seed)
{
	List list;
	bool holds;

	start_list(&list, capacity);
	holds = has_all_pairs(&list) && finds_wanted(&list, 1, seed);
	while (holds && !list.page->head.closed)
		holds = append_row(&list, seed) && has_all_pairs(&list);
	for (size_t wanted = 1; wanted <= 200; wanted += wanted < 20 ? 1 : 60)
		holds &= finds_wanted(&list, wanted, seed);
	holds &=
		list.page->head.count + 3U > capacity &&
		bf_read_list(list.page, capacity, PAGE_SEED + 1, NULL, page_pairs) == DAMAGED;
	free(list.page);
	return holds;
}

static bool
lists_hold(uint64_t *seed)
{
	bool holds = list_holds(2030, seed) && list_holds(MOST_LIST_WORDS, seed);

	for (size_t capacity = 1; capacity < 150; capacity++)
		holds &= list_holds(capacity, seed);
	return holds;
}

/* A look-up must notice the damage too, though it finds nothing of its own there. */
static bool
list_notices_flips(size_t rows, bool is_closed, uint64_t *seed)
{
	const uint32_t absent = 1000;
	BfWantedHashes wanted;
	List list;
	uint8_t *bytes;
	size_t used;
	bool holds = true;

	start_list(&list, 300);
	for (size_t row = 0; row < rows && !list.page->head.closed; row++)
		holds &= append_row(&list, seed);
	if (is_closed)
		bf_close_list(&list.page->head);
	holds &= has_all_pairs(&list) && list.page->head.closed == is_closed;

	bf_want_hashes(&wanted, &absent, 1);
	bytes = (uint8_t *) list.page;
	used = sizeof(BfListPage) + list.page->head.count * sizeof(uint32_t);
	for (size_t bit = 0; bit < 8 * (sizeof(BfListPage) + 300 * sizeof(uint32_t)); bit++)
	{
		bytes[bit / 8] ^= 1 << bit % 8;
		holds &= bit / 8 < used ? read_list(&list, NULL) == DAMAGED &&
									  read_list(&list, &wanted) == DAMAGED
								: has_all_pairs(&list);
		bytes[bit / 8] ^= 1 << bit % 8;
	}
	memset(bytes, 0, used);
	holds &= read_list(&list, NULL) == DAMAGED;
	free(list.page);
	return holds;
}

int
main(void)
{
	uint64_t seed = 1;

	check(plain_bits_hold(), "plain bits of every width");
	check(rice_holds(), "the Rice code of every width, with long rows of zeros");
	check(gamma_holds(), "the gamma code of every count");
	check(choice_holds(), "the code for 1 to 2^32 choices");
	check(endless_zeros_overrun(), "a reader stops at the end of its bits");
	check(widest_segments_fit(), "the longest segments fit their buffer");
	for (Shape shape = 0; shape < SHAPES; shape++)
	{
		const char *name = shape_names[shape];

		check(sorts_any_count(shape, &seed), "%s: sorting", name);
		check(merges_any_number(shape, &seed), "%s: merging", name);
		check(segments_hold(shape, &seed), "%s: segments", name);
		check(runs_hold(shape, &seed), "%s: full pages of every size", name);
		check(run_page_notices_flips(shape, BF_MIN_RUN_PAGE_BYTES, &seed) &&
				  run_page_notices_flips(shape, 1000, &seed),
			  "%s: any flipped bit that is in use is noticed", name);
	}
	for (const BfKernel *const *kernel = bf_kernels; *kernel != NULL; kernel++)
	{
		if (!(*kernel)->available())
			continue;
		bf_kernel = *kernel;
		check(lists_hold(&seed), "%s: lists of every size", bf_kernel->name);
		check(
			list_notices_flips(0, false, &seed) && list_notices_flips(0, true, &seed) &&
				list_notices_flips(5, false, &seed) &&
				list_notices_flips(5, true, &seed) &&
				list_notices_flips(300, true, &seed),
			"%s: any flipped bit of a list that is in use is noticed", bf_kernel->name);
	}
	return 0;
}
