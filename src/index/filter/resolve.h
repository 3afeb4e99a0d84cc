/*
 * resolve.h
 *		From the name that a SQL function was given to the index that answers for it.
 *
 * A user may name an index, or its table.  Resolving the name finds both, locks them,
 * and makes the checks that a query of the table would have to pass.  The result holds
 * all that a probe needs from the catalogs, so that it can be cached: see
 * resolve_cache.h.
 */
#ifndef BF_RESOLVE_H
#define BF_RESOLVE_H

#include "index/filter/columns.h"

#include "nodes/pg_list.h"

typedef struct BfRouter BfRouter;

/* What the caller will reveal, which decides the rights that the user needs. */
typedef enum BfAccess
{
	BF_READ_KEYS,
	BF_READ_FIGURES
} BfAccess;

typedef struct BfResolvedIndex
{
	uint64 serial; /* never 0, and not the same for any two of one backend */
	Oid index;
	Oid table;
	char *table_name; /* qualified and quoted */
	BfIndexKey key;
	int columns;
	Oid column_types[INDEX_MAX_KEYS]; /* never domains */
	bool partial;
	BfRouter *router; /* NULL unless a key tells its partition */

	/*
	 * The relations whose invalidation outdates what has been learned so far.  Each is
	 * listed before it is looked at, so that a change in between is not missed.
	 */
	List *watched;
} BfResolvedIndex;

/*
 * Fills a zeroed resolved index in the current memory context, and locks its table and
 * index, but no descendant.  A refusal is reported at `level`.  If that is below ERROR,
 * the result is false and nothing is locked.
 */
extern bool bf_resolve_index(BfResolvedIndex *resolved, Oid named, BfAccess access,
							 int level);

/* Releases those two locks before the end of the transaction. */
extern void bf_unlock_resolved(const BfResolvedIndex *resolved);

/* Whether the table's own rows are here to be read.  If not, reports why. */
extern bool bf_is_readable(Relation table, int level);

/* The table's bloomfilter indexes, valid or not.  It adds them to `watched`. */
extern List *bf_list_indexes(BfResolvedIndex *resolved, Relation table);

/*
 * Whether this index, which is the resolved one or a descendant's, is fully built,
 * hashes keys in the same way, and can be read by this process.  It must have pages.
 */
extern bool bf_can_answer(const BfResolvedIndex *resolved, Relation index);

#endif
