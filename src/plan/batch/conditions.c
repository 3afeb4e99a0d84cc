/*
 * conditions.c
 *		A batch scan's conditions: which are decided for a page, and which for each row.
 */
#include "postgres.h"

#include "plan/batch/conditions.h"

#include "executor/executor.h"

/*
 * Out of its turn, a probe also pays for the rows that other conditions would remove.
 */
#define LEAST_SHARE_TO_GO_FIRST 0.5

static void
add_other_step(BfConditions *conditions, List *others)
{
	if (others != NIL)
		conditions->steps[conditions->count++].test =
			ExecInitQual(others, conditions->scan);
}

static void
add_probe_step(BfConditions *conditions, const BfScanPlan *plan, int position)
{
	Expr *condition = list_nth(plan->conditions, position);
	BfStep *step = &conditions->steps[conditions->count++];
	BfProbeCall call;

	if (!bf_is_probe_condition((Node *) condition, &call))
		elog(ERROR, "a batch scan's condition is not a probe");
	step->test = ExecInitExpr(condition, conditions->scan);
	step->probe = bf_new_page_probe(&call, conditions->scan);
	step->may_go_first = position > 0 && position < plan->movable &&
						 step->probe->column.number != 0 && call.keys == BF_ONE_KEY;
	step->may_run_ahead = position < plan->harmless;
	conditions->probes = lappend(conditions->probes, step->probe);
}

void
bf_init_conditions(BfConditions *conditions, const BfScanPlan *plan, PlanState *scan)
{
	List *others = NIL;
	ListCell *cell;

	*conditions = (BfConditions){
		.scan = scan,
		.reads_all_rows = plan->reads_all_rows,
		.steps = palloc0(list_length(plan->conditions) * sizeof(BfStep))};
	foreach(cell, plan->conditions)
	{
		if (!list_member_int(plan->probe_positions, foreach_current_index(cell)))
		{
			others = lappend(others, lfirst(cell));
			continue;
		}
		add_other_step(conditions, others);
		others = NIL;
		add_probe_step(conditions, plan, foreach_current_index(cell));
	}
	add_other_step(conditions, others);
}

void
bf_restart_conditions(BfConditions *conditions)
{
	for (int i = 0; i < conditions->count; i++)
	{
		conditions->steps[i].is_decided = false;
		if (conditions->steps[i].probe != NULL)
			bf_forget_probe_filter(conditions->steps[i].probe);
	}
}

static inline bool
test_step(const BfStep *step, ExprContext *context)
{
	BfPageProbe *probe = step->probe;
	bool isnull;
	bool passes;

	if (probe == NULL)
		return ExecQual(step->test, context);
	passes = DatumGetBool(ExecEvalExprSwitchContext(step->test, context, &isnull));
	passes &= !isnull;
	bf_count_probes(&probe->meter, 1, !passes, 0);
	if (unlikely(!probe->has_filter) && !isnull)
		bf_fetch_probe_filter(probe);
	return passes;
}

bool
bf_test_steps(BfConditions *conditions)
{
	for (int i = 0; i < conditions->count; i++)
		if (!conditions->steps[i].is_decided &&
			!test_step(&conditions->steps[i], conditions->scan->ps_ExprContext))
			return false;
	return true;
}

static bool
goes_first(const BfStep *step, BfPageRows *rows)
{
	return step->may_go_first && rows->count > 0 && bf_can_probe_page(step->probe) &&
		   bf_meter_is_on(&step->probe->meter, rows->count) &&
		   bf_page_probe_never_fails(step->probe) &&
		   bf_column_is_narrow(rows, step->probe->column);
}

/* The steps up to the last probe that can be decided in its turn. */
static int
count_steps_ahead(const BfConditions *conditions)
{
	int ahead = 0;

	for (int i = 0; i < conditions->count; i++)
	{
		const BfStep *step = &conditions->steps[i];

		if (step->probe == NULL || step->is_decided)
			continue;
		if (!step->may_run_ahead || !bf_can_probe_page(step->probe) ||
			!(conditions->reads_all_rows || bf_page_probe_never_fails(step->probe)))
			break;
		ahead = i + 1;
	}
	return ahead;
}

void
bf_decide_for_page(BfConditions *conditions, BfPageRows *rows)
{
	int ahead;

	for (int i = 0; i < conditions->count; i++)
	{
		BfStep *step = &conditions->steps[i];

		step->is_decided = goes_first(step, rows);
		if (step->is_decided)
			bf_probe_page(step->probe, rows, LEAST_SHARE_TO_GO_FIRST);
	}

	ahead = count_steps_ahead(conditions);
	for (int i = 0; i < ahead && rows->count > 0; i++)
	{
		BfStep *step = &conditions->steps[i];

		if (step->is_decided)
			continue;
		if (step->probe != NULL)
			bf_probe_page(step->probe, rows, 0);
		else
		{
			int removed =
				bf_test_page_rows(rows, step->test, conditions->scan->ps_ExprContext);

			InstrCountFiltered1(conditions->scan, removed);
		}
		step->is_decided = true;
	}
}
