/*
 * conditions.h
 *		A batch scan's conditions: which are decided for a page, and which for each row.
 *
 * The conditions are cut into steps, each a probe or a run of other conditions.  When a
 * page is read, as many steps as is right and useful are decided for all its rows.  The
 * others are tested as each row is fetched, as a sequential scan would.
 *
 * A probe of a column may go before the other steps.  A probe of an expression keeps
 * its place, so the steps before it are decided for the page too.  The planner says how
 * far each of those is right: see BfScanPlan.
 */
#ifndef BF_BATCH_CONDITIONS_H
#define BF_BATCH_CONDITIONS_H

#include "plan/batch/probe.h"
#include "plan/batch/scan.h"

typedef struct BfStep
{
	ExprState *test;
	BfPageProbe *probe; /* NULL for other conditions */
	bool may_go_first;
	bool may_run_ahead;
	bool is_decided; /* for this page */
} BfStep;

typedef struct BfConditions
{
	PlanState *scan;
	bool reads_all_rows;
	int count;
	BfStep *steps;
	List *probes; /* those of the steps */
} BfConditions;

extern void bf_init_conditions(BfConditions *conditions, const BfScanPlan *plan,
							   PlanState *scan);
extern void bf_restart_conditions(BfConditions *conditions);

/* Call it in the scan's memory context for one row. */
extern void bf_decide_for_page(BfConditions *conditions, BfPageRows *rows);

/* Tests the row in the scan's slot against the steps that are not decided. */
extern bool bf_test_steps(BfConditions *conditions);

/* The same, with no call for a scan that probes no bloom value. */
static inline bool
bf_test_row(BfConditions *conditions)
{
	if (conditions->probes != NIL)
		return bf_test_steps(conditions);
	return conditions->count == 0 ||
		   ExecQual(conditions->steps[0].test, conditions->scan->ps_ExprContext);
}

#endif
