/*
 * set_ops.c
 *		Union and intersection, as functions and as aggregates.
 */
#include "postgres.h"

#include "core/combine.h"
#include "key/key.h"
#include "pg/memory.h"
#include "pg/repeated_call.h"
#include "pg/report.h"
#include "type/agg/agg.h"
#include "type/value.h"

#include "catalog/pg_type.h"

/* The result so far.  It starts as a copy of the first operand. */
typedef struct Combination
{
	struct varlena *copy;
	BfHost host;
	BfUnion united;
	BfFilter filter;
} Combination;

/*
 * The state of a union that has met a NULL filter, which may hold any key.  A parallel
 * worker sends it as an empty bytea, since its NULL means that it had no rows.
 */
static Combination unknown_set;

typedef void (*Operation)(Combination *result, const BfFilter *operand);

/* Raises the error for anything but BF_OK, and names what the filters disagree on. */
static void
check_combined(BfStatus status, const BfFilter *a, const BfFilter *b)
{
	if (status == BF_MIXED_KINDS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot combine a %s bloom filter with a %s one", a->kind->name,
					   b->kind->name),
				errhint("Build both filters with the same kind."));
	if (status == BF_MIXED_SEEDS)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot combine %s bloom filters that hash their keys differently",
				   a->kind->name),
			errdetail("They have different seeds, or hashes of different widths."));
	if (status == BF_MIXED_KEY_TYPES)
	{
		char *first = bf_key_type_name(a->key_type.codes);
		char *second = bf_key_type_name(b->key_type.codes);

		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("cannot combine a bloom filter of %s keys with one of %s keys",
				   first, second),
			strcmp(first, second) == 0
				? errdetail(
					  "They were built in databases that fold letter case differently.")
				: 0,
			errhint("Build both filters from keys of one type."));
	}
	bf_check_union(status, a->kind);
}

static void
unite(Combination *result, const BfFilter *operand)
{
	check_combined(bf_unite(&result->united, operand), &result->filter, operand);
}

static void
intersect(Combination *result, const BfFilter *operand)
{
	check_combined(bf_intersect(&result->filter, operand, &result->host),
				   &result->filter, operand);
}

static void
begin(Combination *result, Datum first)
{
	result->copy = bf_value_open_copy(&result->filter, first);
	result->host = bf_host(CurrentMemoryContext);
	bf_union_init(&result->united, &result->filter, &result->host);
}

static void
apply(Combination *result, Operation operation, Datum datum)
{
	BfFilter operand;
	struct varlena *value = bf_value_open(&operand, datum);

	Assert(result != &unknown_set);
	operation(result, &operand);
	if (PointerGetDatum(value) != datum)
		pfree(value);
}

static Datum
combine_arguments(FunctionCallInfo fcinfo, Operation operation)
{
	Combination result;
	Datum value;

	begin(&result, PG_GETARG_DATUM(0));
	apply(&result, operation, PG_GETARG_DATUM(1));
	if (operation == unite)
		bf_warn_about_union(&result.united);
	value = bf_value_finish(&result.filter, result.copy);
	bf_release(&result.filter, &result.host);
	return value;
}

static Datum
union_of_arguments(PG_FUNCTION_ARGS)
{
	return combine_arguments(fcinfo, unite);
}

static Datum
intersection_of_arguments(PG_FUNCTION_ARGS)
{
	return combine_arguments(fcinfo, intersect);
}

BF_SQL_FUNCTION(bf_sql_union);
Datum
bf_sql_union(PG_FUNCTION_ARGS)
{
	return bf_call_or_recall(union_of_arguments, fcinfo, 2);
}

BF_SQL_FUNCTION(bf_sql_intersect);
Datum
bf_sql_intersect(PG_FUNCTION_ARGS)
{
	return bf_call_or_recall(intersection_of_arguments, fcinfo, 2);
}

/* A state is serialised as a filter, so this is also the combine function. */
static Datum
aggregate_step(FunctionCallInfo fcinfo, Operation operation)
{
	MemoryContext context = bf_agg_context(fcinfo);
	Combination *state = PG_ARGISNULL(0) ? NULL : (Combination *) PG_GETARG_POINTER(0);

	if (state != NULL && !PG_ARGISNULL(1))
		apply(state, operation, PG_GETARG_DATUM(1));
	else if (!PG_ARGISNULL(1))
	{
		MemoryContext caller = MemoryContextSwitchTo(context);

		state = palloc(sizeof(Combination));
		begin(state, PG_GETARG_DATUM(1));
		MemoryContextSwitchTo(caller);
	}
	if (state == NULL)
		PG_RETURN_NULL();
	PG_RETURN_POINTER(state);
}

static bool
operand_is_unknown(FunctionCallInfo fcinfo)
{
	if (PG_ARGISNULL(1))
		return get_fn_expr_argtype(fcinfo->flinfo, 1) != INTERNALOID;
	return VARSIZE_ANY_EXHDR(PG_GETARG_POINTER(1)) == 0;
}

static bool
state_is_unknown(FunctionCallInfo fcinfo)
{
	return !PG_ARGISNULL(0) && (Combination *) PG_GETARG_POINTER(0) == &unknown_set;
}

BF_SQL_FUNCTION(bf_sql_union_step);
Datum
bf_sql_union_step(PG_FUNCTION_ARGS)
{
	if (state_is_unknown(fcinfo) || operand_is_unknown(fcinfo))
		PG_RETURN_POINTER(&unknown_set);
	return aggregate_step(fcinfo, unite);
}

BF_SQL_FUNCTION(bf_sql_intersect_step);
Datum
bf_sql_intersect_step(PG_FUNCTION_ARGS)
{
	return aggregate_step(fcinfo, intersect);
}

/* The serial function of both, and the final function of the intersection. */
BF_SQL_FUNCTION(bf_sql_combination_value);
Datum
bf_sql_combination_value(PG_FUNCTION_ARGS)
{
	bf_agg_context(fcinfo);
	if (state_is_unknown(fcinfo))
		PG_RETURN_POINTER(bf_value_alloc(0));
	return bf_value_make(&((Combination *) PG_GETARG_POINTER(0))->filter);
}

BF_SQL_FUNCTION(bf_sql_union_final);
Datum
bf_sql_union_final(PG_FUNCTION_ARGS)
{
	Datum value;

	if (state_is_unknown(fcinfo))
		PG_RETURN_NULL();
	value = bf_sql_combination_value(fcinfo);
	bf_warn_about_union(&((Combination *) PG_GETARG_POINTER(0))->united);
	return value;
}
