/*
 * handler.c
 *		What the server is told about the bloommap access method.
 */
#include "postgres.h"

#include "index/catalog.h"
#include "index/map/keys.h"
#include "index/map/method.h"
#include "pg/compat.h"

#include "access/htup_details.h"
#include "access/reloptions.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

/* There are none, so this only refuses those that are given. */
static bytea *
parse_options(Datum options, bool validate)
{
	local_relopts none;

	init_local_reloptions(&none, VARHDRSZ);
	return build_local_reloptions(&none, options, validate);
}

/* NULL if the index can search by the operator. */
static const char *
operator_problem(Form_pg_amop member)
{
	bool is_array = member->amoplefttype == ANYARRAYOID;
	bool is_jsonb = member->amoplefttype == JSONBOID;

	if (member->amoppurpose != AMOP_SEARCH || !op_strict(member->amopopr))
		return "is not a strict search operator";
	if (is_array   ? member->amopstrategy > BF_OVERLAPS
		: is_jsonb ? member->amopstrategy == BF_OVERLAPS
				   : member->amopstrategy != BF_EQUALS)
		return "has a wrong strategy number for its type";
	if (member->amopstrategy == BF_EQUALS &&
		!get_op_hash_functions(member->amopopr, &(Oid){0}, &(Oid){0}))
		return "is in no operator class of the hash access method";
	return NULL;
}

static bool
is_valid_class(Form_pg_opclass class)
{
	CatCList *operators;
	bool valid = true;

	operators = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(class->opcfamily));
	for (int i = 0; i < operators->n_members; i++)
	{
		Form_pg_amop member = (Form_pg_amop) GETSTRUCT(&operators->members[i]->tuple);
		const char *problem = operator_problem(member);

		if (problem != NULL)
			valid = bf_invalid_class(class, psprintf("has operator %s, which %s",
													 format_operator(member->amopopr),
													 problem));
	}
	if (!OidIsValid(get_opfamily_member(class->opcfamily, class->opcintype,
										class->opcintype, BF_EQUALS)))
		valid = bf_invalid_class(class, "is missing operator 1");

	ReleaseCatCacheList(operators);
	return valid;
}

static bool
validate_class(Oid class_id)
{
	return bf_validate_class(class_id, is_valid_class);
}

/*
 * amsummarizing stays unset.  With it a REINDEX would lose rows for older snapshots,
 * and HOT updates would fill the index without ever calling for a VACUUM.
 */
BF_SQL_FUNCTION(bf_sql_map_handler);
Datum
bf_sql_map_handler(PG_FUNCTION_ARGS)
{
	IndexAmRoutine *method = makeNode(IndexAmRoutine);

	method->amstrategies = BF_STRATEGIES;
	method->amcanmulticol = true;
	method->amoptionalkey = true;
	method->amsearcharray = true;
	method->ampredlocks = true;
	method->amusemaintenanceworkmem = true;
	method->amparallelvacuumoptions = VACUUM_OPTION_NO_PARALLEL;

	method->ambuild = bf_map_build;
	method->ambuildempty = bf_map_build_empty;
	method->ambuildphasename = bf_map_build_phase;
	method->aminsert = bf_map_insert;
	method->ambulkdelete = bf_map_bulk_delete;
	method->amvacuumcleanup = bf_map_vacuum;
	method->amcostestimate = bf_map_cost;
	method->amoptions = parse_options;
	method->amvalidate = validate_class;
	method->ambeginscan = bf_map_begin_scan;
	method->amrescan = bf_map_rescan;
	method->amgetbitmap = bf_map_get_bitmap;
	method->amendscan = bf_map_end_scan;
	PG_RETURN_POINTER(method);
}
