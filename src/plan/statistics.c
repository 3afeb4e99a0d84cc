/*
 * statistics.c
 *		What the catalogs say of a table and its columns, or 0 if they say nothing.
 */
#include "postgres.h"

#include "plan/statistics.h"

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "catalog/pg_statistic.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

double
bf_table_rows(Oid table)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	double rows;

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for relation %u", table);
	rows = ((Form_pg_class) GETSTRUCT(row))->reltuples;
	ReleaseSysCache(row);
	return Max(rows, 0);
}

static HeapTuple
find_statistics(Oid table, AttrNumber column, bool with_children)
{
	return SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(table),
						   Int16GetDatum(column), BoolGetDatum(with_children));
}

double
bf_distinct_values(Oid table, AttrNumber column, bool with_children)
{
	HeapTuple row = find_statistics(table, column, with_children);
	double distinct;

	if (!HeapTupleIsValid(row))
		return 0;
	distinct = ((Form_pg_statistic) GETSTRUCT(row))->stadistinct;
	ReleaseSysCache(row);
	return distinct;
}

double
bf_share_of_common_values(Oid table, AttrNumber column, double values)
{
	HeapTuple row = find_statistics(table, column, false);
	AttStatsSlot common;
	double share = 0;

	if (!HeapTupleIsValid(row))
		return 0;
	get_attstatsslot(&common, row, STATISTIC_KIND_MCV, InvalidOid,
					 ATTSTATSSLOT_NUMBERS);
	for (int i = 0; i < common.nnumbers && i < values; i++)
		share += common.numbers[i];
	if (common.nnumbers > 0 && values > common.nnumbers)
		share += (values - common.nnumbers) * common.numbers[common.nnumbers - 1];
	free_attstatsslot(&common);
	ReleaseSysCache(row);
	return share;
}
