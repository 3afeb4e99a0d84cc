/*
 * first_pass.h
 *		Reading the keys of a join's outer side before the join does.
 *
 * Where the server hashes the larger side, the filter must go the other way.  Any
 * superset of the outer keys is right, so the pass reads their columns straight from
 * the tables, under the query's snapshot and only such conditions as can do no harm.
 */
#ifndef BF_JOIN_FIRST_PASS_H
#define BF_JOIN_FIRST_PASS_H

#include "plan/join/filter.h"
#include "plan/join/keys.h"

/* One table of the pass. */
typedef struct BfPassTable
{
	int scan_id; /* the plan node that reads it for the join */
	BfJoinKeys keys;
	List *conditions;
	Relation table;
} BfPassTable;

typedef struct BfFirstPass
{
	int filter_number;
	int hash_id; /* the plan node */
	int expected_keys;
	int most_keys; /* with more, the pass gives up */
	int64 keys_left;
	List *tables;     /* once the query runs, without the partitions that are pruned */
	List *shown_keys; /* for EXPLAIN */
	PlanState *owner;
} BfFirstPass;

/* To and from the form that a plan can hold. */
extern List *bf_pack_first_pass(const BfFirstPass *pass);
extern BfFirstPass *bf_unpack_first_pass(List *packed, PlanState *owner);

/* In the leader, for a Parallel Hash: lets its processes share the pass. */
extern void bf_share_first_pass(BfJoinFilter *filter);

/*
 * Fills and finishes the filter.  With other processes, it waits until they have too.
 */
extern void bf_run_first_pass(BfJoinFilter *filter);

#endif
