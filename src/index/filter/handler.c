/*
 * handler.c
 *		What the server is told about the access method.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "index/catalog.h"
#include "index/filter/default_rate.h"
#include "index/filter/index.h"

#include "access/amvalidate.h"
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/reloptions.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_amproc.h"
#include "commands/vacuum.h"
#include "optimizer/cost.h"
#include "utils/catcache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

typedef struct StoredOptions
{
	int32 length; /* a varlena's header */
	double error_rate;
	double capacity;
} StoredOptions;

/* The server refuses NaN as an option's value, so it can stand for none. */
#define NO_RATE ((double) NAN)

static const StoredOptions *
stored_options(Relation index)
{
	static const StoredOptions defaults = {.error_rate = NO_RATE};

	return index->rd_options ? (StoredOptions *) index->rd_options : &defaults;
}

uint64
bf_index_capacity(Relation index)
{
	return (uint64) ceil(stored_options(index)->capacity);
}

static double
error_rate(Relation index, double (*default_rate)(Oid table))
{
	double given = stored_options(index)->error_rate;

	return isnan(given) ? default_rate(index->rd_index->indrelid) : given;
}

BfOptions
bf_index_options(Relation index)
{
	return (BfOptions){.error_rate = error_rate(index, bf_default_rate),
					   .capacity = bf_index_capacity(index),
					   .kind = &bf_blocked_kind};
}

double
bf_index_build_rate(Relation index)
{
	return error_rate(index, bf_default_build_rate);
}

/* A default that a build chose stays, for as long as a build would choose it. */
double
bf_index_rebuild_rate(Relation index, double present)
{
	return error_rate(index, bf_default_rate) == present ? present
														 : bf_index_build_rate(index);
}

static void
require_within(const char *name, double value, double least, double most)
{
	if (!(value >= least && value <= most))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("value %g out of bounds for option \"%s\"", value, name),
				errdetail("Valid values are between %g and %g.", least, most));
}

/* We check the ranges, since the server's message would print the least rate as 0. */
static bytea *
parse_options(Datum options, bool validate)
{
	local_relopts known;
	StoredOptions *stored;

	init_local_reloptions(&known, sizeof(StoredOptions));
	add_local_real_reloption(&known, "error_rate", "Share of absent keys that match",
							 NO_RATE, -DBL_MAX, DBL_MAX,
							 offsetof(StoredOptions, error_rate));
	add_local_real_reloption(&known, "capacity", "Keys to hold before growing", 0,
							 -DBL_MAX, DBL_MAX, offsetof(StoredOptions, capacity));
	stored = build_local_reloptions(&known, options, validate);
	if (validate && stored != NULL)
	{
		if (!isnan(stored->error_rate))
			require_within("error_rate", stored->error_rate, BF_MIN_RATE, BF_MAX_RATE);
		if (stored->capacity != 0)
			require_within("capacity", stored->capacity, 1,
						   (double) BF_MAX_LAYER_CAPACITY);
	}
	return (bytea *) stored;
}

/* The index has no scans, so the planner keeps no path that it costs here. */
void
bf_index_cost(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
			  Cost *total_cost, Selectivity *selectivity, double *correlation,
			  double *pages)
{
	*startup_cost = *total_cost = disable_cost;
	*selectivity = 1;
	*correlation = 0;
	*pages = path->indexinfo->pages;
}

/*
 * The server requires these three of every access method.  A scan holds nothing, and
 * with neither amgettuple nor amgetbitmap the server refuses to fetch from it.
 */
static IndexScanDesc
begin_scan(Relation index, int key_count, int order_count)
{
	return RelationGetIndexScan(index, key_count, order_count);
}

static void
restart_scan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
			 int order_count)
{
}

static void
end_scan(IndexScanDesc scan)
{
}

static bool
is_gate(Form_pg_amproc function)
{
	return function->amprocnum == BF_GATE_PROCEDURE &&
		   check_amproc_signature(function->amproc, BOOLOID, true, 2, 2, REGCLASSOID,
								  ANYOID);
}

static bool
is_valid_class(Form_pg_opclass class)
{
	CatCList *operators;
	CatCList *functions;
	bool has_gate = false;
	bool valid = true;

	operators = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(class->opcfamily));
	functions = SearchSysCacheList1(AMPROCNUM, ObjectIdGetDatum(class->opcfamily));

	if (operators->n_members > 0)
		valid = bf_invalid_class(class, "has operators, but the index has no scans");
	for (int i = 0; i < functions->n_members; i++)
	{
		Form_pg_amproc function =
			(Form_pg_amproc) GETSTRUCT(&functions->members[i]->tuple);

		if (!is_gate(function))
			valid = bf_invalid_class(
				class, psprintf("has function %s with a wrong number or signature",
								format_procedure(function->amproc)));
		has_gate |= function->amproclefttype == class->opcintype &&
					function->amprocrighttype == class->opcintype;
	}
	if (!has_gate)
		valid = bf_invalid_class(class, "is missing support function 1");

	ReleaseCatCacheList(functions);
	ReleaseCatCacheList(operators);
	return valid;
}

static bool
validate_class(Oid class_id)
{
	return bf_validate_class(class_id, is_valid_class);
}

BF_SQL_FUNCTION(bf_sql_index_gate);
Datum
bf_sql_index_gate(PG_FUNCTION_ARGS)
{
	ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("bloom_index_gate cannot be called"),
			errhint("Use bloom_index_might_contain."));
}

BF_SQL_FUNCTION(bf_sql_index_handler);
Datum
bf_sql_index_handler(PG_FUNCTION_ARGS)
{
	IndexAmRoutine *method = makeNode(IndexAmRoutine);

	method->amsupport = BF_GATE_PROCEDURE;
	method->amcanmulticol = true;
	method->ampredlocks = true;
	method->amparallelvacuumoptions = VACUUM_OPTION_NO_PARALLEL;

	method->ambuild = bf_index_build;
	method->ambuildempty = bf_index_build_empty;
	method->ambuildphasename = bf_index_build_phase;
	method->aminsert = bf_index_insert;
	method->ambulkdelete = bf_index_bulk_delete;
	method->amvacuumcleanup = bf_index_vacuum;
	method->amcostestimate = bf_index_cost;
	method->amoptions = parse_options;
	method->amvalidate = validate_class;
	method->ambeginscan = begin_scan;
	method->amrescan = restart_scan;
	method->amendscan = end_scan;
	PG_RETURN_POINTER(method);
}
