/*
 * builder.h
 *		Adding keys to a filter, which grows so as to keep its error rate.
 *
 * Set up a builder on a filter with bf_builder_init(), and call bf_add() for each
 * batch.  The builder remembers how much room the newest layer has, so keep it between
 * batches.
 */
#ifndef BF_BUILDER_H
#define BF_BUILDER_H

#include "core/filter.h"

typedef struct BfBuilder
{
	BfFilter *filter; /* its newest layer is written in place */
	const BfHost *host;

	uint64_t expected_keys; /* the least capacity of the next layer */
	uint64_t ceiling;       /* 0 for none */

	uint64_t room; /* keys that the newest layer takes before it is measured again */
	bool screen;   /* probe first, so that keys that already match use no room */
	bool full;
	bool crowded;   /* a key has too many copies, and nothing more is added */
	BfStats newest; /* as last measured */
	double spent;   /* the older layers' summed error rates, or -1 if not measured */
} BfBuilder;

/* Call again after changing the filter by other means. */
extern void bf_builder_init(BfBuilder *builder, BfFilter *filter, const BfHost *host);

/* Makes a new layer count as full at about this many keys. */
extern void bf_builder_set_ceiling(BfBuilder *builder, uint64_t keys);

/* Gives a filter with no layers its first. */
extern BfStatus bf_builder_start(BfBuilder *builder, const BfLayer *layer);

/*
 * Adds as many of a batch as fit without a new layer.  Those that do not fit are put in
 * `space`, and *left describes them.  A kind that does not keep its target takes all.
 */
extern BfStatus bf_fill(BfBuilder *builder, BfHashes hashes, BfHashBuffer *space,
						BfHashes *left);

/* Adds a batch, and more layers as they are needed. */
extern BfStatus bf_add(BfBuilder *builder, BfHashes hashes);
extern BfStatus bf_add_one(BfBuilder *builder, BfHash hash);

/* Adds one hash, and says whether the filter did not match it before. */
extern BfStatus bf_check_and_add(BfBuilder *builder, BfHash hash, bool *added);

#endif
