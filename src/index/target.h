/*
 * target.h
 *		An index that a function was asked about, with all checks that the planner
 *		and the executor would make for a query of its table.
 */
#ifndef BF_TARGET_H
#define BF_TARGET_H

#include "index/index_key.h"

#include "nodes/pg_list.h"

typedef struct BfRouter BfRouter;

/* The indexes with pages that together answer for some tables. */
typedef struct BfFilters
{
	List *indexes;
	bool uncovered; /* some rows have none, so that any key may be present */
} BfFilters;

typedef struct BfTarget
{
	Oid index;
	Oid table;
	char *table_name; /* qualified and quoted */
	BfIndexKey key;
	int columns;
	Oid column_types[INDEX_MAX_KEYS]; /* never domains */
	bool partial;

	BfFilters filters; /* this index, or its like on each descendant */
	BfRouter *router;  /* NULL unless a key tells its partition */

	List *relations; /* all that is locked, tables before their indexes */
} BfTarget;

/*
 * Checks and locks the index and all that it stands for, into the current memory
 * context.  A refusal is reported at this level, and below ERROR gives NULL.
 */
extern BfTarget *bf_resolve_target(Oid index, int level);

/* The same from a cache, or an error.  It lasts until a user's code can next run. */
extern const BfTarget *bf_target(Oid index);

#endif
