/*
 * call.c
 *		Finding the calls that probe a bloom value.
 */
#include "postgres.h"

#include "plan/batch/call.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

typedef struct ProbeFunction
{
	const char *symbol;
	int filter_position;
	BfCallKeys keys;
} ProbeFunction;

static const ProbeFunction probe_functions[] = {
	{"bf_sql_might_contain", 0, BF_ONE_KEY},
	{"bf_sql_might_be_in", 1, BF_ONE_KEY},
	{"bf_sql_count", 0, BF_ONE_KEY},
	{"bf_sql_might_contain_any", 0, BF_ANY_KEY},
	{"bf_sql_might_contain_all", 0, BF_ALL_KEYS}};

/* The C symbol tells our functions in any schema, and loads no other library. */
static const ProbeFunction *
find_function(Oid function)
{
	const char *symbol = "";
	HeapTuple row;
	Form_pg_proc form;
	bool isnull;

	if (function < FirstNormalObjectId)
		return NULL;
	row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for function %u", function);
	form = (Form_pg_proc) GETSTRUCT(row);
	if (form->prolang == ClanguageId && OidIsValid(form->prosupport))
		symbol = TextDatumGetCString(
			SysCacheGetAttr(PROCOID, row, Anum_pg_proc_prosrc, &isnull));
	ReleaseSysCache(row);

	for (size_t i = 0; i < lengthof(probe_functions); i++)
		if (strcmp(symbol, probe_functions[i].symbol) == 0)
			return &probe_functions[i];
	return NULL;
}

static List *
arguments(Node *call)
{
	return IsA(call, OpExpr) ? ((OpExpr *) call)->args : ((FuncExpr *) call)->args;
}

bool
bf_is_probe_call(Node *node, BfProbeCall *call)
{
	const ProbeFunction *function = NULL;
	List *args;

	if (IsA(node, OpExpr))
		function = find_function(((OpExpr *) node)->opfuncid);
	else if (IsA(node, FuncExpr))
		function = find_function(((FuncExpr *) node)->funcid);
	if (function == NULL)
		return false;
	args = arguments(node);
	*call = (BfProbeCall){.keys = function->keys,
						  .filter = list_nth(args, function->filter_position),
						  .key = list_nth(args, 1 - function->filter_position),
						  .collation = exprInputCollation(node)};
	return true;
}

bool
bf_is_probe_condition(Node *condition, BfProbeCall *call)
{
	bool is_negated = is_notclause(condition);

	if (!bf_is_probe_call(is_negated ? (Node *) get_notclausearg(condition) : condition,
						  call))
		return false;
	call->is_negated = is_negated;
	return true;
}

static bool
collect_calls(Node *node, List **calls)
{
	BfProbeCall call;

	/* The test of an ANY or ALL has parameters that exist only within it. */
	if (node == NULL || IsA(node, SubPlan) || IsA(node, AlternativeSubPlan))
		return false;
	if (bf_is_probe_call(node, &call))
		*calls = lappend(*calls, node);
	return expression_tree_walker(node, collect_calls, calls);
}

List *
bf_find_probe_calls(List *calls, Node *expression)
{
	collect_calls(expression, &calls);
	return calls;
}

Node *
bf_call_without_filter(Node *node, const BfProbeCall *call)
{
	Node *copy = copyObject(node);
	ListCell *cell;

	foreach(cell, arguments(copy))
		if (equal(lfirst(cell), call->filter))
			lfirst(cell) = makeNullConst(exprType(lfirst(cell)), -1, InvalidOid);
	return copy;
}
