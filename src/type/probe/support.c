/*
 * support.c
 *		What the planner is told about the functions that take a filter.
 *
 * People probe a filter because they expect most keys to be absent.  Saying so
 * makes the planner probe first, and look up only what is left.
 */
#include "postgres.h"

#include "pg/compat.h"
#include "type/probe/estimate.h"
#include "type/probe/evaluate_once.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "utils/lsyscache.h"

/* A key is taken to be in at most one filter of a table, however many it has. */
static Selectivity
join_selectivity(PlannerInfo *root, Node *filter)
{
	int relation;

	if (!bms_get_singleton_member(pull_varnos(root, filter), &relation))
		return BF_MAYBE_SHARE;
	return BF_MAYBE_SHARE / Max(find_base_rel(root, relation)->rows, 1);
}

/* Of the functions with this support, only that of <@ has its filter second. */
static int
filter_position(Oid function)
{
	Oid *types;
	int count;

	get_func_signature(function, &types, &count);
	return IsPolymorphicType(types[0]) ? 1 : 0;
}

static Node *
filter_argument(Oid function, List *args)
{
	return list_nth(args, filter_position(function));
}

BF_SQL_FUNCTION(bf_sql_probe_joinsel);
Datum
bf_sql_probe_joinsel(PG_FUNCTION_ARGS)
{
	Node *filter =
		filter_argument(get_opcode(PG_GETARG_OID(1)), (List *) PG_GETARG_POINTER(2));

	PG_RETURN_FLOAT8(join_selectivity((PlannerInfo *) PG_GETARG_POINTER(0), filter));
}

/* An array of keys has no statistics that would tell. */
static Selectivity
restriction_selectivity(PlannerInfo *root, Oid function, List *args, Oid collation,
						int table)
{
	int position = filter_position(function);
	BfProbeClause clause = {.function = function,
							.filter = list_nth(args, position),
							.key = list_nth(args, 1 - position),
							.collation = collation,
							.table = table};

	if (type_is_array_domain(exprType(clause.key)))
		return BF_MAYBE_SHARE;
	return bf_estimate_probe(root, &clause);
}

BF_SQL_FUNCTION(bf_sql_probe_sel);
Datum
bf_sql_probe_sel(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(restriction_selectivity(
		(PlannerInfo *) PG_GETARG_POINTER(0), get_opcode(PG_GETARG_OID(1)),
		(List *) PG_GETARG_POINTER(2), PG_GET_COLLATION(), PG_GETARG_INT32(3)));
}

static Node *
estimate(SupportRequestSelectivity *request)
{
	if (request->is_join)
		request->selectivity = join_selectivity(
			request->root, filter_argument(request->funcid, request->args));
	else
		request->selectivity =
			restriction_selectivity(request->root, request->funcid, request->args,
									request->inputcollid, request->varRelid);
	return (Node *) request;
}

static Node *
simplify(const SupportRequestSimplify *request)
{
	const FuncExpr *call = request->fcall;

	/*
	 * The planner would do so at its end.  Done now, it shows which queries may probe.
	 */
	if (request->root != NULL && request->root->glob != NULL)
		record_plan_function_dependency(request->root, call->funcid);
	return bf_evaluate_once(request,
							exprType(filter_argument(call->funcid, call->args)));
}

BF_SQL_FUNCTION(bf_sql_probe_support);
Datum
bf_sql_probe_support(PG_FUNCTION_ARGS)
{
	Node *request = (Node *) PG_GETARG_POINTER(0);

	if (IsA(request, SupportRequestSelectivity))
		PG_RETURN_POINTER(estimate((SupportRequestSelectivity *) request));
	if (IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(simplify((SupportRequestSimplify *) request));
	PG_RETURN_POINTER(NULL);
}
