/*
 * create.c
 *		Empty filters: bloom_create and bloom_create_classic.
 */
#include "postgres.h"

#include <math.h>

#include "key/key.h"
#include "pg/memory.h"
#include "pg/report.h"
#include "type/options.h"
#include "type/value.h"

#include "utils/float.h"

#define KEY_TYPE_ARG 3

static Datum
make_with_layer(BfFilter *filter, const BfLayer *layer)
{
	BfHost host = bf_host(CurrentMemoryContext);
	Datum result;

	if (layer != NULL)
		bf_check(bf_append_layer(filter, layer, &host));
	result = bf_value_make(filter);
	bf_release(filter, &host);
	return result;
}

BF_SQL_FUNCTION(bf_sql_create);
Datum
bf_sql_create(PG_FUNCTION_ARGS)
{
	BfOptions options = bf_read_options(fcinfo->args, KEY_TYPE_ARG);
	BfFilter filter;

	bf_plan_options(&options);
	bf_init(&filter, options.kind, options.error_rate);

	/* An anonymous row type says nothing, so it is left to the first key. */
	if (!PG_ARGISNULL(KEY_TYPE_ARG))
		bf_describe_named_type(&filter.key_type, PG_GETARG_OID(KEY_TYPE_ARG));
	return make_with_layer(&filter, options.capacity > 0 ? &options.first_layer : NULL);
}

static uint64
whole_number(NullableDatum arg, const char *name, double most)
{
	double value;

	bf_require_value(arg, name);
	value = DatumGetFloat8(arg.value);
	if (!(value >= 1 && value <= most && value == floor(value)))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s %s is out of range", name, float8out_internal(value)),
				errdetail("It must be a whole number from 1 to %g.", most),
				errhint("The number of bits comes before the number of hashes."));
	return (uint64) value;
}

BF_SQL_FUNCTION(bf_sql_create_classic);
Datum
bf_sql_create_classic(PG_FUNCTION_ARGS)
{
	BfLayer layer = {0};
	BfFilter filter;

	layer.bits = whole_number(fcinfo->args[0], "number of bits", 1e18);
	layer.hashes = whole_number(fcinfo->args[1], "number of hashes", BF_MAX_POSITIONS);
	bf_init(&filter, &bf_classic_kind, 0);
	return make_with_layer(&filter, &layer);
}
