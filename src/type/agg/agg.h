/*
 * agg.h
 *		What the support functions of bloom_agg share.
 *
 * bloom_agg builds a filter from a column.  For each row, agg.c hashes the key and adds
 * the hash to its group's state (state.h).  At the end the state becomes a filter.  In
 * a parallel or partitionwise plan each part has its own state, and parallel.c sends
 * those to the process that combines them.
 */
#ifndef BF_AGG_H
#define BF_AGG_H

#include "pg/compat.h"
#include "type/agg/state.h"

/* The memory context for states, or an error outside an aggregate. */
extern MemoryContext bf_agg_context(FunctionCallInfo fcinfo);

/*
 * The state of a group with no rows, in the current memory context.  Without
 * rows there are no arguments, so options that are the same for any row are
 * evaluated from the call, if that is given.
 */
extern BfAggState *bf_agg_empty_state(FunctionCallInfo fcinfo, Aggref *call,
									  Oid key_type, Oid collation);

#endif
