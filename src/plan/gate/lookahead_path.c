/*
 * lookahead_path.c
 *		Which nested loops get a Bloom Lookahead node.
 */
#include "postgres.h"

#include "plan/gate/lookahead.h"
#include "plan/gate/path.h"
#include "plan/gate/question.h"
#include "plan/harmless.h"
#include "plan/meter.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/paramassign.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

/* With fewer rows the table's filter is likely to be in the processor's cache. */
#define LEAST_TABLE_ROWS 5e6

#define LEAST_OUTER_ROWS 100

/* Each row is copied. */
#define WIDEST_ROW 256

/* The loop might never have come to the rows that are read ahead. */
static bool
can_read_ahead(const Path *outer)
{
	const RelOptInfo *relation = outer->parent;

	return (outer->pathtype == T_SeqScan || outer->pathtype == T_FunctionScan ||
			IsA(outer, IndexPath) || IsA(outer, BitmapHeapPath)) &&
		   outer->param_info == NULL &&
		   bf_is_harmless((Node *) outer->pathtarget->exprs) &&
		   bf_is_harmless(
			   (Node *) extract_actual_clauses(relation->baserestrictinfo, false));
}

static bool
is_one_key_of_row(PlannerInfo *root, List *question, const Path *outer)
{
	List *term = linitial(question);
	ListCell *cell;

	if (list_length(question) > 1 || list_length(term) > 1 ||
		!bms_equal(pull_varnos(root, (Node *) question), outer->parent->relids) ||
		!bf_is_harmless((Node *) question) ||
		contain_mutable_functions((Node *) question))
		return false;
	bf_foreach_key(cell, (List *) linitial(term))
		if (type_is_array_domain(exprType(lfirst(cell))))
			return false;
	return true;
}

/*
 * Only now is the slot taken, since most paths are thrown away, and under GEQO their
 * memory too.  The server makes a loop's outer plan first, so the gate's plan is still
 * to come.
 */
static Plan *
create_plan(PlannerInfo *root, RelOptInfo *outer, CustomPath *path, List *columns,
			List *conditions, List *children)
{
	CustomPath *gate = lthird(path->custom_private);
	BfGateSettings settings = bf_unpack_gate_settings(lsecond(gate->custom_private));

	settings.lookahead_slot = assign_special_exec_param(root);
	lsecond(gate->custom_private) = bf_pack_gate_settings(settings);
	lsecond(path->custom_private) = list_make1_int(settings.lookahead_slot);
	return (Plan *) bf_plan_above(path, linitial(children), columns,
								  &bf_lookahead_methods);
}

void
bf_consider_lookahead(PlannerInfo *root, JoinPath *loop)
{
	static const CustomPathMethods methods = {.CustomName = "Bloom Lookahead",
											  .PlanCustomPath = create_plan};
	Path *outer = loop->outerjoinpath;
	CustomPath *gate = (CustomPath *) loop->innerjoinpath;
	CustomPath *path;

	if (!bf_is_gate_path(&gate->path) ||
		!(bf_force_filters || (gate->path.parent->tuples >= LEAST_TABLE_ROWS &&
							   outer->rows >= LEAST_OUTER_ROWS &&
							   outer->pathtarget->width <= WIDEST_ROW)) ||
		!can_read_ahead(outer) ||
		!is_one_key_of_row(root, linitial(gate->custom_private), outer))
		return;
	path = bf_path_above(outer, &methods);
	path->custom_private = list_make3(linitial(gate->custom_private), NIL, gate);
	loop->outerjoinpath = &path->path;
}
