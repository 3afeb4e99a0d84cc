/*
 * explain.h
 *		How our plan nodes show their filters in EXPLAIN.
 */
#ifndef BF_EXPLAIN_H
#define BF_EXPLAIN_H

#include "pg/compat.h"
#include "plan/meter.h"

#include "commands/explain.h"

/* One thing that a node does with a filter. */
typedef struct BfFilterLine
{
	const char *action; /* "Probe", "Prefetch" or "Build" */
	int number;         /* of a join filter, or 0 for a bloom value */
	List *keys;
	const BfMeter *meter; /* NULL if there is nothing to count */
} BfFilterLine;

extern List *bf_add_filter_line(List *lines, BfFilterLine line);

extern void bf_explain_filters(PlanState *node, List *lines, List *ancestors,
							   ExplainState *es);

/* The Filter of a scan whose plan has it elsewhere than in `qual`. */
extern void bf_explain_conditions(PlanState *node, List *conditions, List *ancestors,
								  ExplainState *es);

#endif
