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
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

/*
 * A leakproof function raises no error that depends on its arguments.  Those in the
 * list are not marked so, but fail only for lack of memory.
 */
static bool
function_may_fail(Oid function, void *context)
{
	static const Oid common_in_keys[] = {F_LOWER_TEXT,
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
										 F_NOW};

	for (size_t i = 0; i < lengthof(common_in_keys); i++)
		if (function == common_in_keys[i])
			return false;
	return function >= FirstGenbkiObjectId || !get_func_leakproof(function) ||
		   func_volatile(function) == PROVOLATILE_VOLATILE;
}

static bool
may_harm(Node *node, void *context)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Var:
			return ((Var *) node)->varattno <= 0;
		case T_Param:
			/* Any other may run a subquery, or change between two scans. */
			return ((Param *) node)->paramkind != PARAM_EXTERN;
		case T_FuncExpr:
		case T_OpExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
		case T_ScalarArrayOpExpr:
		case T_CoerceViaIO:
			if (check_functions_in_node(node, function_may_fail, NULL))
				return true;
			break;
		case T_List:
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
	return expression_tree_walker(node, may_harm, context);
}

bool
bf_is_harmless(Node *expression)
{
	return !may_harm(expression, NULL);
}
