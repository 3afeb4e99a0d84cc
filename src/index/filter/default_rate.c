/*
 * default_rate.c
 *		The error rate of an index that was given none.
 *
 * A probe of a parent table reads the filter of each descendant, and their error rates
 * add up.  So each of them gets a small share of the usual rate.  That doubles a
 * filter's size, and a table that stands alone is spared it.
 *
 * ATTACH PARTITION keeps an index that the table already has, and tells the access
 * method nothing.  A filter cannot be made more exact afterwards, so the build has to
 * foresee it.  It goes by what ATTACH itself demands: the columns of the parent.
 */
#include "postgres.h"

#include "core/filter.h"
#include "index/filter/default_rate.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_partitioned_table.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

/* This many partitions together keep the usual rate. */
#define SHARING_TABLES 100
#define SHARED_RATE (BF_DEFAULT_RATE / SHARING_TABLES)

static bool
has_relatives(Oid table)
{
	return get_rel_relkind(table) == RELKIND_PARTITIONED_TABLE ||
		   get_rel_relispartition(table) || has_subclass(table) ||
		   has_superclass(table);
}

/* Whether the other table has each column of this one, by name and type. */
static bool
columns_are_in(Oid table, Oid other)
{
	bool found = true;

	for (AttrNumber number = 1; found; number++)
	{
		HeapTuple tuple =
			SearchSysCache2(ATTNUM, ObjectIdGetDatum(table), Int16GetDatum(number));
		Form_pg_attribute column;

		if (!HeapTupleIsValid(tuple))
			return number > 1; /* with no column at all, it may have been dropped */
		column = (Form_pg_attribute) GETSTRUCT(tuple);
		found = column->attisdropped ||
				get_atttype(other, get_attnum(other, NameStr(column->attname))) ==
					column->atttypid;
		ReleaseSysCache(tuple);
	}
	return false;
}

/* The parent is not locked.  If it changes meanwhile, only the guess is affected. */
static bool
could_join(Oid table, Oid parent)
{
	char kind = get_rel_relkind(parent);

	return (kind == RELKIND_PARTITIONED_TABLE || kind == RELKIND_RELATION) &&
		   columns_are_in(table, parent) && columns_are_in(parent, table);
}

/* Tries each table that a column of a catalog names.  The index sorts that column. */
static bool
could_join_any(Oid table, Oid catalog_id, Oid index, AttrNumber column)
{
	Relation catalog = table_open(catalog_id, AccessShareLock);
	SysScanDesc scan = systable_beginscan(catalog, index, true, NULL, 0, NULL);
	Oid previous = InvalidOid;
	bool found = false;
	HeapTuple row;

	while (!found && HeapTupleIsValid(row = systable_getnext(scan)))
	{
		bool isnull;
		Oid parent = DatumGetObjectId(
			heap_getattr(row, column, RelationGetDescr(catalog), &isnull));

		CHECK_FOR_INTERRUPTS();
		found = parent != previous && could_join(table, parent);
		previous = parent;
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

static bool
resembles_parent(Oid table)
{
	return get_rel_relkind(table) == RELKIND_RELATION &&
		   (could_join_any(table, PartitionedRelationId, PartitionedRelidIndexId,
						   Anum_pg_partitioned_table_partrelid) ||
			could_join_any(table, InheritsRelationId, InheritsParentIndexId,
						   Anum_pg_inherits_inhparent));
}

double
bf_default_rate(Oid table)
{
	return has_relatives(table) ? SHARED_RATE : BF_DEFAULT_RATE;
}

double
bf_default_build_rate(Oid table)
{
	return has_relatives(table) || resembles_parent(table) ? SHARED_RATE
														   : BF_DEFAULT_RATE;
}
