/*
 * condition.h
 *		What is wrong with an index, as far as its own pages tell.
 *
 * Both functions read the catalogs, so meta must be the caller's own copy.  The survey
 * is a sample of BF_SURVEY_PAGES.
 */
#ifndef BF_CONDITION_H
#define BF_CONDITION_H

#include "index/filter/meta.h"

/* A rebuild pays from this share of stale keys. */
#define BF_STALE_SHARE 0.25

/* Whether its error rate is over its target, or its options ask for another target. */
extern bool bf_has_wrong_rate(Relation index, const BfMeta *meta, BfStats survey);

/* A sentence on what only a REINDEX can mend, or NULL. */
extern const char *bf_reason_to_reindex(Relation index, const BfMeta *meta,
										BfStats survey);

#endif
