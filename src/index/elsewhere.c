/*
 * elsewhere.c
 *		Tables that keep rows where their own indexes never see them.
 *
 * The index on a Citus coordinator, or on a compressed chunk of TimescaleDB, is empty,
 * and would call every key absent.  Each of the two has a catalog with a row for each
 * of its tables, and a chunk is a child of such a table.
 *
 * Those catalogs change their columns between releases, so we go by the columns' types
 * and not by their names or places.  A row's table is the value of its first regclass
 * column or, failing that, the one whose schema and name are in two of its name
 * columns.  If a row leads to no table, we distrust every table that the extension
 * could have taken over.
 *
 * Each catalog is read once, and again after any relation's invalidation.  Both
 * extensions send one when they take a table over, and so does making a chunk.
 */
#include "postgres.h"

#include "index/elsewhere.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

/* Another extension's catalog of its tables, and our copy of it. */
typedef struct Catalog
{
	const char *extension;
	const char *schema;
	const char *name;

	uint64 version;  /* the count of invalidations when it was read */
	List *tables;    /* sorted */
	bool incomplete; /* the extension may have tables that are not in that list */
} Catalog;

static Catalog citus = {
	.extension = "citus", .schema = "pg_catalog", .name = "pg_dist_partition"};
static Catalog timescale = {
	.extension = "timescaledb", .schema = "_timescaledb_catalog", .name = "hypertable"};

/* Counts relation cache invalidations.  It is 0 until the callback is registered. */
static uint64 invalidations;

static void
count_invalidation(Datum arg, Oid relation)
{
	invalidations++;
}

/*
 * Any user can make a table with the catalog's name, and lock it.  So we check who owns
 * it before we open it.
 */
static bool
is_genuine(Oid catalog, Oid extension)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(catalog));
	Form_pg_class class;
	bool genuine;

	if (!HeapTupleIsValid(tuple))
		return false;
	class = (Form_pg_class) GETSTRUCT(tuple);
	genuine = class->relkind == RELKIND_RELATION &&
			  (superuser_arg(class->relowner) ||
			   (OidIsValid(extension) &&
				getExtensionOfObject(RelationRelationId, catalog) == extension));
	ReleaseSysCache(tuple);
	return genuine;
}

/* The first table whose schema and name are both among these, or 0. */
static Oid
table_spelled_by(const List *names)
{
	ListCell *first;
	ListCell *second;

	foreach(first, names)
	{
		Oid schema = get_namespace_oid(lfirst(first), true);

		if (!OidIsValid(schema))
			continue;
		foreach(second, names)
		{
			Oid table = get_relname_relid(lfirst(second), schema);

			if (second != first && OidIsValid(table))
				return table;
		}
	}
	return InvalidOid;
}

/* The table that a catalog's row is about, or 0. */
static Oid
table_of_row(HeapTuple row, TupleDesc columns)
{
	List *names = NIL;
	Oid table;

	for (int i = 0; i < columns->natts; i++)
	{
		Oid type = TupleDescAttr(columns, i)->atttypid;
		bool isnull;
		Datum value = heap_getattr(row, i + 1, columns, &isnull);

		if (!isnull && type == REGCLASSOID)
			return DatumGetObjectId(value);
		if (!isnull && type == NAMEOID)
			names = lappend(names, NameStr(*DatumGetName(value)));
	}
	table = table_spelled_by(names);
	list_free(names);
	return table;
}

/* The table of each row, sorted, so that a row about no table comes first, as 0. */
static List *
read_tables(Oid catalog_id)
{
	Relation catalog = table_open(catalog_id, AccessShareLock);
	SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
	List *tables = NIL;
	HeapTuple row;

	while (HeapTupleIsValid(row = systable_getnext(scan)))
		tables = lappend_oid(tables, table_of_row(row, RelationGetDescr(catalog)));
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	list_sort(tables, list_oid_cmp);
	return tables;
}

static void
refresh(Catalog *catalog)
{
	uint64 version = invalidations;
	MemoryContext caller;
	List *tables = NIL;
	List *old_tables;
	Oid catalog_id;
	Oid extension;

	Assert(version > 0);
	if (catalog->version == version)
		return;
	extension = get_extension_oid(catalog->extension, true);
	catalog_id =
		get_relname_relid(catalog->name, get_namespace_oid(catalog->schema, true));
	if (is_genuine(catalog_id, extension))
	{
		tables = read_tables(catalog_id);
		catalog->incomplete = tables != NIL && !OidIsValid(linitial_oid(tables));
	}
	else
		catalog->incomplete = OidIsValid(extension);

	old_tables = catalog->tables;
	caller = MemoryContextSwitchTo(CacheMemoryContext);
	catalog->tables = list_copy(tables);
	catalog->version = version;
	MemoryContextSwitchTo(caller);
	list_free(old_tables);
	list_free(tables);
}

static bool
is_listed(const Catalog *catalog, Oid table)
{
	ListCell key = {.oid_value = table};

	return catalog->tables != NIL &&
		   bsearch(&key, list_head(catalog->tables), list_length(catalog->tables),
				   sizeof(ListCell), oid_cmp) != NULL;
}

/* A TimescaleDB chunk is a child by inheritance, and never a declared partition. */
static bool
may_be_chunk(Relation table)
{
	bool found = false;
	Relation inherits;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;

	if (table->rd_rel->relispartition ||
		(timescale.tables == NIL && !timescale.incomplete))
		return false;
	inherits = table_open(InheritsRelationId, AccessShareLock);
	ScanKeyInit(&key, Anum_pg_inherits_inhrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(RelationGetRelid(table)));
	scan = systable_beginscan(inherits, InheritsRelidSeqnoIndexId, true, NULL, 1, &key);
	while (!found && HeapTupleIsValid(row = systable_getnext(scan)))
		found = timescale.incomplete ||
				is_listed(&timescale, ((Form_pg_inherits) GETSTRUCT(row))->inhparent);
	systable_endscan(scan);
	table_close(inherits, AccessShareLock);
	return found;
}

const char *
bf_rows_elsewhere(Relation table)
{
	if (table->rd_tableam != NULL && table->rd_tableam != GetHeapamTableAmRoutine())
		return "Its access method is not heap.";

	if (invalidations == 0)
	{
		CacheRegisterRelcacheCallback(count_invalidation, 0);
		invalidations = 1;
	}
	refresh(&citus);
	if (is_listed(&citus, RelationGetRelid(table)))
		return "Citus keeps its rows in shards.";
	if (citus.incomplete)
		return "Citus may keep its rows in shards, and has a catalog of an unknown form.";
	refresh(&timescale);
	if (is_listed(&timescale, RelationGetRelid(table)) || may_be_chunk(table))
		return "TimescaleDB may keep its rows in compressed chunks.";
	return NULL;
}
