/*
 * clause.c
 *		Which clauses a filter can answer for.
 */
#include "postgres.h"

#include "key/key.h"
#include "plan/gate/gate.h"

#include "access/stratnum.h"
#include "catalog/pg_am.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* "column = key", "key = column" or "column = ANY (key)". */
typedef struct Comparison
{
	Oid opno;
	Oid collation;
	Node *column;
	Node *key;
} Comparison;

static bool
read_comparison(const RestrictInfo *clause, Comparison *comparison)
{
	if (clause->pseudoconstant)
		return false;
	if (is_opclause(clause->clause) &&
		list_length(((OpExpr *) clause->clause)->args) == 2)
	{
		const OpExpr *call = (OpExpr *) clause->clause;
		bool reversed = !contain_var_clause(linitial(call->args));

		*comparison =
			(Comparison){call->opno, call->inputcollid, list_nth(call->args, reversed),
						 list_nth(call->args, !reversed)};
		return true;
	}
	if (IsA(clause->clause, ScalarArrayOpExpr))
	{
		const ScalarArrayOpExpr *call = (ScalarArrayOpExpr *) clause->clause;

		*comparison = (Comparison){call->opno, call->inputcollid, linitial(call->args),
								   lsecond(call->args)};
		return call->useOr;
	}
	return false;
}

/* Whether values that the comparison calls equal have one hash in this column. */
static bool
is_hashed_equality(const Comparison *comparison, Oid column_type)
{
	Oid key_type = getBaseType(exprType(comparison->key));
	Oid element_type = get_element_type(key_type);
	Oid left;
	Oid right;

	op_input_types(comparison->opno, &left, &right);
	if (!bf_keys_compare_alike(column_type, left) ||
		!bf_keys_compare_alike(column_type, right) ||
		!bf_keys_compare_alike(column_type,
							   OidIsValid(element_type) ? element_type : key_type))
		return false;
	if (type_is_collatable(column_type) &&
		!(OidIsValid(comparison->collation) &&
		  get_collation_isdeterministic(comparison->collation)))
		return false;
	return get_op_opfamily_strategy(
			   comparison->opno,
			   lookup_type_cache(left, TYPECACHE_BTREE_OPFAMILY)->btree_opf) ==
		   BTEqualStrategyNumber;
}

/*
 * Whether a parameter is a value from an outer query's row.  Any other run-time
 * parameter stands for a subquery, which would run when the gate reads it, and might
 * fail.
 */
static bool
is_outer_value(const PlannerInfo *root, const Param *parameter)
{
	ListCell *cell;

	for (root = root->parent_root; root != NULL; root = root->parent_root)
		foreach(cell, root->plan_params)
			if (lfirst_node(PlannerParamItem, cell)->paramId == parameter->paramid)
				return true;
	return false;
}

/* A leakproof function raises no error that depends on its arguments.  Nor do these. */
static bool
cannot_fail(Oid function, Oid collation)
{
	switch (function)
	{
		case F_LOWER_TEXT:
		case F_UPPER_TEXT:
			return OidIsValid(collation);
		case F_BTRIM_TEXT:
		case F_TEXT_BPCHAR:
		case F_TEXTCAT:
			return true;
		default:
			return get_func_leakproof(function);
	}
}

static bool
has_parameter(Node *node, void *context)
{
	return node != NULL &&
		   (IsA(node, Param) || expression_tree_walker(node, has_parameter, context));
}

static bool
is_safe_node(Node *node, const PlannerInfo *root)
{
	switch (nodeTag(node))
	{
		case T_Param:
			return ((Param *) node)->paramkind == PARAM_EXTERN ||
				   is_outer_value(root, (Param *) node);
		case T_FuncExpr:
			return cannot_fail(((FuncExpr *) node)->funcid,
							   ((FuncExpr *) node)->inputcollid);
		case T_OpExpr:
			return cannot_fail(get_opcode(((OpExpr *) node)->opno),
							   ((OpExpr *) node)->inputcollid);
		case T_ArrayExpr:
			return !((ArrayExpr *) node)->multidims;
		case T_List:
		case T_Const:
		case T_RelabelType:
		case T_CoalesceExpr:
		case T_ArrayCoerceExpr:
		case T_CaseTestExpr:
			return true;
		default:
			return false;
	}
}

static bool
has_unsafe_node(Node *node, void *root)
{
	return node != NULL && (!is_safe_node(node, root) ||
							expression_tree_walker(node, has_unsafe_node, root));
}

static bool
has_unsafe_parameter(Node *node, void *root)
{
	return has_parameter(node, NULL) &&
		   (!is_safe_node(node, root) ||
			expression_tree_walker(node, has_unsafe_parameter, root));
}

/*
 * The gate evaluates the key even if no row would have reached the clause, so
 * evaluating it must raise no error.  Whatever depends on a parameter must be safe, as
 * the value can change.  The rest need only be safe after the planner has simplified it
 * for its estimate, since what the planner ran did not fail.  We simplify the key as a
 * whole, as the planner does: a part on its own might fail, such as a COALESCE's unused
 * argument.
 */
static bool
may_fail(Node *key, PlannerInfo *root)
{
	return has_unsafe_parameter(key, root) ||
		   has_unsafe_node(estimate_expression_value(root, key), root);
}

Expr *
bf_key_in_clause(PlannerInfo *root, IndexOptInfo *index, int column,
				 RestrictInfo *clause)
{
	Node *indexed =
		(Node *) list_nth_node(TargetEntry, index->indextlist, column)->expr;
	Comparison comparison;

	/* Under row security, the same clauses are open to the gate as to a btree. */
	if (read_comparison(clause, &comparison) &&
		match_index_to_operand(comparison.column, column, index) &&
		restriction_is_securely_promotable(clause, index->rel) &&
		is_hashed_equality(&comparison, exprType(indexed)) &&
		is_pseudo_constant_clause(comparison.key) && !may_fail(comparison.key, root))
		return copyObject((Expr *) comparison.key);
	return NULL;
}

bool
bf_other_index_serves(RelOptInfo *table, RestrictInfo *clause)
{
	Comparison comparison;
	ListCell *cell;

	if (!read_comparison(clause, &comparison))
		return false;
	foreach(cell, table->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		if ((index->amhasgettuple || index->amhasgetbitmap) &&
			(index->indpred == NIL || index->predOK) &&
			match_index_to_operand(comparison.column, 0, index) &&
			op_in_opfamily(comparison.opno, index->opfamily[0]) &&
			(!OidIsValid(index->indexcollations[0]) ||
			 index->indexcollations[0] == comparison.collation))
			return true;
	}
	return false;
}
