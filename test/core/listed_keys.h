/*
 * listed_keys.h
 *		Seeded keys as a source of hashes, and filters that are built from one.
 */
#ifndef BF_LISTED_KEYS_H
#define BF_LISTED_KEYS_H

#include "check.h"
#include "core/self_size.h"

/* Two runs of keys, which may overlap. */
typedef struct ListedKeys
{
	BfHashSource source;
	Keys runs[2];
	Keys left[2];
	uint64_t hashes[BF_BATCH];
} ListedKeys;

static inline void
rewind_listed(void *state)
{
	ListedKeys *listed = state;

	memcpy(listed->left, listed->runs, sizeof(listed->runs));
}

static inline BfHashes
next_listed(void *state)
{
	ListedKeys *listed = state;
	size_t count = take_keys(&listed->left[listed->left[0].count == 0], listed->hashes);

	return bf_hashes(listed->hashes, count, BF_ONE_WORD);
}

static inline const BfHashSource *
list_keys(ListedKeys *listed, Keys first, Keys second)
{
	listed->source =
		(BfHashSource){first.count + second.count, rewind_listed, next_listed, listed};
	listed->runs[0] = first;
	listed->runs[1] = second;
	return &listed->source;
}

static inline BfStatus
build_from_runs(BfFilter *filter, const BfKind *kind, double target, Keys first,
				Keys second)
{
	ListedKeys listed;

	bf_init(filter, kind, target);
	filter->key_type = (BfKeyType){1, {BF_KEY_NUMBER}};
	return bf_build_self_sized(filter, list_keys(&listed, first, second), &test_host);
}

static inline BfStatus
build_from_keys(BfFilter *filter, const BfKind *kind, double target, Keys keys)
{
	return build_from_runs(filter, kind, target, keys, (Keys){0});
}

#endif
