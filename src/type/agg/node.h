/*
 * node.h
 *		What bloom_agg needs to know of the plan node that runs it.
 */
#ifndef BF_AGG_NODE_H
#define BF_AGG_NODE_H

#include "pg/compat.h"
#include "type/agg/state.h"

/* The setup for the states of this call, which is in an aggregate or a window. */
extern BfAggSetup bf_agg_setup_of(FunctionCallInfo fcinfo);

/*
 * In the serial function: the call of bloom_agg that it serves.  Also counts the calls
 * of bloom_agg whose states go into the same row.
 */
extern Aggref *bf_agg_serialized_call(FunctionCallInfo fcinfo, int *calls_in_row);

#endif
