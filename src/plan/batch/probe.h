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

#include "executor/executor.h"
#include "miscadmin.h"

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
	BfArrayArgument elements; /* for arrays of keys */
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

/* What probe.c and array_probe.c share.  They run in the scan's context for one row. */

/* Gives 1 for each row for which the condition is true. */
extern void bf_answer_for_arrays(BfPageProbe *probe, BfPageRows *rows, uint8 *answers);

extern BfKeyReader *bf_select_probe_filter(BfPageProbe *probe, Datum any_key);
extern void bf_probe_hashes(BfPageProbe *probe, BfHashes hashes, uint8 *found);

/* A column is read for all rows at the start, and an expression for each in turn. */
static inline void
bf_start_page_keys(const BfPageProbe *probe, BfPageRows *rows, Datum *values,
				   uint8 *has_key)
{
	Assert(CurrentMemoryContext == probe->scan->ps_ExprContext->ecxt_per_tuple_memory);
	if (probe->column.number != 0)
		bf_read_column(rows, probe->column, values, has_key);
}

/* The key lasts until the next is asked for. */
static inline Datum
bf_page_key(const BfPageProbe *probe, BfPageRows *rows, int row, const Datum *values,
			uint8 *has_key)
{
	ExprContext *context = probe->scan->ps_ExprContext;
	bool isnull;
	Datum key;

	bf_drop_garbage(context->ecxt_per_tuple_memory);
	if (probe->column.number != 0)
		/* NOLINTNEXTLINE(clang-analyzer-core.*): the start has read the column */
		return values[row];
	CHECK_FOR_INTERRUPTS();
	bf_store_page_row(rows, row, context->ecxt_scantuple);
	key = ExecEvalExpr(probe->key_expression, context, &isnull);
	has_key[row] = !isnull;
	return key;
}

#endif
