/*
 * evaluate_once.c
 *		Making the planner compute a filter argument once for a whole statement.
 */
#include "postgres.h"

#include "pg/compat.h"
#include "type/probe/evaluate_once.h"

#include "access/table.h"
#include "catalog/pg_index.h"
#include "commands/extension.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "optimizer/optimizer.h"
#include "optimizer/subselect.h"
#include "utils/builtins.h"
#include "utils/relcache.h"
#include "utils/syscache.h"

/* A smaller constant costs less to copy than a subquery costs to plan. */
#define LARGE_CONSTANT_BYTES 1024

/*
 * Whether the planner is preparing a query's own expressions.  Later it only simplifies
 * copies, for estimates and proofs.  Earlier it simplifies the lateral functions of a
 * subquery that it is merging, and drops any subplan made meanwhile.
 */
static bool
can_add_subplan(const PlannerInfo *root)
{
	ListCell *cell;

	if (root == NULL || root->parse == NULL || root->simple_rel_array != NULL)
		return false;
	foreach(cell, root->parse->rtable)
		if (lfirst_node(RangeTblEntry, cell)->lateral && !root->hasLateralRTEs)
			return false;
	return true;
}

/* True for all but constants, the statement's parameters, and calls on those. */
static bool
may_vary(Node *node, void *context)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Param:
			return ((Param *) node)->paramkind != PARAM_EXTERN;
		case T_Const:
		case T_List:
		case T_FuncExpr:
		case T_OpExpr:
		case T_RelabelType:
		case T_CoerceViaIO:
		case T_CoalesceExpr:
		case T_ArrayExpr:
			return expression_tree_walker(node, may_vary, context);
		default:
			return true;
	}
}

static bool
is_worth_a_subplan(Node *filter)
{
	if (IsA(filter, Const))
		return !((Const *) filter)->constisnull &&
			   VARSIZE_ANY(DatumGetPointer(((Const *) filter)->constvalue)) >
				   LARGE_CONSTANT_BYTES;
	return !IsA(filter, Param) && !may_vary(filter, NULL) &&
		   !expression_returns_set(filter) && !contain_volatile_functions(filter);
}

/* Whether some constant or call in an expression is of the type. */
static bool
has_type(Node *node, void *type)
{
	if (node == NULL)
		return false;
	if ((IsA(node, Const) || IsA(node, FuncExpr)) && exprType(node) == *(Oid *) type)
		return true;
	return expression_tree_walker(node, has_type, type);
}

static bool
index_has_type(Oid index, Oid type)
{
	static const AttrNumber parts[] = {Anum_pg_index_indexprs, Anum_pg_index_indpred};
	HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	bool found = false;

	if (!HeapTupleIsValid(tuple))
		return false;
	for (size_t i = 0; i < lengthof(parts) && !found; i++)
	{
		bool isnull;
		Datum stored = SysCacheGetAttr(INDEXRELID, tuple, parts[i], &isnull);

		found = !isnull && has_type(stringToNode(TextDatumGetCString(stored)), &type);
	}
	ReleaseSysCache(tuple);
	return found;
}

/*
 * Whether something later needs the expression as it was written.  An index matches
 * only an expression that equals its own, and Citus sends the query's text to other
 * servers.
 */
static bool
must_stay_as_written(const PlannerInfo *root, Oid filter_type)
{
	bool must = OidIsValid(get_extension_oid("citus", true));
	ListCell *cell;

	foreach(cell, root->parse->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);
		Relation table;
		ListCell *index;

		if (must || entry->rtekind != RTE_RELATION)
			continue;
		table = table_open(entry->relid, NoLock);
		foreach(index, RelationGetIndexList(table))
			must = must || index_has_type(lfirst_oid(index), filter_type);
		table_close(table, NoLock);
	}
	return must;
}

/* The expression of a subquery that has nothing else, or NULL. */
static Node *
bare_value(const PlannerInfo *root, const SubPlan *subplan)
{
	const Plan *plan = list_nth(root->glob->subplans, subplan->plan_id - 1);

	if (subplan->subLinkType != EXPR_SUBLINK || !IsA(plan, Result) ||
		plan->lefttree != NULL || plan->qual != NIL ||
		((const Result *) plan)->resconstantqual != NULL)
		return NULL;
	return (Node *) linitial_node(TargetEntry, plan->targetlist)->expr;
}

Node *
bf_as_written(const PlannerInfo *root, Node *argument)
{
	const Param *parameter = (const Param *) argument;
	ListCell *cell;

	if (!IsA(argument, Param) || parameter->paramkind != PARAM_EXEC)
		return argument;
	for (; root != NULL; root = root->parent_root)
		foreach(cell, root->init_plans)
			if (list_member_int(lfirst_node(SubPlan, cell)->setParam,
								parameter->paramid) &&
				bare_value(root, lfirst(cell)) != NULL)
				return bare_value(root, lfirst(cell));
	return argument;
}

/* Equal expressions must stay equal, as in GROUP BY, so they share one parameter. */
static Node *
planned_before(const PlannerInfo *root, Node *value)
{
	ListCell *cell;

	foreach(cell, root->init_plans)
	{
		const SubPlan *subplan = lfirst(cell);
		Param *parameter;

		if (!equal(bare_value(root, subplan), value))
			continue;
		parameter = makeNode(Param);
		parameter->paramkind = PARAM_EXEC;
		parameter->paramid = linitial_int(subplan->setParam);
		parameter->paramtype = exprType(value);
		parameter->paramtypmod = exprTypmod(value);
		parameter->location = -1;
		return (Node *) parameter;
	}
	return NULL;
}

static Node *
scalar_subquery(Node *value)
{
	Query *query = makeNode(Query);
	SubLink *link = makeNode(SubLink);

	query->commandType = CMD_SELECT;
	query->jointree = makeFromExpr(NIL, NULL);
	query->targetList = list_make1(makeTargetEntry((Expr *) value, 1, NULL, false));
	link->subLinkType = EXPR_SUBLINK;
	link->subselect = (Node *) query;
	link->location = -1;
	return (Node *) link;
}

/*
 * Returns the parameter that stands for the value.  The subplan goes to the outermost
 * query, since an inner one that has a subplan cannot run in a parallel worker.
 */
static Node *
plan_subquery(PlannerInfo *root, Node *value)
{
	List *wanted_by_inner_query;
	Node *parameter;

	while (root->parent_root != NULL)
		root = root->parent_root;
	if ((parameter = planned_before(root, value)) != NULL)
		return parameter;
	wanted_by_inner_query = root->plan_params;
	root->plan_params = NIL;
	parameter = SS_process_sublinks(root, scalar_subquery(value), false);
	root->plan_params = wanted_by_inner_query;

	/*
	 * Workers are sent the subplan's value in any case.  Marking it unsafe keeps them
	 * from also being sent the plan, with the constant printed as text.
	 */
	llast_node(SubPlan, root->init_plans)->parallel_safe = false;
	((Plan *) llast(root->glob->subplans))->parallel_safe = false;
	return parameter;
}

Node *
bf_evaluate_once(const SupportRequestSimplify *request, Oid filter_type)
{
	FuncExpr *call = NULL;
	ListCell *cell;

	/* A call that reads no column is not made for each row. */
	if (!can_add_subplan(request->root) ||
		!contain_var_clause((Node *) request->fcall->args))
		return NULL;
	foreach(cell, request->fcall->args)
	{
		if (exprType(lfirst(cell)) != filter_type || !is_worth_a_subplan(lfirst(cell)))
			continue;
		if (call == NULL)
		{
			if (must_stay_as_written(request->root, filter_type))
				return NULL;
			call = makeNode(FuncExpr);
			*call = *request->fcall;
			call->args = list_copy(call->args);
		}
		lfirst(list_nth_cell(call->args, foreach_current_index(cell))) =
			plan_subquery(request->root, lfirst(cell));
	}
	return (Node *) call;
}
