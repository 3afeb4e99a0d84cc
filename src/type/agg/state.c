/*
 * state.c
 *		What bloom_agg holds for one group.
 */
#include "postgres.h"

#include <math.h>

#include "core/combine.h"
#include "core/format.h"
#include "pg/memory.h"
#include "pg/report.h"
#include "type/agg/state.h"
#include "type/value.h"

#include "utils/memutils.h"

/*
 * Two workers' filters are merged only if the result takes at most this share of the
 * target.  The rest is kept for the filters that are still to come.
 */
#define PARTIAL_MERGE_SHARE 0.5

/* The filter of a state that is filling or gathering. */
typedef struct BfAggFilter
{
	BfHost host;
	BfBuilder builder;
	BfHashArray batch; /* hashes on their way in, while filling */
	BfFilter *filter;  /* with room for one layer, until allow_more_layers() */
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

static void
start_list(BfAggState *state)
{
	bf_hash_list_init(&state->list, state->options->kind, &state->setup->spill_space,
					  state_context(state));
}

BfAggState *
bf_agg_state_create(BfAggSetup *setup, MemoryContext context, const BfOptions *options)
{
	BfAggState *state = MemoryContextAlloc(context, sizeof(BfAggState));

	if (setup->options == NULL)
		setup->options = planned_copy(options, setup->context);
	options = bf_same_options(options, setup->options) ? setup->options
													   : planned_copy(options, context);
	*state = (BfAggState){.stage = BF_AGG_LISTING,
						  .input = &state->list.array,
						  .options = options,
						  .setup = setup};
	start_list(state);
	return state;
}

/* Moves on from listing, with a filter that has no layers yet. */
static BfAggFilter *
start_filter(BfAggState *state, BfAggStage stage)
{
	MemoryContext context = state_context(state);
	BfAggFilter *built = MemoryContextAllocZero(context, sizeof(BfAggFilter));

	Assert(state->stage == BF_AGG_LISTING && stage != BF_AGG_LISTING);
	built->host = bf_host(context);
	built->filter = MemoryContextAlloc(context, BF_FILTER_SIZE(1));
	bf_init(built->filter, state->options->kind, state->options->error_rate);
	bf_builder_init(&built->builder, built->filter, &built->host);
	state->built = built;
	state->stage = stage;
	return built;
}

static void
allow_more_layers(BfAggFilter *built)
{
	built->builder.filter = built->filter = repalloc(built->filter, sizeof(BfFilter));
}

/* The state's filter, ready to be given whole layers. */
static BfAggFilter *
filter_to_gather_in(BfAggState *state)
{
	if (state->stage == BF_AGG_LISTING)
		start_filter(state, BF_AGG_GATHERING);
	allow_more_layers(state->built);
	return state->built;
}

/* Adds the hashes that fit to the filter, and the rest to the list. */
static void
fill(BfAggState *state, BfHashes hashes)
{
	BfHashBuffer space;
	BfHashes left;

	bf_check(bf_fill(&state->built->builder, hashes, &space, &left));
	bf_hash_list_append(&state->list, left.words, bf_hashes_bytes(left));
}

static void
flush_batch(BfAggState *state)
{
	BfHashArray *batch = state->input;

	if (state->stage != BF_AGG_FILLING || batch->used == 0)
		return;
	Assert(batch == &state->built->batch);
	fill(state, bf_hash_array_contents(batch, state->options->kind->width));
	batch->used = 0;
}

/* Moves as much of the list into the filter as fits without a new layer. */
static void
fill_from_list(BfAggState *state)
{
	BfHashList listed = state->list;
	BfHashListScan scan;
	const BfHashSource *source = bf_hash_list_scan(&scan, &listed);
	BfHashes hashes;

	start_list(state);
	while ((hashes = source->next(source->state)).count > 0)
		fill(state, hashes);
	bf_hash_list_free(&listed);
}

/* Adds all of a list to a filter, which grows as it needs to. */
static void
add_list(BfBuilder *builder, const BfHashList *list)
{
	BfHashListScan scan;
	const BfHashSource *source = bf_hash_list_scan(&scan, list);
	BfHashes hashes;

	while ((hashes = source->next(source->state)).count > 0)
		bf_check(bf_add(builder, hashes));
}

static void
clear_list(BfAggState *state)
{
	bf_hash_list_free(&state->list);
	start_list(state);
}

/*
 * The number of keys at which a worker stops filling its filter, and lists the rest.
 * If the capacity proves too low, the workers' filters cannot be merged, and their
 * rates add up.  So each must stay at a few percent of the target.  A layer's rate
 * grows about as its keys to the power of its positions per key.
 */
static uint64
partial_ceiling(const BfOptions *options)
{
	double fill = pow(0.01, 1.0 / bf_layer_positions(&options->first_layer));

	return (uint64) ((double) options->capacity * fill) + 1;
}

/*
 * The words in a batch.  It takes about half the memory of a small filter, so that many
 * groups stay cheap.
 */
static uint32
batch_size(const BfLayer *layer)
{
	return (uint32) Max(Min(bf_layer_bytes(layer) / 32 * 2, BF_BATCH), 16);
}

static void
start_filling(BfAggState *state)
{
	BfAggFilter *built = start_filter(state, BF_AGG_FILLING);

	Assert(state->options->capacity > 0);
	if (bf_grows_by_own_rules(state->options->kind))
		allow_more_layers(built);
	bf_check(bf_builder_start(&built->builder, &state->options->first_layer));
	if (state->setup->partial)
		bf_builder_set_ceiling(&built->builder, partial_ceiling(state->options));
	built->batch.size = batch_size(built->filter->layers);
	built->batch.words =
		MemoryContextAlloc(state_context(state), built->batch.size * sizeof(uint64_t));
	state->input = &built->batch;
	fill_from_list(state);
}

static bool
is_time_to_fill(const BfAggState *state)
{
	const BfKind *kind = state->options->kind;

	if (state->options->capacity == 0)
		return false;
	/* A filter for each partition would cost its size each time, and the rates add. */
	if (state->setup->many_parts)
		return false;
	/* Merging such filters would mean adding every key again. */
	if (state->setup->partial &&
		(!bf_can_merge_bits(kind) || bf_grows_by_own_rules(kind)))
		return false;
	/* One of many groups waits until the filter takes less memory than its list. */
	return !state->setup->many_groups ||
		   bf_hash_list_bytes(&state->list) >=
			   sizeof(BfAggFilter) + BF_FILTER_SIZE(1) +
				   bf_layer_bytes(&state->options->first_layer);
}

void
bf_agg_state_make_room(BfAggState *state)
{
	if (state->stage == BF_AGG_FILLING)
		flush_batch(state);
	else if (state->stage == BF_AGG_LISTING && is_time_to_fill(state))
		start_filling(state);
	else
		bf_hash_list_make_room(&state->list);
	Assert(state->input->used < state->input->size);
}

void
bf_agg_state_add_filter(BfAggState *state, const BfFilter *filter)
{
	BfAggFilter *built = filter_to_gather_in(state);
	BfUnion united;

	bf_union_init(&united, built->filter, &built->host);
	if (state->options->capacity > 0)
		united.share = PARTIAL_MERGE_SHARE;
	bf_check(bf_unite(&united, filter));
	bf_builder_init(&built->builder, built->filter, &built->host);
}

/* Without a capacity, a kind that cannot fold turns each list into a layer. */
static bool
builds_in_parts(const BfAggState *state)
{
	return state->options->capacity == 0 && !bf_can_fold(state->options->kind);
}

static void
list_to_layer(BfAggState *state,
			  BfStatus (*build)(BfFilter *, const BfHashSource *, const BfHost *))
{
	BfAggFilter *built = filter_to_gather_in(state);
	BfHashListScan scan;

	bf_check(
		build(built->filter, bf_hash_list_scan(&scan, &state->list), &built->host));
	clear_list(state);
}

/* Leaves the list empty, with at most one more layer for what did not fit. */
static void
absorb_list(BfAggState *state)
{
	BfAggFilter *built = state->built;
	BfHashListScan scan;

	if (bf_hash_list_bytes(&state->list) == 0)
		return;
	if (builds_in_parts(state))
	{
		list_to_layer(state, bf_build_self_sized);
		return;
	}
	Assert(state->stage != BF_AGG_LISTING);
	allow_more_layers(built);
	if (built->builder.ceiling > 0)
		bf_builder_init(&built->builder, built->filter, &built->host);
	if (!built->builder.full)
		fill_from_list(state);
	built->builder.expected_keys = bf_keys_to_plan_for(
		state->options->kind, bf_hash_list_scan(&scan, &state->list), &built->host);
	built->builder.expected_keys += built->builder.expected_keys / 64;
	add_list(&built->builder, &state->list);
	clear_list(state);
}

/*
 * The number of keys is not known yet, so the layer is the largest, to be folded later.
 */
static void
start_foldable_filter(BfAggState *state)
{
	BfLayer layer =
		bf_plan_foldable_layer(state->options->kind, state->options->error_rate);
	BfAggFilter *built = start_filter(state, BF_AGG_GATHERING);

	bf_check(bf_append_layer(built->filter, &layer, &built->host));
}

/* Moves a list that is too long to send into the filter, which is smaller. */
static void
compact_list(BfAggState *state)
{
	const BfKind *kind = state->options->kind;

	if (builds_in_parts(state))
	{
		if (!bf_can_build_part(kind))
			ereport(
				ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("too many keys for a %s bloom filter to size itself in parallel",
					   kind->name),
				errhint("Give bloom_agg a capacity."));
		list_to_layer(state, bf_build_part);
	}
	else if (state->stage == BF_AGG_LISTING && state->options->capacity > 0)
		start_filling(state);
	else if (state->stage == BF_AGG_LISTING)
		start_foldable_filter(state);
	absorb_list(state);
}

const BfFilter *
bf_agg_state_pack(BfAggState *state, Size limit)
{
	uint64 size;

	flush_batch(state);
	size = bf_hash_list_bytes(&state->list);
	if (state->stage != BF_AGG_LISTING)
		size += bf_image_size(state->built->filter);
	if (size > limit)
		compact_list(state);
	return state->stage != BF_AGG_LISTING ? state->built->filter : NULL;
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
	add_list(&builder, &state->list);
}

/* Brings every key of the state into its filter. */
static BfFilter *
complete_filter(BfAggState *state)
{
	BfAggFilter *built = state->built;

	flush_batch(state);
	if (state->stage == BF_AGG_GATHERING)
		bf_collapse(built->filter, &built->host);
	absorb_list(state);
	if (state->options->capacity == 0)
		bf_fold_to_fit(built->filter, &built->host);
	return built->filter;
}

Datum
bf_agg_state_result(BfAggState *state)
{
	BfHost host = bf_host(CurrentMemoryContext);
	bool is_listing = state->stage == BF_AGG_LISTING;
	BfFilter temporary;
	BfFilter *filter = &temporary;
	Datum result;

	if (is_listing)
		build_from_list(state, filter, &host);
	else
		filter = complete_filter(state);

	/*
	 * Measuring takes a pass over the bits, so do it only where the target is in doubt.
	 */
	if (!bf_keeps_target(filter->kind) || (!is_listing && filter->layer_count > 1))
		bf_warn_if_over_target(filter, bf_measure(filter).error_rate);
	if (state->key_type != NULL)
		filter->key_type = *state->key_type;
	result = bf_value_make(filter);
	if (is_listing)
		bf_release(filter, &host);
	return result;
}
