/*
 * sample.h
 *		Measuring an index by a sample of its pages, over which keys spread evenly.
 */
#ifndef BF_SAMPLE_H
#define BF_SAMPLE_H

#include "index/filter/meta.h"

/* Enough pages of a layer to estimate its keys within about 0.2%. */
#define BF_SURVEY_PAGES 64

/*
 * Adds the figures of a whole layer to the total, going by at most this many of its
 * pages.  Returns false if the layer is gone.
 */
extern bool bf_sample_layer(Relation index, const BfIndexLayer *layer,
							BlockNumber first, BlockNumber pages, BfStats *total);

/* The keys that a layer would have if its first pages had these blocks' bits too. */
extern double bf_keys_if_united(Relation index, const BfIndexLayer *layer,
								BlockNumber pages, const uint8 *blocks);

/* The layers from `first` on.  The caller must be VACUUM, or hold the growth lock. */
extern BfStats bf_sample_layers(Relation index, const BfMeta *meta, int first,
								BlockNumber pages);

/* All layers, for any caller.  *meta gets the metapage that lists them. */
extern BfStats bf_sample_index(Relation index, BfMeta *meta, BlockNumber pages);

#endif
