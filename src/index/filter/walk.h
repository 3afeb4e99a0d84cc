/*
 * walk.h
 *		Visiting the filters of a table and of its descendants.
 */
#ifndef BF_WALK_H
#define BF_WALK_H

#include "index/filter/resolve.h"

typedef struct BfWalk
{
	BfResolvedIndex *resolved; /* open; the walk adds to what it watches */
	int level;                 /* at which a table that cannot be read is reported */

	/* Called for each table that has rows of its own, with NULL if it has no filter. */
	void (*visit)(Relation filter, void *state);
	void *state;

	/*
	 * A walk unlocks each descendant as it leaves it, so that any number will fit in
	 * the lock table.  If it is to keep the locks instead, it lists them, tables first.
	 */
	bool keep_locks;
	List *locked;

	List *children_seen; /* for the walk's own use */
} BfWalk;

/* Walks the tables of a route (see router.h).  Returns false after a refusal. */
extern bool bf_walk_route(BfWalk *walk, int route);

#endif
