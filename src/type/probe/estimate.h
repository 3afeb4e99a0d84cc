/*
 * estimate.h
 *		The share of a table's rows that a probe lets pass.
 */
#ifndef BF_PROBE_ESTIMATE_H
#define BF_PROBE_ESTIMATE_H

#include "nodes/pathnodes.h"

/* For a filter that is not known when the query is planned. */
#define BF_MAYBE_SHARE 0.1

typedef struct BfProbeClause
{
	Oid function;
	Node *filter;
	Node *key;
	Oid collation;
	int table; /* as for the server's estimators: the one whose columns vary, or 0 */
} BfProbeClause;

/* Probes the key's statistics with the filter, if it has both. */
extern Selectivity bf_estimate_probe(PlannerInfo *root, const BfProbeClause *clause);

#endif
