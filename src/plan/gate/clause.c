/*
 * clause.c
 *		From a scan's conditions to the question that its gate can ask.
 */
#include "postgres.h"

#include "index/elsewhere.h"
#include "index/filter/index.h"
#include "index/filter/lookup.h"
#include "key/key.h"
#include "plan/gate/clause.h"
#include "plan/gate/key_safety.h"
#include "plan/harmless.h"
#include "plan/node.h"

#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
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
holds_its_rows(Oid table_id)
{
	Relation table = table_open(table_id, NoLock);
	bool holds = bf_rows_elsewhere(table) == NULL;

	table_close(table, NoLock);
	return holds;
}

List *
bf_usable_filters(PlannerInfo *root, RelOptInfo *table)
{
	const RangeTblEntry *entry;
	List *filters = NIL;
	ListCell *cell;

	foreach(cell, table->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		if (index->amcostestimate == bf_index_cost && !index->hypothetical &&
			index->indexoid != bf_index_being_settled &&
			(index->indpred == NIL || index->predOK))
			filters = lappend(filters, index);
	}
	if (filters == NIL || IS_DUMMY_REL(table) || bf_has_current_of(table))
		return NIL;

	/* A parent's own rows come up again as one of its children. */
	entry = planner_rt_fetch(table->relid, root);
	if (entry->inh || entry->tablesample != NULL || !holds_its_rows(entry->relid))
		return NIL;
	return filters;
}

static bool
read_comparison(const RestrictInfo *clause, const RelOptInfo *table,
				Comparison *comparison)
{
	if (clause->pseudoconstant)
		return false;
	if (is_opclause(clause->clause) &&
		list_length(((OpExpr *) clause->clause)->args) == 2)
	{
		const OpExpr *call = (OpExpr *) clause->clause;
		bool reversed = !bms_overlap(clause->left_relids, table->relids);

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
	Oid key_type = exprType(comparison->key);
	Oid left;
	Oid right;

	if (key_type != column_type && type_is_array_domain(key_type))
		key_type = get_base_element_type(key_type);
	op_input_types(comparison->opno, &left, &right);
	if (!bf_keys_compare_alike(column_type, left) ||
		(right != left && !bf_keys_compare_alike(column_type, right)) ||
		(key_type != left && !bf_keys_compare_alike(column_type, key_type)))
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

static bool
is_known_before_scan(BfClauseSearch *search, Node *key, RestrictInfo *clause)
{
	if (IsA(key, Const))
		return true;
	if (bms_overlap(pull_varnos(search->root, key), search->table->relids) ||
		contain_volatile_functions(key) || contain_subplans(key))
		return false;

	/* The planner has not run any part of such a key, so neither may we. */
	if (search->has_join_keys && contain_var_clause(key))
		return bf_is_harmless(key);
	if (bf_gate_may_work_out(search->root, key) ||
		is_redundant_with_indexclauses(clause, search->index_clauses))
		return true;
	search->refused_a_key = true;
	return false;
}

/* What the clause says that the column equals, or NULL. */
static Node *
key_in_clause(BfClauseSearch *search, IndexOptInfo *index, int column,
			  RestrictInfo *clause)
{
	Node *indexed =
		(Node *) list_nth_node(TargetEntry, index->indextlist, column)->expr;
	Comparison comparison;

	/* Under row security, the same clauses are open to the gate as to a btree. */
	if (read_comparison(clause, search->table, &comparison) &&
		match_index_to_operand(comparison.column, column, index) &&
		restriction_is_securely_promotable(clause, search->table) &&
		is_hashed_equality(&comparison, exprType(indexed)) &&
		is_known_before_scan(search, comparison.key, clause))
		return comparison.key;
	return NULL;
}

/* A single key is preferred to an array of keys. */
static Node *
key_in_clauses(BfClauseSearch *search, IndexOptInfo *index, int column, List *clauses)
{
	Node *array = NULL;
	ListCell *cell;

	foreach(cell, clauses)
	{
		RestrictInfo *clause = lfirst(cell);
		Node *key = key_in_clause(search, index, column, clause);

		if (key != NULL && !IsA(clause->clause, ScalarArrayOpExpr))
			return key;
		if (array == NULL)
			array = key;
	}
	return array;
}

/* The clauses must give at least one key.  Those around them may give the others. */
static List *
find_lookup(BfClauseSearch *search, IndexOptInfo *index, List *clauses, List *around)
{
	List *keys = NIL;
	bool uses_clauses = false;

	for (int column = 0; column < index->nkeycolumns; column++)
	{
		Node *key = key_in_clauses(search, index, column, clauses);

		uses_clauses |= key != NULL;
		if (key == NULL && index->nkeycolumns > 1)
			key = key_in_clauses(search, index, column, around);
		if (key == NULL)
			return NIL;
		keys = lappend(keys, key);
	}
	if (!uses_clauses)
		return NIL;
	return lcons(makeConst(REGCLASSOID, -1, InvalidOid, sizeof(Oid),
						   ObjectIdGetDatum(index->indexoid), false, true),
				 keys);
}

static List *find_terms(BfClauseSearch *search, List *clauses, List *around);

/* A term with the look-ups of each arm of an OR, or NIL if one of them has none. */
static List *
term_for_alternatives(BfClauseSearch *search, List *arms, List *around)
{
	List *term = NIL;
	ListCell *cell;

	check_stack_depth();
	if (list_length(arms) > search->most_lookups)
		return NIL;
	foreach(cell, arms)
	{
		List *terms = find_terms(search, make_ands_implicit(lfirst(cell)), around);

		CHECK_FOR_INTERRUPTS();
		if (terms == NIL)
			return NIL;
		term = list_concat(term, linitial(terms));
	}
	return term;
}

static List *
find_terms(BfClauseSearch *search, List *clauses, List *around)
{
	List *terms = NIL;
	ListCell *cell;

	foreach(cell, search->filters)
	{
		List *lookup = find_lookup(search, lfirst(cell), clauses, around);

		if (lookup != NIL)
			terms = lappend(terms, list_make1(lookup));
	}
	foreach(cell, clauses)
	{
		RestrictInfo *clause = lfirst(cell);
		List *term;

		if (!restriction_is_or_clause(clause) || clause->pseudoconstant ||
			!restriction_is_securely_promotable(clause, search->table))
			continue;
		term = term_for_alternatives(search, ((BoolExpr *) clause->orclause)->args,
									 list_concat_copy(clauses, around));
		if (term != NIL)
			terms = lappend(terms, term);
	}
	return terms;
}

List *
bf_find_question(BfClauseSearch *search, List *clauses)
{
	return find_terms(search, clauses, NIL);
}
