/*
 * inspect.c
 *		bloom_table_info.
 */
#include "postgres.h"

#include <math.h>

#include "table/clock.h"
#include "table/reader.h"
#include "type/inspect.h"

#include "utils/fmgrprotos.h"

typedef struct Tally
{
	uint64 now;
	uint64 rows;
	BfStats stats;
} Tally;

static void
tally_row(void *context, const BfRow *row)
{
	Tally *tally = context;
	BfPrints prints;

	bf_unpack_row(row, tally->now, &prints);
	tally->rows++;
	tally->stats.bits_set += prints.count;
	tally->stats.error_rate += bf_prints_rate(row->settings, &prints);
}

/* To bloom_info, a filter table is one layer, since a probe reads one row. */
static Datum
info_row(FunctionCallInfo fcinfo, const BfTable *table, const Tally *tally)
{
	static const BfKind kind = {.name = "table"};
	const BfTableSettings *settings = &table->settings;
	Datum bytes = DirectFunctionCall1(pg_total_relation_size,
									  ObjectIdGetDatum(RelationGetRelid(table->heap)));
	BfFilter filter = {.kind = &kind,
					   .target = settings->error_rate,
					   .key_type = settings->key_type,
					   .layer_count = 1};

	filter.layers[0] = (BfLayer){.bits = tally->rows * settings->row_bytes * 8,
								 .hashes = (uint8) settings->width,
								 .capacity = settings->capacity};
	return bf_info_row(fcinfo, &filter, tally->stats, DatumGetInt64(bytes));
}

BF_SQL_FUNCTION(bf_sql_table_info);
Datum
bf_sql_table_info(PG_FUNCTION_ARGS)
{
	BfTable table;
	BfTableReader reader;
	Tally tally = {0};
	double rate;
	Datum result;

	bf_open_table(&table, PG_GETARG_OID(0), BF_TO_PROBE);
	tally.now = bf_current_period(&table.settings);
	bf_begin_reading(&reader, &table, 0);
	bf_visit_rows(&reader, tally_row, &tally);
	bf_end_reading(&reader);

	/* A key that was a false positive left no fingerprint. */
	rate = fmin(tally.stats.error_rate, BF_MAX_RATE);
	if (rate > 0)
		tally.stats.keys = (double) tally.stats.bits_set * -log1p(-rate) / rate;
	result = info_row(fcinfo, &table, &tally);
	bf_close_table(&table);
	return result;
}
