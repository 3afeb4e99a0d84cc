/*
 * scan.h
 *		The batch scan, which EXPLAIN calls "Bloom Scan".
 *
 * It is a sequential scan that probes filters for a page at a time.  It hashes the keys
 * of all the page's visible rows and then probes for them together, so that the waits
 * for memory overlap.  Only the rows that are left go through the executor.
 *
 * The filters are bloom values in the scan's own conditions, and join filters.  path.c
 * offers the planner this scan for the first, and ../join puts it in the place of a
 * sequential scan for the second.
 */
#ifndef BF_BATCH_SCAN_H
#define BF_BATCH_SCAN_H

#include "plan/node.h"

/* What a batch scan's plan holds. */
typedef struct BfScanPlan
{
	List *conditions;
	List *probe_positions; /* of the conditions that probe one filter for all rows */
	int movable;  /* a probe among so many first conditions may go before the others */
	int harmless; /* so many may be tested for rows that are never fetched */
	bool reads_all_rows; /* every row will be fetched, so no error can come too early */

	List *later_probes;     /* other calls, with a column for their key */
	List *later_parameters; /* for each, the parameter that is its filter, or NULL */
	bool probes_after_conditions; /* all of those are outside the conditions */
	bool repeats_own_pages;       /* see own_pages.h */
	List *join_filters;           /* see bf_make_use() */
	List *bucket_prefetches;      /* see bf_make_bucket_prefetch() */
} BfScanPlan;

extern bool bf_enable_batch_scan;
extern const CustomScanMethods bf_batch_scan_methods;

static inline bool
bf_is_batch_scan(const Plan *plan)
{
	return bf_is_custom_node(plan, &bf_batch_scan_methods);
}

/* plan.c */
extern CustomScan *bf_make_batch_scan(Index table, BfScanPlan *contents);
extern BfScanPlan bf_read_scan_plan(const CustomScan *scan);
extern void bf_write_scan_plan(CustomScan *scan, const BfScanPlan *contents);

/* scan.c: a running scan's lists of BfFilterUse and of BfBucketPrefetch. */
extern List *bf_batch_scan_uses(PlanState *scan);
extern List *bf_batch_scan_prefetches(PlanState *scan);

/* path.c: defines the setting, and hooks into the planner. */
extern void bf_install_batch_scan(void);

#endif
