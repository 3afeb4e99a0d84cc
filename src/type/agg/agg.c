/*
 * agg.c
 *		bloom_agg's transition and final functions.
 */
#include "postgres.h"

#include "core/exchange/exchange.h"
#include "key/key.h"
#include "type/agg/agg.h"
#include "type/agg/node.h"

#include "executor/executor.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"

/* The transition function's arguments are the state, the key, then the options. */
#define KEY_ARG 1
#define FIRST_OPTION_ARG 2
#define MAX_OPTIONS 3

/* One call of bloom_agg in a query. */
typedef struct AggSite
{
	BfKeyReader *reader; /* NULL until the first key */
	bool options_vary;   /* from row to row, for all we know */
	const BfKeyType *key_type;
	BfKeyArgument key;
	BfAggSetup setup;
} AggSite;

MemoryContext
bf_agg_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		elog(ERROR, "aggregate support function called in non-aggregate context");
	return context;
}

static Expr *
option_expression(const Aggref *call, int option)
{
	return list_nth_node(TargetEntry, call->args, option + 1)->expr;
}

static bool
is_same_for_all_rows(Expr *expression)
{
	Node *node = (Node *) expression;

	return !contain_var_clause(node) && !contain_subplans(node) &&
		   !contain_volatile_functions(node);
}

static const BfKeyType *
static_key_type(Oid type, Oid collation)
{
	BfKeyType *key_type = palloc0(sizeof(BfKeyType));

	return bf_describe_key(key_type, type, collation, (NullableDatum){.isnull = true})
			   ? key_type
			   : NULL;
}

static AggSite *
create_site(FunctionCallInfo fcinfo)
{
	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	AggSite *site = palloc0(sizeof(AggSite));
	const Aggref *call = AggGetAggref(fcinfo);

	bf_key_argument_init(&site->key, fcinfo, KEY_ARG, false);
	site->key.use = BF_TO_CHANGE;

	/* The kind is text, and its collation could hide a nondeterministic one. */
	if (PG_NARGS() == FIRST_OPTION_ARG + MAX_OPTIONS && !OidIsValid(PG_GET_COLLATION()))
		ereport(
			ERROR, errcode(ERRCODE_INDETERMINATE_COLLATION),
			errmsg("could not determine the collation of the keys of a bloom filter"),
			errdetail("The key and the kind have different collations."),
			errhint("Write the kind as a constant."));
	site->key_type = static_key_type(site->key.type, site->key.collation);
	site->setup = bf_agg_setup_of(fcinfo);
	for (int i = 0; i < PG_NARGS() - FIRST_OPTION_ARG; i++)
		site->options_vary |=
			call == NULL || !is_same_for_all_rows(option_expression(call, i));
	MemoryContextSwitchTo(caller);
	return site;
}

static BfOptions
row_options(FunctionCallInfo fcinfo)
{
	return bf_read_options(fcinfo->args + FIRST_OPTION_ARG,
						   PG_NARGS() - FIRST_OPTION_ARG);
}

static pg_noinline BfAggState *
start_group(FunctionCallInfo fcinfo)
{
	MemoryContext context = bf_agg_context(fcinfo);
	BfOptions options = row_options(fcinfo);
	AggSite *site;
	BfAggState *state;

	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra = create_site(fcinfo);
	site = fcinfo->flinfo->fn_extra;
	state = bf_agg_state_create(&site->setup, context, &options);
	state->key_type = site->key_type;
	state->has_rows = true;
	if (bf_has_encoded_keys(options.kind))
	{
		const BfBoundKey *bound;
		BfKeyType unknown;

		bf_init_key_type(&unknown, options.kind);
		bound = bf_bind_key(&site->key, &unknown, (Datum) 0);
		state->key_type = &bound->key_type;
		state->encoder = bound->reader;
	}
	return state;
}

/* An anonymous row's type is only known from a value. */
static pg_noinline void
bind_key(AggSite *site, BfAggState *state, Datum key)
{
	if (site->reader == NULL)
	{
		const BfBoundKey *bound = bf_bind_key(&site->key, site->key_type, key);

		site->key_type = &bound->key_type;
		site->reader = bound->reader;
	}
	state->key_type = site->key_type;
}

static pg_noinline void
check_row_options(FunctionCallInfo fcinfo, const BfAggState *state)
{
	BfOptions options = row_options(fcinfo);

	bf_require_same_options(&options, state->options);
}

static pg_noinline void
add_encoded_key(BfAggState *state, Datum key)
{
	bf_agg_state_add(state, bf_read_hash(state->encoder, key), BF_TWO_WORDS);
}

BF_SQL_FUNCTION(bf_sql_agg_step);
Datum
bf_sql_agg_step(PG_FUNCTION_ARGS)
{
	BfAggState *state = unlikely(PG_ARGISNULL(0)) ? start_group(fcinfo)
												  : (BfAggState *) PG_GETARG_POINTER(0);
	AggSite *site = fcinfo->flinfo->fn_extra;

	if (unlikely(site->options_vary))
		check_row_options(fcinfo, state);
	if (unlikely(PG_ARGISNULL(KEY_ARG)))
		PG_RETURN_POINTER(state);
	if (unlikely(state->encoder != NULL))
		add_encoded_key(state, PG_GETARG_DATUM(KEY_ARG));
	else
	{
		if (unlikely(site->reader == NULL || state->key_type == NULL))
			bind_key(site, state, PG_GETARG_DATUM(KEY_ARG));
		bf_agg_state_add(
			state, bf_one_word(bf_hash_key(site->reader, PG_GETARG_DATUM(KEY_ARG))),
			BF_ONE_WORD);
	}
	PG_RETURN_POINTER(state);
}

BfAggState *
bf_agg_empty_state(FunctionCallInfo fcinfo, Aggref *call, Oid key_type, Oid collation)
{
	ExprContext *context = ((PlanState *) fcinfo->context)->ps_ExprContext;
	NullableDatum args[MAX_OPTIONS] = {
		{.value = Float8GetDatum(BF_DEFAULT_RATE)},
		{.isnull = true},
		{.value = CStringGetTextDatum(bf_kinds[0]->name)}};
	BfAggSetup *setup = palloc0(sizeof(BfAggSetup));
	BfOptions options;
	BfAggState *state;
	/* The arguments of a call are followed by its ORDER BY expressions. */
	int given = call ? Min(list_length(call->args), list_length(call->aggargtypes)) : 0;

	Assert(given <= 1 + MAX_OPTIONS);
	for (int i = 0; i < given - 1; i++)
		if (is_same_for_all_rows(option_expression(call, i)))
			args[i].value = ExecEvalExpr(ExecInitExpr(option_expression(call, i), NULL),
										 context, &args[i].isnull);
	options = bf_read_options(args, MAX_OPTIONS);
	setup->context = CurrentMemoryContext;
	state = bf_agg_state_create(setup, CurrentMemoryContext, &options);
	state->key_type = static_key_type(key_type, collation);
	if (bf_has_encoded_keys(options.kind))
	{
		BfKeyType *encoded = palloc(sizeof(BfKeyType));

		bf_init_key_type(encoded, options.kind);
		bf_describe_encoded_key(encoded, key_type, collation);
		state->key_type = encoded;
	}
	return state;
}

BF_SQL_FUNCTION(bf_sql_agg_final);
Datum
bf_sql_agg_final(PG_FUNCTION_ARGS)
{
	bf_agg_context(fcinfo);
	if (!PG_ARGISNULL(0))
		return bf_agg_state_result((BfAggState *) PG_GETARG_POINTER(0));
	return bf_agg_state_result(bf_agg_empty_state(
		fcinfo, AggGetAggref(fcinfo), get_fn_expr_argtype(fcinfo->flinfo, KEY_ARG),
		PG_GET_COLLATION()));
}
