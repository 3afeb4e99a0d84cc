/*
 * clock.c
 *		The time by which the keys of filter tables expire.
 *
 * It is the time of the call.  That of the transaction or statement would be too early
 * in a long one, and its keys would expire too soon.
 */
#include "postgres.h"

#include <limits.h>

#include "table/clock.h"

#include "utils/guc.h"
#include "utils/timestamp.h"

static int stopped_at = 0;

/* Only a superuser may set it, since an add at a later time makes rows forget keys. */
void
bf_install_table_clock(void)
{
	DefineCustomIntVariable(
		"bloomfilter.debug_clock",
		"Stops the clock of filter tables at this time after the start of 2000, for tests.",
		"0 uses the server's clock.", &stopped_at, 0, 0, INT_MAX, PGC_SUSET,
		GUC_UNIT_S | GUC_NOT_IN_SAMPLE | GUC_DISALLOW_IN_FILE, NULL, NULL, NULL);
}

uint64
bf_current_period(const BfTableSettings *settings)
{
	if (settings->period == 0)
		return 0;
	return bf_period_at(settings, stopped_at > 0 ? stopped_at * USECS_PER_SEC
												 : GetCurrentTimestamp());
}
