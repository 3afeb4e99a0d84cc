/*
 * sample.h
 *		Measuring an index by a sample of its pages, over which keys spread evenly.
 */
#ifndef BF_SAMPLE_H
#define BF_SAMPLE_H

#include "index/filter/meta.h"

/* Enough pages of a layer to estimate its keys within about 0.2%. */
#define BF_SURVEY_PAGES 64

/* The figures of a whole layer, going by at most this many of its pages. */
extern BfStats bf_sample_layer(Relation index, const BfIndexLayer *layer,
							   BlockNumber first, BlockNumber pages);

/* The same for all layers together. */
extern BfStats bf_sample_index(Relation index, const BfMeta *meta, BlockNumber pages);

#endif
