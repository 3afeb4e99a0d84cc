/*
 * state.h
 *		What bloom_agg holds for one group.
 *
 * A group starts as a list of hashes.  With a capacity it gains a filter of that
 * shape, and the list keeps only the hashes that the filter has no room for.
 * The result is the filter, if any, with the list added.
 */
#ifndef BF_AGG_STATE_H
#define BF_AGG_STATE_H

#include "core/builder.h"
#include "pg/options.h"
#include "type/agg/hash_list.h"

/* What all groups of one aggregate share. */
typedef struct BfAggSetup
{
	MemoryContext context;
	BfSpool spool;
	const BfOptions *options; /* the first group's, which most others share */
	bool many_groups;         /* at once, as in hash aggregation */
	bool partial;             /* the state will be combined with others */
	bool many_parts;          /* with those of many partitions */
} BfAggSetup;

typedef struct BfAggState
{
	BfHashList list;
	BfHashList *input; /* where new hashes go: the list, or the filter's batch */
	struct BfAggFilter *shaped;
	const BfOptions *options;
	const BfKeyType *key_type;   /* NULL until known */
	struct BfKeyReader *encoder; /* for another system's kind, while rows come */
	bool has_rows;
	BfAggSetup *setup;
} BfAggState;

/* Refuses a capacity that is too large. */
extern BfAggState *bf_agg_state_create(BfAggSetup *setup, MemoryContext context,
									   const BfOptions *options);

extern void bf_agg_state_make_room(BfAggState *state);

static inline void
bf_agg_state_add(BfAggState *state, uint64 hash)
{
	BfHashList *input = state->input;

	input->hashes[input->count++] = hash;
	if (unlikely(input->count == input->size))
		bf_agg_state_make_room(state);
}

/* Takes in the parts of another state: its filter, and its possibly unaligned hashes.
 */
extern void bf_agg_state_add_filter(BfAggState *state, const BfFilter *filter);
extern void bf_agg_state_add_hashes(BfAggState *state, const void *hashes,
									size_t count);

/* Brings the filter and the list, together, within this size.  Returns the filter. */
extern const BfFilter *bf_agg_state_pack(BfAggState *state, Size limit);

/* The state can take more keys afterwards, as a window function needs. */
extern Datum bf_agg_state_result(BfAggState *state);

#endif
