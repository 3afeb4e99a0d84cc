/*
 * clause.h
 *		From a scan's conditions to the question that its gate can ask.
 */
#ifndef BF_GATE_CLAUSE_H
#define BF_GATE_CLAUSE_H

#include "nodes/pathnodes.h"

typedef struct BfClauseSearch
{
	PlannerInfo *root;
	RelOptInfo *table;
	List *filters;       /* from bf_usable_filters() */
	List *index_clauses; /* those whose keys the scan works out before it starts */
	int most_lookups;    /* in one term */
	bool has_join_keys; /* keys from other tables' rows, for which no scan was costed */
	bool refused_a_key; /* set if more index clauses might have given more terms */
} BfClauseSearch;

/* The table's bloomfilter indexes that hold every row which the query wants, or NIL. */
extern List *bf_usable_filters(PlannerInfo *root, RelOptInfo *table);

/* The terms that these RestrictInfos give: see question.h. */
extern List *bf_find_question(BfClauseSearch *search, List *clauses);

#endif
