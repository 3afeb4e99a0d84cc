/*
 * inspect.c
 *		bloom_info, bloom_cardinality, bloom_plan and bloom_explain.
 */
#include "postgres.h"

#include <math.h>

#include "core/budget.h"
#include "core/exchange/exchange.h"
#include "core/format.h"
#include "key/key.h"
#include "pg/memory.h"
#include "type/inspect.h"
#include "type/options.h"
#include "type/value.h"

#include "funcapi.h"
#include "utils/builtins.h"

enum
{
	INFO_KIND,
	INFO_KEY_TYPE,
	INFO_CAPACITY,
	INFO_ESTIMATED_KEYS,
	INFO_TARGET_ERROR_RATE,
	INFO_ERROR_RATE,
	INFO_LAYERS,
	INFO_BYTES,
	INFO_BITS,
	INFO_BITS_SET,
	INFO_HASHES,
	INFO_BITS_PER_KEY,
	INFO_COLUMNS
};

Datum
bf_info_row(FunctionCallInfo fcinfo, const BfFilter *filter, BfStats stats, int64 bytes)
{
	Datum values[INFO_COLUMNS] = {0};
	bool nulls[INFO_COLUMNS] = {0};
	int64 keys = llround(stats.keys);
	uint64 capacity = 0;
	uint64 bits = 0;

	for (int i = 0; i < filter->layer_count; i++)
	{
		capacity += filter->layers[i].capacity;
		bits += filter->layers[i].bits;
		values[INFO_HASHES] = Int32GetDatum(bf_layer_positions(&filter->layers[i]));
	}
	values[INFO_KIND] = CStringGetTextDatum(filter->kind->name);
	if (bf_key_type_is_known(&filter->key_type))
		values[INFO_KEY_TYPE] =
			CStringGetTextDatum(bf_key_type_name(filter->key_type.codes));
	values[INFO_CAPACITY] = Int64GetDatum((int64) capacity);
	values[INFO_ESTIMATED_KEYS] = Int64GetDatum(keys);
	values[INFO_TARGET_ERROR_RATE] = Float8GetDatum(filter->target);
	values[INFO_ERROR_RATE] = Float8GetDatum(stats.error_rate);
	values[INFO_LAYERS] = Int32GetDatum(filter->layer_count);
	values[INFO_BYTES] = Int64GetDatum(bytes);
	values[INFO_BITS] = Int64GetDatum((int64) bits);
	values[INFO_BITS_SET] = Int64GetDatum((int64) stats.bits_set);
	values[INFO_BITS_PER_KEY] = Float8GetDatum((double) bits / (double) Max(keys, 1));

	nulls[INFO_KEY_TYPE] = !bf_key_type_is_known(&filter->key_type);
	nulls[INFO_CAPACITY] = nulls[INFO_TARGET_ERROR_RATE] = filter->target == 0;
	nulls[INFO_HASHES] = filter->layer_count == 0;
	nulls[INFO_BITS_PER_KEY] = keys == 0;
	return bf_result_row(fcinfo, values, nulls);
}

static BfStats
inspect(BfFilter *filter, Datum datum)
{
	BfHost host = bf_host(CurrentMemoryContext);

	bf_value_open(filter, datum);
	return bf_inspect(filter, &host);
}

BF_SQL_FUNCTION(bf_sql_info);
Datum
bf_sql_info(PG_FUNCTION_ARGS)
{
	BfFilter filter;
	BfStats stats = inspect(&filter, PG_GETARG_DATUM(0));

	return bf_info_row(fcinfo, &filter, stats,
					   (int64) bf_image_size(&filter) + BF_SEAL_BYTES);
}

BF_SQL_FUNCTION(bf_sql_cardinality);
Datum
bf_sql_cardinality(PG_FUNCTION_ARGS)
{
	BfFilter filter;

	PG_RETURN_INT64(llround(inspect(&filter, PG_GETARG_DATUM(0)).keys));
}

static void
put_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* Sizes past the limit of a value are still reported, since an index can have them. */
BF_SQL_FUNCTION(bf_sql_plan);
Datum
bf_sql_plan(PG_FUNCTION_ARGS)
{
	BfOptions options = bf_read_options(fcinfo->args, 2);
	uint64 capacity = Max(options.capacity, 1);

	bf_require_value(fcinfo->args[1], "capacity");
	InitMaterializedSRF(fcinfo, 0);
	for (const BfKind *const *kind = bf_kinds; *kind != NULL; kind++)
	{
		BfLayer layer = bf_plan_first_layer(*kind, options.error_rate, capacity);
		/* Most key types are described in one byte. */
		uint64 bytes = BF_HEADER_BYTES + BF_ENTRY_BYTES + 1 + bf_layer_bytes(&layer) +
					   BF_SEAL_BYTES;
		Datum values[] = {CStringGetTextDatum((*kind)->name),
						  Int64GetDatum((int64) bytes),
						  Float8GetDatum((double) layer.bits / (double) capacity),
						  Int32GetDatum(bf_layer_positions(&layer)),
						  BoolGetDatum(bf_can_add(*kind)),
						  BoolGetDatum(bf_can_remove(*kind))};
		bool nulls[lengthof(values)] = {0};

		put_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}

BfHash
bf_hash_argument(FunctionCallInfo fcinfo, int position, const BfKeyType *key_type)
{
	BfKeyArgument argument;
	Datum key = PG_GETARG_DATUM(position);

	bf_key_argument_init(&argument, fcinfo, position, false);
	argument.context = CurrentMemoryContext;
	return bf_read_hash(bf_bind_key(&argument, key_type, key)->reader, key);
}

BF_SQL_FUNCTION(bf_sql_explain);
Datum
bf_sql_explain(PG_FUNCTION_ARGS)
{
	BfFilter filter;
	BfHash hash;

	bf_value_open(&filter, PG_GETARG_DATUM(0));
	hash = bf_hash_argument(fcinfo, 1, &filter.key_type);
	InitMaterializedSRF(fcinfo, 0);
	for (int i = 0; i < filter.layer_count; i++)
	{
		uint64_t positions[BF_MAX_POSITIONS];
		int count = filter.kind->positions(&filter.layers[i], hash, positions);

		for (int j = 0; j < count; j++)
		{
			Datum values[] = {
				Int32GetDatum(i + 1), Int64GetDatum((int64) positions[j]),
				BoolGetDatum(bf_position_agrees(filter.kind, &filter.layers[i], hash, j,
												positions[j]))};
			bool nulls[lengthof(values)] = {0};

			put_row(fcinfo, values, nulls);
		}
	}
	return (Datum) 0;
}
