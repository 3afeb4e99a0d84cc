/*
 * meter.h
 *		Counting what a filter does at one scan, and turning it off if that is little.
 *
 * A filter is judged on each few thousand rows.  If it removes too few, it is left out
 * for many times as long, and then tried again: in a table that is in the key's order,
 * long stretches that all match can come before long ones that do not.
 */
#ifndef BF_METER_H
#define BF_METER_H

#include "nodes/execnodes.h"
#include "storage/spin.h"

/* For tests: filters go wherever they are right, whatever they cost, and stay on. */
extern bool bf_force_filters;

typedef struct BfCounts
{
	uint64 probed;
	uint64 removed;
	uint64 bytes; /* of the largest filter */
	bool has_turned_off;
} BfCounts;

/* Where parallel workers leave their counts for the leader. */
typedef struct BfSharedCounts
{
	slock_t mutex;
	BfCounts counts;
} BfSharedCounts;

/* Starts as zeros. */
typedef struct BfMeter
{
	BfCounts counts;
	BfSharedCounts *shared;
	int64 rows_to_skip;
	int failures; /* of trials in a row */
	int trial_probed;
	int trial_removed;
} BfMeter;

#define BF_TRIAL_ROWS 2048

extern void bf_end_trial(BfMeter *meter, double least_share);

/* Whether to probe for the next rows. */
static inline bool
bf_meter_is_on(BfMeter *meter, int rows)
{
	if (meter->rows_to_skip <= 0)
		return true;
	meter->rows_to_skip -= rows;
	return false;
}

/* The filter turns off if it removes less than this share of a trial's rows. */
static inline void
bf_count_probes(BfMeter *meter, int probed, int removed, double least_share)
{
	meter->trial_probed += probed;
	meter->trial_removed += removed;
	if (meter->trial_probed >= BF_TRIAL_ROWS)
		bf_end_trial(meter, least_share);
}

static inline void
bf_note_filter_size(BfMeter *meter, uint64 bytes)
{
	meter->counts.bytes = Max(meter->counts.bytes, bytes);
}

extern void bf_init_shared_counts(BfSharedCounts *shared);

/* At a node's shutdown: a worker gives up its counts, and the leader takes them. */
extern void bf_unshare_meter(BfMeter *meter);

/* With the trial that is under way. */
extern BfCounts bf_meter_counts(const BfMeter *meter);

#endif
