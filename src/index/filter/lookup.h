/*
 * lookup.h
 *		A query that asks whether an index's table has some row, and its saved plan.
 *
 * The text names the index's columns key0, key1 and so on.  The parser is handed their
 * expressions from the catalog, so no setting or search path affects them.
 */
#ifndef BF_LOOKUP_H
#define BF_LOOKUP_H

#include "index/filter/resolve.h"

#include "lib/stringinfo.h"
#include "nodes/params.h"

#define BF_COLUMN_PREFIX "key"

typedef struct BfLookup
{
	Oid index;
	bool custom_plan;   /* plan it again for each key */
	StringInfoData sql; /* append " AND ..." */
	ParamListInfo parameters;
	int most_parameters;
} BfLookup;

/* Begins a query for any row that the index covers. */
extern void bf_begin_lookup(BfLookup *lookup, const BfResolvedIndex *resolved);

/* Returns the parameter's number.  There is room for one for each field of the key. */
extern int bf_add_parameter(BfLookup *lookup, Oid type, Datum value, bool isnull);

/* Runs as the user, with the snapshot of the calling query. */
extern bool bf_run_lookup(const BfLookup *lookup);

/* The index whose maybe a running look-up settles.  A gate need not ask it again. */
extern Oid bf_index_being_settled;

#endif
