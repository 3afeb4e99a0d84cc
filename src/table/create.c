/*
 * create.c
 *		bloom_table_create.
 */
#include "postgres.h"

#include "table/table.h"
#include "type/options.h"

#include "catalog/namespace.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/varlena.h"

enum
{
	NAME_ARG,
	KEY_TYPE_ARG,
	ERROR_RATE_ARG,
	CAPACITY_ARG,
	EXPIRE_AFTER_ARG
};

#define DEFAULT_CAPACITY 100000
#define MAX_DAYS 36500

/* A page keeps room for this many new versions of rows, so that updates stay on it. */
#define SPARE_ROWS 10
#define ROW_OVERHEAD 44

/* Half of expire_after, rounded up. */
static uint64
read_period(NullableDatum arg)
{
	const Interval *span;
	double rough;

	if (arg.isnull)
		return 0;
	span = DatumGetIntervalP(arg.value);
	rough = (double) span->day * USECS_PER_DAY + (double) span->time;
	if (span->month != 0 || abs(span->day / 2) > MAX_DAYS || rough < 1000 ||
		rough > (double) MAX_DAYS * USECS_PER_DAY)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"expire_after of a filter table must be from 1 millisecond to %d days",
				MAX_DAYS),
			span->month != 0
				? errhint("Write it without months or years, whose lengths vary.")
				: errhint("Use NULL for keys that never expire."));
	return (span->day * USECS_PER_DAY + span->time + 1) / 2;
}

static void
plan_table(BfTableSettings *settings, FunctionCallInfo fcinfo)
{
	BfOptions options = bf_read_options(fcinfo->args + ERROR_RATE_ARG, 2);

	*settings = (BfTableSettings){
		.error_rate = options.error_rate,
		.capacity = options.capacity > 0 ? options.capacity : DEFAULT_CAPACITY,
		.period = read_period(fcinfo->args[EXPIRE_AFTER_ARG])};
	bf_require_value(fcinfo->args[KEY_TYPE_ARG], "key type");
	bf_describe_named_type(&settings->key_type, PG_GETARG_OID(KEY_TYPE_ARG));
	if (bf_key_type_span(settings->key_type.codes, settings->key_type.length) == 0)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("key type of a filter table cannot be an anonymous row"),
			errhint(
				"Name its fields with CREATE TYPE. A key can then be written as ROW(...)."));
	if (!bf_plan_table(settings))
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("filter table cannot keep an error rate of %s for " UINT64_FORMAT
				   " keys",
				   float8out_internal(settings->error_rate), settings->capacity),
			errdetail(
				"The capacity divided by the error rate must be at most about 1e18."));
}

/* Runs a utility command with the caller's rights. */
static void
run(const char *command)
{
	if (SPI_execute(command, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not run \"%s\"", command);
}

static char *
settings_literal(const BfTableSettings *settings)
{
	uint8 bytes[BF_MAX_SETTINGS];
	char hex[2 * BF_MAX_SETTINGS + 1] = {0};

	hex_encode((const char *) bytes, bf_write_settings(settings, bytes), hex);
	return quote_literal_cstr(psprintf("\\x%s", hex));
}

/* For people, since the constraint has the settings as bytes. */
static char *
comment_literal(const BfTableSettings *settings, NullableDatum expire_after)
{
	const char *expiry = "";

	if (!expire_after.isnull)
		expiry = psprintf(", expire_after %s", DatumGetCString(DirectFunctionCall1(
												   interval_out, expire_after.value)));
	return quote_literal_cstr(
		psprintf("filter table of %s keys: error_rate %s, capacity " UINT64_FORMAT "%s",
				 bf_key_type_name(settings->key_type.codes),
				 float8out_internal(settings->error_rate), settings->capacity, expiry));
}

static int
fillfactor(const BfTableSettings *settings)
{
	int spare = SPARE_ROWS * ((int) settings->row_bytes + ROW_OVERHEAD);

	return Max(100 - spare * 100 / BLCKSZ, 50);
}

/* The name is read as a cast to regclass reads it, so the same text finds the table. */
BF_SQL_FUNCTION(bf_sql_table_create);
Datum
bf_sql_table_create(PG_FUNCTION_ARGS)
{
	const char *own_schema =
		get_namespace_name(get_func_namespace(fcinfo->flinfo->fn_oid));
	BfTableSettings settings;
	RangeVar *name;
	Oid schema;
	const char *table;

	bf_require_value(fcinfo->args[NAME_ARG], "name");
	plan_table(&settings, fcinfo);
	name =
		makeRangeVarFromNameList(textToQualifiedNameList(PG_GETARG_TEXT_PP(NAME_ARG)));
	schema = RangeVarGetCreationNamespace(name);
	table =
		quote_qualified_identifier(get_namespace_name_or_temp(schema), name->relname);

	SPI_connect();
	/* Without deduplication, a backward scan meets a row's newest version first. */
	run(psprintf(
		"CREATE TABLE %s (id pg_catalog.int8 PRIMARY KEY WITH (deduplicate_items = off),"
		" fingerprints pg_catalog.bytea NOT NULL,"
		" CONSTRAINT bloom_table CHECK (%s(id, fingerprints, %s::pg_catalog.bytea)))"
		" USING heap WITH (fillfactor = %d)",
		table, quote_qualified_identifier(own_schema, BF_ROW_CHECK),
		settings_literal(&settings), fillfactor(&settings)));
	/* ANALYZE holds a snapshot, which keeps old versions of rows, so make it quick. */
	run(psprintf(
		"ALTER TABLE %s ALTER id SET STATISTICS 0, ALTER fingerprints SET STATISTICS 0",
		table));
	run(psprintf("COMMENT ON TABLE %s IS %s", table,
				 comment_literal(&settings, fcinfo->args[EXPIRE_AFTER_ARG])));
	SPI_finish();
	PG_RETURN_OID(get_relname_relid(name->relname, schema));
}
