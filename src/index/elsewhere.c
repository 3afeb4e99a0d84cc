/*
 * elsewhere.c
 *		Tables that keep rows where their own indexes never see them.
 *
 * The index on a Citus coordinator, or on a compressed chunk of TimescaleDB, is
 * empty, and would call every key absent.  Their catalogs say which tables those are.
 */
#include "postgres.h"

#include "index/elsewhere.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

typedef struct Condition
{
	const char *column;
	RegProcedure equality;
	Datum value;
} Condition;

/* Any user can make a namesake, and lock it, so this is known before it is opened. */
static bool
is_genuine(Oid catalog)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(catalog));
	Form_pg_class class;
	bool genuine;

	if (!HeapTupleIsValid(tuple))
		return false;
	class = (Form_pg_class) GETSTRUCT(tuple);
	genuine = class->relkind == RELKIND_RELATION && superuser_arg(class->relowner);
	ReleaseSysCache(tuple);
	return genuine;
}

/* Whether another extension's catalog exists, and has a row that meets them all. */
static bool
is_listed(Oid schema, const char *name, const Condition *conditions, int count)
{
	Oid catalog_id = OidIsValid(schema) ? get_relname_relid(name, schema) : InvalidOid;
	ScanKeyData *keys;
	Relation catalog;
	bool listed = false;

	if (!OidIsValid(catalog_id) || !is_genuine(catalog_id))
		return false;
	catalog = table_open(catalog_id, AccessShareLock);
	keys = palloc(count * sizeof(ScanKeyData));
	for (int i = 0; i < count; i++)
	{
		AttrNumber column = get_attnum(catalog_id, conditions[i].column);

		/* A catalog that has changed its form could list any table. */
		listed |= column == InvalidAttrNumber;
		ScanKeyInit(&keys[i], column, BTEqualStrategyNumber, conditions[i].equality,
					conditions[i].value);
	}
	if (!listed)
	{
		SysScanDesc scan =
			systable_beginscan(catalog, InvalidOid, false, NULL, count, keys);

		listed = HeapTupleIsValid(systable_getnext(scan));
		systable_endscan(scan);
	}
	table_close(catalog, AccessShareLock);
	return listed;
}

static bool
is_citus_table(Relation table)
{
	Condition same = {"logicalrelid", F_OIDEQ,
					  ObjectIdGetDatum(RelationGetRelid(table))};

	return is_listed(PG_CATALOG_NAMESPACE, "pg_dist_partition", &same, 1);
}

static bool
is_timescale_table(Relation table)
{
	Oid catalogs = get_namespace_oid("_timescaledb_catalog", true);
	NameData schema;
	NameData name = table->rd_rel->relname;
	Condition same[] = {{"schema_name", F_NAMEEQ, NameGetDatum(&schema)},
						{"table_name", F_NAMEEQ, NameGetDatum(&name)}};

	if (!OidIsValid(catalogs))
		return false;
	namestrcpy(&schema, get_namespace_name(RelationGetNamespace(table)));
	return is_listed(catalogs, "hypertable", same, lengthof(same)) ||
		   is_listed(catalogs, "chunk", same, lengthof(same));
}

const char *
bf_rows_elsewhere(Relation table)
{
	if (table->rd_tableam != NULL && table->rd_tableam != GetHeapamTableAmRoutine())
		return "Its access method is not heap.";
	if (is_citus_table(table))
		return "Citus keeps its rows in shards.";
	if (is_timescale_table(table))
		return "TimescaleDB may keep its rows in compressed chunks.";
	return NULL;
}
