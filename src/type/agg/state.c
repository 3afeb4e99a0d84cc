/*
 * state.c
 *		What bloom_agg holds for one group.
 */
#include "postgres.h"

#include <math.h>

#include "core/combine.h"
#include "core/exchange/exchange.h"
#include "core/format.h"
#include "pg/memory.h"
#include "pg/report.h"
#include "type/agg/state.h"
#include "type/value.h"

#include "utils/memutils.h"

/* Merging the workers' filters leaves this much of the target until the last has come.
 */
#define PARTIAL_MERGE_SHARE 0.5

typedef struct BfAggFilter
{
	BfHost host;
	BfBuilder builder;
	BfHashList batch; /* only its buffer is used */
	BfFilter *filter;
} BfAggFilter;

static MemoryContext
state_context(BfAggState *state)
{
	return GetMemoryChunkContext(state);
}

static const BfOptions *
planned_copy(const BfOptions *options, MemoryContext context)
{
	BfOptions *copy = MemoryContextAlloc(context, sizeof(BfOptions));

	*copy = *options;
	bf_plan_options(copy);
	return copy;
}

BfAggState *
bf_agg_state_create(BfAggSetup *setup, MemoryContext context, const BfOptions *options)
{
	BfAggState *state = MemoryContextAlloc(context, sizeof(BfAggState));

	if (setup->options == NULL)
		setup->options = planned_copy(options, setup->context);
	options = bf_same_options(options, setup->options) ? setup->options
													   : planned_copy(options, context);
	*state = (BfAggState){.input = &state->list, .options = options, .setup = setup};
	bf_hash_list_init(&state->list, &setup->spool, context);
	return state;
}

/* Gives the state a filter with no layers, and memory for one. */
static BfAggFilter *
start_filter(BfAggState *state)
{
	MemoryContext context = state_context(state);
	BfAggFilter *shaped = MemoryContextAllocZero(context, sizeof(BfAggFilter));

	shaped->host = bf_host(context);
	shaped->filter = MemoryContextAlloc(context, BF_FILTER_SIZE(1));
	bf_init(shaped->filter, state->options->kind, state->options->error_rate);
	bf_builder_init(&shaped->builder, shaped->filter, &shaped->host);
	state->shaped = shaped;
	return shaped;
}

static void
allow_more_layers(BfAggFilter *shaped)
{
	shaped->builder.filter = shaped->filter =
		repalloc(shaped->filter, sizeof(BfFilter));
}

/* For a batch of the words that a list holds. */
static void
add_listed(BfBuilder *builder, const uint64_t *words, size_t count)
{
	uint64_t hashes[BF_BATCH];

	bf_check(bf_add(builder, hashes,
					bf_listed_hashes(builder->filter->kind, words, count, hashes)));
}

/* Adds the hashes that fit to the filter, and the rest to the list. */
static void
fill(BfAggState *state, uint64_t *hashes, size_t count)
{
	/* Another system's filter takes every key, and grows by that system's rules or not
	 * at all. */
	if (state->options->kind->exchange != NULL)
	{
		add_listed(&state->shaped->builder, hashes, count);
		return;
	}
	count = bf_fill(&state->shaped->builder, hashes, count);
	bf_check(state->shaped->builder.crowded ? BF_TOO_MANY_COPIES : BF_OK);
	bf_agg_state_add_hashes(state, hashes, count);
}

static void
flush_batch(BfAggState *state)
{
	BfHashList *batch = &state->shaped->batch;

	if (batch->count > 0)
		fill(state, batch->hashes, batch->count);
	batch->count = 0;
}

static void
add_list(BfBuilder *builder, const BfHashList *list, BfAggState *overflow)
{
	BfHashListScan scan;
	const BfHashSource *source = bf_hash_list_scan(&scan, list);
	uint64_t batch[BF_BATCH];
	const uint64_t *hashes;
	size_t count;

	while ((count = source->next(source->state, &hashes)) > 0)
	{
		if (overflow != NULL)
			fill(overflow, memcpy(batch, hashes, count * sizeof(uint64_t)), count);
		else
			add_listed(builder, hashes, count);
	}
}

/* Moves the list into the filter: all of it, or as much as fits without growing. */
static void
drain_list(BfAggState *state, bool grow)
{
	BfHashList listed = state->list;

	bf_hash_list_init(&state->list, listed.spool, state_context(state));
	add_list(&state->shaped->builder, &listed, grow ? NULL : state);
	bf_hash_list_free(&listed);
}

/*
 * If the capacity proves too low, the workers' filters cannot be merged, and their
 * rates add.  So each stops at this many keys, where its rate is a few percent of the
 * target, and lists the rest.  A rate grows about as keys to the power of positions.
 */
static uint64
partial_ceiling(const BfOptions *options)
{
	double fill = pow(0.01, 1.0 / bf_layer_positions(&options->first_layer));

	return (uint64) ((double) options->capacity * fill) + 1;
}

static bool
grows_by_itself(const BfKind *kind)
{
	return kind->exchange != NULL && !bf_cannot_grow(kind);
}

static void
take_shape(BfAggState *state)
{
	BfAggFilter *shaped = start_filter(state);

	if (grows_by_itself(state->options->kind))
		allow_more_layers(shaped);
	bf_check(bf_builder_start(&shaped->builder, &state->options->first_layer));
	if (state->setup->partial)
		bf_builder_set_ceiling(&shaped->builder, partial_ceiling(state->options));
	shaped->batch.size =
		Max(Min(bf_layer_bytes(shaped->filter->layers) / 32 * 2, BF_BATCH), 16);
	shaped->batch.hashes =
		MemoryContextAlloc(state_context(state), shaped->batch.size * sizeof(uint64_t));
	state->input = &shaped->batch;
	drain_list(state, false);
}

/* With one group at a time there is no memory to save by waiting. */
static bool
is_time_for_shape(const BfAggState *state)
{
	uint64 listed = bf_hash_list_length(&state->list) * sizeof(uint64_t);

	if (state->options->capacity == 0)
		return false;
	/* A filter for each partition would cost its size each time, and the rates add. */
	if (state->setup->many_parts)
		return false;
	/* Merging such filters would mean adding every key again. */
	if (state->setup->partial &&
		(state->options->kind->unite == NULL || grows_by_itself(state->options->kind)))
		return false;
	return !state->setup->many_groups ||
		   listed >= sizeof(BfAggFilter) + BF_FILTER_SIZE(1) +
						 bf_layer_bytes(&state->options->first_layer);
}

void
bf_agg_state_make_room(BfAggState *state)
{
	if (state->input != &state->list)
		flush_batch(state);
	else if (state->shaped == NULL && is_time_for_shape(state))
		take_shape(state);
	else
		bf_hash_list_make_room(&state->list, state->options->kind);
}

void
bf_agg_state_add_filter(BfAggState *state, const BfFilter *filter)
{
	BfAggFilter *shaped = state->shaped ? state->shaped : start_filter(state);
	BfUnion united;

	allow_more_layers(shaped);
	bf_union_init(&united, shaped->filter, &shaped->host);
	if (state->options->capacity > 0)
		united.share = PARTIAL_MERGE_SHARE;
	bf_check(bf_unite(&united, filter));
	bf_builder_init(&shaped->builder, shaped->filter, &shaped->host);
}

void
bf_agg_state_add_hashes(BfAggState *state, const void *hashes, size_t count)
{
	bf_hash_list_add_many(&state->list, hashes, count, state->options->kind);
}

/* Without a capacity, a kind that cannot fold turns each list into a layer. */
static bool
builds_in_parts(const BfAggState *state)
{
	return state->options->capacity == 0 && state->options->kind->fold == NULL;
}

static void
list_to_layer(BfAggState *state,
			  BfStatus (*build)(BfFilter *, const BfHashSource *, const BfHost *))
{
	BfAggFilter *shaped = state->shaped ? state->shaped : start_filter(state);
	BfHashListScan scan;

	allow_more_layers(shaped);
	bf_check(
		build(shaped->filter, bf_hash_list_scan(&scan, &state->list), &shaped->host));
	bf_hash_list_free(&state->list);
	bf_hash_list_init(&state->list, &state->setup->spool, state_context(state));
}

/* Leaves the list empty, with at most one more layer for what did not fit. */
static void
absorb_list(BfAggState *state)
{
	BfAggFilter *shaped = state->shaped;
	BfHashListScan scan;

	if (bf_hash_list_length(&state->list) == 0)
		return;
	if (builds_in_parts(state))
	{
		list_to_layer(state, bf_build_self_sized);
		return;
	}
	allow_more_layers(shaped);
	if (shaped->builder.ceiling > 0)
		bf_builder_init(&shaped->builder, shaped->filter, &shaped->host);
	if (!shaped->builder.full)
		drain_list(state, false);
	shaped->builder.expected_keys = bf_keys_to_plan_for(
		state->options->kind, bf_hash_list_scan(&scan, &state->list), &shaped->host);
	shaped->builder.expected_keys += shaped->builder.expected_keys / 64;
	drain_list(state, true);
}

const BfFilter *
bf_agg_state_pack(BfAggState *state, Size limit)
{
	uint64 size;

	if (state->shaped != NULL)
		flush_batch(state);
	size = bf_hash_list_length(&state->list) * sizeof(uint64_t);
	if (size + (state->shaped ? bf_image_size(state->shaped->filter) : 0) > limit)
	{
		if (builds_in_parts(state) && state->options->kind->exchange != NULL)
			ereport(
				ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("too many keys for a %s bloom filter to size itself in parallel",
					   state->options->kind->name),
				errhint("Give bloom_agg a capacity."));
		if (builds_in_parts(state))
			list_to_layer(state, bf_build_part);
		else if (state->shaped == NULL && state->options->capacity > 0)
			take_shape(state);
		else if (state->shaped == NULL)
		{
			BfLayer layer = bf_plan_foldable_layer(state->options->kind,
												   state->options->error_rate);
			BfAggFilter *shaped = start_filter(state);

			bf_check(bf_append_layer(shaped->filter, &layer, &shaped->host));
		}
		absorb_list(state);
	}
	return state->shaped ? state->shaped->filter : NULL;
}

/* Builds in the current memory context, and leaves the state as it is. */
static void
build_from_list(const BfAggState *state, BfFilter *filter, const BfHost *host)
{
	BfHashListScan scan;
	BfBuilder builder;

	bf_init(filter, state->options->kind, state->options->error_rate);
	if (state->options->capacity == 0)
	{
		bf_check(
			bf_build_self_sized(filter, bf_hash_list_scan(&scan, &state->list), host));
		return;
	}
	bf_builder_init(&builder, filter, host);
	bf_check(bf_builder_start(&builder, &state->options->first_layer));
	add_list(&builder, &state->list, NULL);
}

Datum
bf_agg_state_result(BfAggState *state)
{
	BfHost host = bf_host(CurrentMemoryContext);
	BfAggFilter *shaped = state->shaped;
	BfFilter temporary;
	BfFilter *filter = &temporary;
	Datum result;

	if (shaped == NULL)
		build_from_list(state, filter, &host);
	else
	{
		flush_batch(state);
		if (state->input == &state->list)
			bf_collapse(shaped->filter, &shaped->host);
		absorb_list(state);
		filter = shaped->filter;
		if (state->options->capacity == 0)
			bf_fold_to_fit(filter, &shaped->host);
	}
	if (filter->kind->exchange != NULL || (shaped != NULL && filter->layer_count > 1))
		bf_warn_if_over_target(filter, bf_measure(filter).error_rate);
	if (state->key_type != NULL)
		filter->key_type = *state->key_type;
	result = bf_value_make(filter);
	if (shaped == NULL)
		bf_release(filter, &host);
	return result;
}
