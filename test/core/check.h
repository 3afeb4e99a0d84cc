/*
 * check.h
 *		What the core's tests share: reporting, memory and seeded keys.
 */
#ifndef BF_CHECK_H
#define BF_CHECK_H

#include "core/builder.h"
#include "core/hash.h"

/* Prints a test's line, and returns whether it passed. */
extern bool check(bool passed, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

extern const BfHost test_host;

/* The hashes of the integer keys first, first + step, and so on. */
typedef struct Keys
{
	uint64_t first;
	uint64_t step;
	uint64_t count;
} Keys;

/* Takes up to BF_BATCH hashes off the front, and returns how many. */
extern size_t take_keys(Keys *keys, uint64_t *hashes);

/* The same for any kind: hashed as a filter of that kind would hash them. */
extern BfHashes take_hashes(const BfKind *kind, Keys *keys, BfHashBuffer *buffer);

extern BfStatus add_keys(BfFilter *filter, Keys keys);
extern uint64_t count_matches(const BfFilter *filter, Keys keys);

/* A filter with one empty layer for this capacity. */
extern void create_filter(BfFilter *filter, const BfKind *kind, double target,
						  uint64_t capacity);

/* The checksum of the filter's image, to compare bytes by. */
extern uint64_t image_digest(const BfFilter *filter);

/* The next number below `range` from a seeded generator. */
BF_INLINE uint64_t
random_below(uint64_t *state, uint64_t range)
{
	return bf_scale(bf_mix(++*state), range);
}

#endif
