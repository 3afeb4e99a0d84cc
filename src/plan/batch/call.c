/*
 * call.c
 *		Finding the calls that probe a bloom value for one key.
 */
#include "postgres.h"

#include "plan/batch/call.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

/* The C symbol tells our functions under any name and schema, and loads no library. */
static int
filter_position(Oid function)
{
	HeapTuple row;
	Form_pg_proc form;
	const char *symbol = "";
	bool isnull;

	if (function < FirstNormalObjectId)
		return -1;
	row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for function %u", function);
	form = (Form_pg_proc) GETSTRUCT(row);
	if (form->prolang == ClanguageId && OidIsValid(form->prosupport))
		symbol = TextDatumGetCString(
			SysCacheGetAttr(PROCOID, row, Anum_pg_proc_prosrc, &isnull));
	ReleaseSysCache(row);

	if (strcmp(symbol, "bf_sql_might_contain") == 0 ||
		strcmp(symbol, "bf_sql_count") == 0)
		return 0;
	return strcmp(symbol, "bf_sql_might_be_in") == 0 ? 1 : -1;
}

bool
bf_is_probe_call(Node *node, BfProbeCall *call)
{
	List *args;
	int position;

	if (IsA(node, OpExpr))
	{
		args = ((OpExpr *) node)->args;
		position = filter_position(((OpExpr *) node)->opfuncid);
	}
	else if (IsA(node, FuncExpr))
	{
		args = ((FuncExpr *) node)->args;
		position = filter_position(((FuncExpr *) node)->funcid);
	}
	else
		return false;
	if (position < 0)
		return false;
	*call = (BfProbeCall){.filter = list_nth(args, position),
						  .key = list_nth(args, 1 - position),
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

	if (node == NULL)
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
