/*
 * statistics.h
 *		What the catalogs say of a table and its columns, or 0 if they say nothing.
 */
#ifndef BF_STATISTICS_H
#define BF_STATISTICS_H

#include "access/attnum.h"

extern double bf_table_rows(Oid table);

/* A share of the table's rows is negative, as in pg_statistic. */
extern double bf_distinct_values(Oid table, AttrNumber column, bool with_children);

/*
 * The share of rows that so many values have, if all are as common as the statistics
 * allow.
 */
extern double bf_share_of_common_values(Oid table, AttrNumber column, double values);

#endif
