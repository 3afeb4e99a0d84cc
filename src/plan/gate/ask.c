/*
 * execute.c
 *		The One-Time Filter that keeps a plain query from scanning a table.
 *
 * It answers for one table, whose rights the query has checked.  Whenever it is in
 * doubt it answers true, and the scan runs as it would have.
 */
#include "postgres.h"

#include "index/filter/live.h"
#include "plan/gate/gate.h"

#include "access/relation.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"

/*
 * The gate checks no rights, so a user must not be able to call it.  We mark our calls
 * with this form, which the parser gives only to functions of pg_catalog that have
 * their own syntax.
 */
#define PLANNED_CALL COERCE_SQL_SYNTAX

bool bf_enable_skipping = true;

typedef struct Gate
{
	BfColumnHasher *hasher;
	Oid types[INDEX_MAX_KEYS];
	int array_column; /* of the one argument that is an array of keys, or -1 */
} Gate;

Expr *
bf_make_gate(Oid function, Oid index, List *keys)
{
	Const *name = makeConst(REGCLASSOID, -1, InvalidOid, sizeof(Oid),
							ObjectIdGetDatum(index), false, true);

	Assert(keys != NIL && list_length(keys) <= INDEX_MAX_KEYS);
	return (Expr *) makeFuncExpr(function, BOOLOID, lcons(name, keys), InvalidOid,
								 InvalidOid, PLANNED_CALL);
}

static void
require_planned_call(FunctionCallInfo fcinfo)
{
	const FuncExpr *call = fcinfo->flinfo ? (FuncExpr *) fcinfo->flinfo->fn_expr : NULL;

	if (call == NULL || !IsA(call, FuncExpr) || call->funcformat != PLANNED_CALL ||
		call->args == NIL || !IsA(linitial(call->args), Const))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("only the planner can call bloom_index_gate"),
				errhint("Use bloom_index_might_contain."));
}

static Gate *
get_gate(FunctionCallInfo fcinfo, Relation index)
{
	Gate *gate = fcinfo->flinfo->fn_extra;
	MemoryContext caller;

	if (gate != NULL)
		return gate;
	caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	Assert(PG_NARGS() - 1 == IndexRelationGetNumberOfKeyAttributes(index));
	gate = palloc(sizeof(Gate));
	gate->array_column = -1;
	for (int i = 0; i < PG_NARGS() - 1; i++)
	{
		Oid type = getBaseType(get_fn_expr_argtype(fcinfo->flinfo, i + 1));
		Oid element = get_element_type(type);

		Assert(!OidIsValid(element) || gate->array_column < 0);
		if (OidIsValid(element))
			gate->array_column = i;
		gate->types[i] = OidIsValid(element) ? getBaseType(element) : type;
	}
	gate->hasher = bf_column_hasher(index, gate->types);
	MemoryContextSwitchTo(caller);
	return fcinfo->flinfo->fn_extra = gate;
}

/* The gate must raise no error that the query would not raise without it. */
static bool
can_hash(const Gate *gate, int column, Datum key)
{
	return bf_surely_has_utf8(
		bf_column_codes(&gate->hasher->key.type, gate->hasher->columns, column),
		gate->types[column], key);
}

static bool
key_may_match(const Gate *gate, Relation index, const Datum *values)
{
	static const bool no_nulls[INDEX_MAX_KEYS];
	uint64 hash;

	for (int i = 0; i < gate->hasher->columns; i++)
		if (!can_hash(gate, i, values[i]))
			return true;
	return bf_hash_columns(gate->hasher, values, no_nulls, &hash) &&
		   bf_live_probe(index, hash);
}

static bool
element_may_match(const Gate *gate, Relation index, Datum *values)
{
	Datum *element = &values[gate->array_column];
	ArrayIterator keys = array_create_iterator(DatumGetArrayTypeP(*element), 0, NULL);
	bool isnull;

	while (array_iterate(keys, element, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		if (!isnull && key_may_match(gate, index, values))
			return true;
	}
	return false;
}

static bool
may_match(FunctionCallInfo fcinfo, Relation index)
{
	const Gate *gate = get_gate(fcinfo, index);
	Datum values[INDEX_MAX_KEYS] = {0};

	if (!bf_live_is_complete(index) || !bf_live_hashes_as(index, &gate->hasher->key))
		return true;
	for (int i = 0; i < gate->hasher->columns; i++)
		values[i] = PG_GETARG_DATUM(i + 1);
	return gate->array_column < 0 ? key_may_match(gate, index, values)
								  : element_may_match(gate, index, values);
}

/* The function is strict: no row equals a NULL, so that closes the gate too. */
BF_SQL_FUNCTION(bf_sql_index_gate);
Datum
bf_sql_index_gate(PG_FUNCTION_ARGS)
{
	Relation index;
	bool open;

	require_planned_call(fcinfo);

	/* Do not wait for a REINDEX, since the same plan without the gate would not. */
	if (!bf_enable_skipping ||
		!ConditionalLockRelationOid(PG_GETARG_OID(0), AccessShareLock))
		PG_RETURN_BOOL(true);

	/* On a standby, our locks do not keep a concurrent DROP from retiring the index. */
	AcceptInvalidationMessages();
	index = try_relation_open(PG_GETARG_OID(0), NoLock);
	if (index == NULL)
		PG_RETURN_BOOL(true);
	open = may_match(fcinfo, index);
	relation_close(index, NoLock);
	PG_RETURN_BOOL(open);
}
