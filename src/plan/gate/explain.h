/*
 * explain.h
 *		What EXPLAIN shows of a gate.
 *
 * The counts use spare fields of the node's instrumentation, since the server adds up
 * those of parallel workers by itself.
 */
#ifndef BF_GATE_EXPLAIN_H
#define BF_GATE_EXPLAIN_H

#include "pg/compat.h"

#include "commands/explain.h"
#include "nodes/execnodes.h"

static inline void
bf_count_question(PlanState *gate, bool may_match)
{
	InstrCountTuples2(gate, 1);
	InstrCountFiltered2(gate, !may_match);
}

/* For a scan that starts while the gate has turned itself off. */
static inline void
bf_count_unasked(PlanState *gate)
{
	InstrCountFiltered1(gate, 1);
}

extern void bf_explain_gate(CustomScanState *gate, List *ancestors, ExplainState *es);

#endif
