/*
 * map_shapes.h
 *		Seeded sets of a map's pairs, in the shapes that tables give them.
 */
#ifndef BF_MAP_SHAPES_H
#define BF_MAP_SHAPES_H

#include "check.h"
#include "core/map/run_page.h"

#include <stdlib.h>

#define LAST_PAGE (UINT32_MAX - 1)

typedef enum Shape
{
	UNIQUE_KEYS,
	KEYS_ON_EVERY_PAGE,
	ONE_PAGE,
	BURSTS,
	ADJACENT_HASHES,
	EXTREMES,
	MIXED,
	SHAPES
} Shape;

static const char *const shape_names[SHAPES] = {
	"unique keys",     "keys on every page", "keys on one page", "bursts",
	"adjacent hashes", "extreme numbers",    "mixed keys"};

/* Mostly near the lowest number, the highest or the middle, so gaps are 0 or huge. */
static inline uint32_t
extreme(uint64_t *seed, uint32_t highest)
{
	uint32_t offset = (uint32_t) random_below(seed, 12);
	uint32_t choices[] = {offset, highest - offset, highest / 2 + offset,
						  highest >> random_below(seed, 32)};

	return choices[random_below(seed, 4)];
}

/* Each draw has a statement of its own, since C does not order a call's arguments. */
static inline BfPair
draw_pair(Shape shape, uint32_t index, uint64_t *seed)
{
	uint32_t hash = (uint32_t) random_below(seed, UINT64_C(1) << 32);
	uint32_t page = (uint32_t) random_below(seed, 100000);

	if (shape == MIXED)
		shape = (Shape) random_below(seed, MIXED);
	switch (shape)
	{
		case KEYS_ON_EVERY_PAGE:
			return bf_pair((uint32_t) bf_mix(index % 3), index / 3);
		case ONE_PAGE:
			return bf_pair(hash, 77);
		case BURSTS:
			return bf_pair((uint32_t) bf_mix(index / 300),
						   index + page % 4 / 3 * hash / 2);
		case ADJACENT_HASHES:
			return bf_pair(page % 90 == 0 ? hash : index, page);
		case EXTREMES:
			hash = extreme(seed, UINT32_MAX);
			return bf_pair(hash, extreme(seed, LAST_PAGE));
		default:
			return bf_pair(hash, index / 60);
	}
}

/* In no order, and with repeats. */
static inline BfPair *
draw_pairs(Shape shape, size_t count, uint64_t *seed)
{
	BfPair *pairs = test_host.alloc(NULL, count * sizeof(BfPair));

	for (size_t i = 0; i < count; i++)
		pairs[i] = draw_pair(shape, (uint32_t) i, seed);
	return pairs;
}

static inline int
compare_pairs(const void *a, const void *b)
{
	return (*(const BfPair *) a > *(const BfPair *) b) -
		   (*(const BfPair *) a < *(const BfPair *) b);
}

/* What bf_sort_pairs() does, by the C library. */
static inline size_t
sort_plainly(BfPair *pairs, size_t count)
{
	size_t kept = 0;

	qsort(pairs, count, sizeof(BfPair), compare_pairs);
	for (size_t i = 0; i < count; i++)
		if (kept == 0 || pairs[i] != pairs[kept - 1])
			pairs[kept++] = pairs[i];
	return kept;
}

static inline BfPageRange
range_of(const BfPair *pairs, size_t count)
{
	BfPageRange range = BF_NO_PAGES;

	for (size_t i = 0; i < count; i++)
		bf_widen_range(&range, bf_pair_page(pairs[i]));
	return range;
}

#endif
