/*
 * state.h
 *		What bloom_agg holds for one group.
 *
 * A group starts as a list of hashes, and may later gain a filter: see BfAggStage.  Its
 * keys are at all times those of the list and those of the filter together.  The result
 * is the filter, if there is one, with the list added.
 */
#ifndef BF_AGG_STATE_H
#define BF_AGG_STATE_H

#include "core/builder.h"
#include "type/agg/hash_list.h"
#include "type/options.h"

/* What all groups of one aggregate share. */
typedef struct BfAggSetup
{
	MemoryContext context;
	BfSpillSpace spill_space;
	const BfOptions *options; /* the first group's, which most others share */
	bool many_groups;         /* at once, as in hash aggregation */
	bool partial;             /* the state will be combined with others */
	bool many_parts;          /* those others are of many partitions */
} BfAggSetup;

/* A state starts in the first stage, and may move to one of the others for good. */
typedef enum BfAggStage
{
	/* There is no filter.  Every hash goes to the list. */
	BF_AGG_LISTING,

	/*
	 * There is a filter, made for the capacity that was asked for.  Hashes go into it a
	 * batch at a time, and the list gets only those that it has no room for.
	 */
	BF_AGG_FILLING,

	/*
	 * There is a filter, made of those that other states have sent, or of a list that
	 * was too long to send.  Hashes go to the list, and into the filter only at the
	 * end.
	 */
	BF_AGG_GATHERING
} BfAggStage;

typedef struct BfAggState
{
	BfHashList list;
	BfHashArray
		*input; /* where new hashes go: the list's array, or the filter's batch */
	struct BfAggFilter *built; /* NULL while listing */
	const BfOptions *options;
	const BfKeyType *key_type;   /* NULL until known */
	struct BfKeyReader *encoder; /* the reader, if the kind has encoded keys */
	BfAggStage stage;
	bool has_rows;
	BfAggSetup *setup;
} BfAggState;

/* Refuses a capacity that is too large. */
extern BfAggState *bf_agg_state_create(BfAggSetup *setup, MemoryContext context,
									   const BfOptions *options);

/* Only for bf_agg_state_add(), when the input is full. */
extern void bf_agg_state_make_room(BfAggState *state);

/* The width is the kind's.  It is an argument so that it can be a constant. */
static inline void
bf_agg_state_add(BfAggState *state, BfHash hash, BfWidth width)
{
	Assert(width == state->options->kind->width);
	if (unlikely(bf_hash_array_add(state->input, hash, width)))
		bf_agg_state_make_room(state);
}

/*
 * Takes in the filter of another state.  That state's hashes are appended to the list.
 */
extern void bf_agg_state_add_filter(BfAggState *state, const BfFilter *filter);

/*
 * Makes the state ready to be sent, with its filter and its list together within this
 * size.  Returns the filter, or NULL if it has none.
 */
extern const BfFilter *bf_agg_state_pack(BfAggState *state, Size limit);

/* The state can take more keys afterwards, as a window function needs. */
extern Datum bf_agg_state_result(BfAggState *state);

#endif
