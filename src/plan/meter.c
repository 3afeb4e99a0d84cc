/*
 * meter.c
 *		Counting what a filter does at one scan, and turning it off if that is little.
 */
#include "postgres.h"

#include "plan/meter.h"

#include "access/parallel.h"

/* A pause starts as this many trials, and doubles a few times while they fail. */
#define TRIALS_PER_PAUSE 16
#define MOST_DOUBLINGS 3

bool bf_force_filters;

static void
move_counts(BfCounts *to, BfCounts *from)
{
	to->probed += from->probed;
	to->removed += from->removed;
	to->bytes = Max(to->bytes, from->bytes);
	to->has_turned_off |= from->has_turned_off;
	from->probed = from->removed = 0;
}

BfCounts
bf_meter_counts(const BfMeter *meter)
{
	BfCounts counts = meter->counts;

	counts.probed += meter->trial_probed;
	counts.removed += meter->trial_removed;
	return counts;
}

/*
 * This is not left to the end, since under a LIMIT the leader does not wait for that.
 */
static void
pass_on_counts(BfMeter *meter)
{
	BfSharedCounts *shared = meter->shared;
	bool is_worker = IsParallelWorker();

	meter->counts = bf_meter_counts(meter);
	meter->trial_probed = meter->trial_removed = 0;
	if (shared == NULL)
		return;
	SpinLockAcquire(&shared->mutex);
	if (is_worker)
		move_counts(&shared->counts, &meter->counts);
	else
		move_counts(&meter->counts, &shared->counts);
	SpinLockRelease(&shared->mutex);
}

void
bf_end_trial(BfMeter *meter, double least_share)
{
	if (meter->trial_removed >= least_share * meter->trial_probed || bf_force_filters)
		meter->failures = 0;
	else
	{
		meter->rows_to_skip = (int64) BF_TRIAL_ROWS * TRIALS_PER_PAUSE
							  << meter->failures;
		meter->failures = Min(meter->failures + 1, MOST_DOUBLINGS);
		meter->counts.has_turned_off = true;
	}
	pass_on_counts(meter);
}

void
bf_init_shared_counts(BfSharedCounts *shared)
{
	SpinLockInit(&shared->mutex);
	shared->counts = (BfCounts){0};
}

void
bf_unshare_meter(BfMeter *meter)
{
	if (meter->shared != NULL)
		pass_on_counts(meter);
	meter->shared = NULL;
}
