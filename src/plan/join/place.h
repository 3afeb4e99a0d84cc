/*
 * place.h
 *		How far down one side of a join its filter can go.
 *
 * A row may be dropped at a node if all that it could lead to are rows with its own
 * key.  The README has the rules.  The caller has made sure that no node has side
 * effects.
 */
#ifndef BF_JOIN_PLACE_H
#define BF_JOIN_PLACE_H

#include "plan/batch/scan.h"
#include "plan/join/statement.h"

typedef struct BfPlace
{
	Plan **link; /* to the node whose rows are to be probed */
	List *keys;  /* in terms of that node's output */
	double output_rows;
	CustomScan *probe; /* that the node already has above it, or NULL */

	Oid table;     /* that the node scans, or InvalidOid */
	List *columns; /* the keys as that table's columns, or NIL */
	double table_rows;
	bool is_heap_scan; /* a batch scan can probe those columns */

	Plan *gather; /* that lies between the join and this place, or NULL */
	bool is_kept; /* so does some node that keeps rows across rescans */
} BfPlace;

static inline bool
bf_probes_pages(const BfPlace *place)
{
	return place->is_heap_scan && bf_enable_batch_scan;
}

/* What is true on the way from a join down to a node. */
typedef struct BfRoute
{
	BfStatement *statement;
	bool may_keep;   /* the filter never changes once it is complete */
	bool saves_work; /* dropping a row here saves more than probing for it costs */
	int workers;
	Plan *gather;
	bool is_kept;
	CustomScan *probe; /* the last that was passed */
} BfRoute;

typedef struct BfPlaces
{
	List *places;
	bool has_gaps; /* some rows will reach the join through none of them */
} BfPlaces;

/* The keys are in terms of the output of the node at the link. */
extern BfPlaces bf_find_places(Plan **link, List *keys, BfRoute route);

/*
 * The rows that would be probed in all.  A quick hash goes before a scan's conditions.
 */
extern double bf_probed_rows(const BfPlaces *found, bool hashes_quickly);

/* How many different keys those rows have, or 0 if that is not known. */
extern double bf_distinct_keys(const BfPlaces *found);

/* The share of rows that so many keys could have, if they are among the common ones. */
extern double bf_share_of_common_keys(const BfPlaces *found, double keys);

#endif
