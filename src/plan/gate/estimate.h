/*
 * estimate.h
 *		What asking costs, and how likely a gate is to open.
 */
#ifndef BF_GATE_ESTIMATE_H
#define BF_GATE_ESTIMATE_H

#include "nodes/pathnodes.h"
#include "optimizer/optimizer.h"

/* A probe takes about as long as a sequential scan takes for four rows. */
#define BF_PROBE_COST (10 * cpu_tuple_cost)

/* So few probes cost less than setting up a scan. */
#define BF_FEW_PROBES 8

typedef struct BfChance
{
	double to_open;
	bool is_guess; /* neither the filter nor statistics have told it */
} BfChance;

/*
 * The probes that a term takes if it finds nothing.  An unknown array counts as
 * `guess`.
 */
extern double bf_count_term_probes(List *term, double guess);
extern double bf_count_question_probes(List *question, double guess);

/* The most probes that are worth making to save this much. */
extern int bf_probes_worth(Cost saved);

/* `join_rows` is how many values a stand-in has at most. */
extern BfChance bf_estimate_chance(PlannerInfo *root, RelOptInfo *table, List *question,
								   double join_rows);

#endif
