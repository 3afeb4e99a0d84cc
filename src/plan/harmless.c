/*
 * harmless.c
 *		Which expressions may be evaluated for rows that the query would not give them.
 */
#include "postgres.h"

#include "plan/harmless.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

/* These are not marked leakproof, but fail only for lack of memory. */
static const Oid never_failing[] = {F_LOWER_TEXT,
									F_UPPER_TEXT,
									F_BTRIM_TEXT,
									F_LTRIM_TEXT,
									F_RTRIM_TEXT,
									F_LEFT,
									F_RIGHT,
									F_TEXTCAT,
									F_TEXT_BPCHAR,
									F_MD5_TEXT,
									F_MD5_BYTEA,
									F_TEXTIN,
									F_INT2OUT,
									F_INT4OUT,
									F_INT8OUT,
									F_UUID_OUT,
									F_JSONB_OBJECT_FIELD,
									F_JSONB_OBJECT_FIELD_TEXT,
									F_NUMERIC_EQ,
									F_NUMERIC_NE,
									F_NUMERIC_LT,
									F_NUMERIC_LE,
									F_NUMERIC_GT,
									F_NUMERIC_GE,
									F_DATE_LT_TIMESTAMP,
									F_DATE_LE_TIMESTAMP,
									F_DATE_GT_TIMESTAMP,
									F_DATE_GE_TIMESTAMP,
									F_NOW};

/* A leakproof function raises no error that depends on its arguments. */
static bool
function_may_fail(Oid function, void *context)
{
	for (size_t i = 0; i < lengthof(never_failing); i++)
		if (function == never_failing[i])
			return false;
	return function >= FirstGenbkiObjectId || !get_func_leakproof(function) ||
		   func_volatile(function) == PROVOLATILE_VOLATILE;
}

/* Some functions fail only for a last argument that we can see they do not have. */
static bool
has_safe_constant(Oid function, List *args, Oid collation)
{
	const Const *last = args != NIL ? llast(args) : NULL;

	if (last == NULL || !IsA(last, Const) || last->constisnull)
		return false;
	switch (function)
	{
		case F_TEXTLIKE:
		case F_TEXTNLIKE:
			return OidIsValid(collation) && get_collation_isdeterministic(collation) &&
				   strchr(TextDatumGetCString(last->constvalue), '\\') == NULL;
		case F_SUBSTRING_TEXT_INT4_INT4:
		case F_SUBSTR_TEXT_INT4_INT4:
		case F_INT4MOD:
		case F_INT4DIV:
		case F_INT84DIV:
			return DatumGetInt32(last->constvalue) > 0;
		case F_INT8MOD:
		case F_INT8DIV:
			return DatumGetInt64(last->constvalue) > 0;
		default:
			return false;
	}
}

static bool
call_may_fail(Node *node)
{
	const OpExpr *operator=(const OpExpr *) node;
	const FuncExpr *call = (const FuncExpr *) node;

	if (IsA(node, FuncExpr) && !OidIsValid(call->inputcollid) &&
		(call->funcid == F_LOWER_TEXT || call->funcid == F_UPPER_TEXT))
		return true;
	if (IsA(node, OpExpr) &&
		has_safe_constant(operator->opfuncid, operator->args, operator->inputcollid))
		return false;
	if (IsA(node, FuncExpr) &&
		has_safe_constant(call->funcid, call->args, call->inputcollid))
		return false;
	return check_functions_in_node(node, function_may_fail, NULL);
}

static bool
may_harm(Node *node, bool *takes_any_parameter)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Var:
			return ((Var *) node)->varattno <= 0;
		case T_Param:
			/* Any other may run a subquery, or change between two scans. */
			return ((Param *) node)->paramkind != PARAM_EXTERN && !*takes_any_parameter;
		case T_FuncExpr:
		case T_OpExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
		case T_ScalarArrayOpExpr:
		case T_CoerceViaIO:
			if (call_may_fail(node))
				return true;
			break;
		case T_ArrayExpr:
			if (((ArrayExpr *) node)->multidims)
				return true;
			break;
		case T_List:
		case T_ArrayCoerceExpr:
		case T_Const:
		case T_RelabelType:
		case T_BoolExpr:
		case T_NullTest:
		case T_BooleanTest:
		case T_CoalesceExpr:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_RowExpr:
			break;
		default:
			return true;
	}
	return expression_tree_walker(node, may_harm, takes_any_parameter);
}

bool
bf_is_harmless(Node *expression)
{
	return !may_harm(expression, &(bool){false});
}

bool
bf_is_harmless_but_for_parameters(Node *expression)
{
	return !may_harm(expression, &(bool){true});
}

bool
bf_awaits_subquery(Node *expression, EState *estate)
{
	const Param *parameter = (const Param *) expression;

	if (expression == NULL)
		return false;
	if (IsA(expression, Param) && parameter->paramkind == PARAM_EXEC)
		return estate->es_param_exec_vals[parameter->paramid].execPlan != NULL;
	return expression_tree_walker(expression, bf_awaits_subquery, estate);
}
