/*
 * probe.h
 *		Probing a bloom value for all the rows of a page.
 *
 * The value is the same for a whole scan.  But computing it may run a subquery, and it
 * may have keys of another type, so we touch it only once the query itself has.
 */
#ifndef BF_BATCH_PROBE_H
#define BF_BATCH_PROBE_H

#include "plan/batch/call.h"
#include "plan/meter.h"
#include "plan/page_rows.h"
#include "type/probe/prober.h"

typedef struct BfPageProbe
{
	BfProbeCall call;
	PlanState *scan;
	BfColumn column; /* its number is 0 if the key is another expression */
	BfMeter meter;

	bool has_filter; /* for this scan */
	NullableDatum filter;
	ExprContext *filter_context;
	ExprState *filter_expression;
	ExprState *key_expression;
	BfProber prober;
} BfPageProbe;

extern BfPageProbe *bf_new_page_probe(const BfProbeCall *call, PlanState *scan);

/* Call once the query has had an answer from the call, in this scan. */
extern void bf_fetch_probe_filter(BfPageProbe *probe);
extern void bf_forget_probe_filter(BfPageProbe *probe);

/* Whether the filter is known, and is not NULL. */
static inline bool
bf_can_probe_page(const BfPageProbe *probe)
{
	return probe->has_filter && !probe->filter.isnull;
}

/* Whether hashing a key for that filter can raise no error. */
extern bool bf_page_probe_never_fails(BfPageProbe *probe);

/*
 * Leaves just the rows for which the condition is true.  The probe turns off if it
 * removes less than this share.
 */
extern void bf_probe_page(BfPageProbe *probe, BfPageRows *rows, double least_share);

/*
 * For a call that is made later, one row at a time: brings what it will read of a large
 * filter into the processor's cache.  No answer depends on that.
 */
extern void bf_prefetch_for_page(BfPageProbe *probe, BfPageRows *rows);

#endif
