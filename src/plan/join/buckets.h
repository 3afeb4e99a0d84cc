/*
 * buckets.h
 *		Fetching early what a hash join will look up for a page's rows.
 *
 * Once a filter has taken the other rows away, most of a join's time is spent waiting
 * for its hash table, one row after another.  A batch scan knows which rows come next,
 * so it can let those waits overlap.  This only reads the table, and no answer depends
 * on it.
 */
#ifndef BF_JOIN_BUCKETS_H
#define BF_JOIN_BUCKETS_H

#include "plan/page_rows.h"

/* A smaller hash table stays in the processor's cache. */
#define BF_CACHED_HASH_ROWS 5000

typedef struct BfBucketPrefetch
{
	int hash_id;     /* the plan node */
	HashState *hash; /* the host sets it, but not for a recheck of an updated row */
	BfColumn column;
	Oid collation;
	FmgrInfo function;
} BfBucketPrefetch;

/* The form that a plan can hold, for a join whose only key is this column. */
extern List *bf_make_bucket_prefetch(const HashJoin *join, AttrNumber column);

/* From a list of those to one of BfBucketPrefetch. */
extern List *bf_init_bucket_prefetches(List *packed, Relation table);

/* Call it in a memory context that is for one row. */
extern void bf_prefetch_buckets(BfBucketPrefetch *prefetch, BfPageRows *rows);

#endif
