/*
 * parallel.c
 *		Passing bloom_agg's states between processes, and combining them.
 */
#include "postgres.h"

#include "core/format.h"
#include "key/key.h"
#include "type/agg/agg.h"
#include "type/agg/node.h"
#include "type/value.h"

#include "utils/memutils.h"

/* A row holds at most 1 GB.  The states in it leave this much for its other columns. */
#define TUPLE_RESERVE ((Size) 16 * 1024 * 1024)

/* A serialised state is this, the key type, the filter's image, then the hashes. */
typedef struct Packed
{
	double error_rate;
	uint64 capacity;
	uint32 image_size;
	uint8 kind;
	uint8 key_type_length;
	bool has_rows;
} Packed;

typedef struct CombineSite
{
	BfAggSetup setup;
	BfKeyType key_type;
} CombineSite;

static bytea *
serialize(BfAggState *state, Size limit)
{
	const BfFilter *filter = bf_agg_state_pack(state, limit);
	Packed packed = {.error_rate = state->options->error_rate,
					 .capacity = state->options->capacity,
					 .image_size = filter ? bf_image_size(filter) : 0,
					 .kind = state->options->kind->code,
					 .key_type_length = state->key_type ? state->key_type->length : 0,
					 .has_rows = state->has_rows};
	BfHashListScan scan;
	const BfHashSource *source = bf_hash_list_scan(&scan, &state->list);
	bytea *result =
		bf_value_alloc(sizeof(packed) + packed.key_type_length + packed.image_size +
					   bf_hash_list_bytes(&state->list));
	char *at = VARDATA(result);
	BfHashes hashes;

	memcpy(at, &packed, sizeof(packed));
	at += sizeof(packed);
	if (state->key_type != NULL)
		memcpy(at, state->key_type->codes, packed.key_type_length);
	at += packed.key_type_length;
	if (filter != NULL)
		bf_write_image(filter, (uint8 *) at);
	at += packed.image_size;
	for (; (hashes = source->next(source->state)).count > 0;
		 at += bf_hashes_bytes(hashes))
		memcpy(at, hashes.words, bf_hashes_bytes(hashes));
	Assert(at == (char *) result + VARSIZE(result));
	return result;
}

/* Not strict: only a partial aggregate can see the options of a group with no rows. */
BF_SQL_FUNCTION(bf_sql_agg_serialize);
Datum
bf_sql_agg_serialize(PG_FUNCTION_ARGS)
{
	BfAggState *state;
	Aggref *call;
	int calls;

	bf_agg_context(fcinfo);
	call = bf_agg_serialized_call(fcinfo, &calls);
	state = PG_ARGISNULL(0)
				? bf_agg_empty_state(fcinfo, call, linitial_oid(call->aggargtypes),
									 call->inputcollid)
				: (BfAggState *) PG_GETARG_POINTER(0);
	PG_RETURN_BYTEA_P(serialize(state, (MaxAllocSize - TUPLE_RESERVE) / Max(calls, 1)));
}

/* The result goes straight to the combine function, which reads it in place. */
BF_SQL_FUNCTION(bf_sql_agg_deserialize);
Datum
bf_sql_agg_deserialize(PG_FUNCTION_ARGS)
{
	bf_agg_context(fcinfo);
	PG_RETURN_POINTER(PG_GETARG_BYTEA_PP(0));
}

static CombineSite *
get_site(FunctionCallInfo fcinfo)
{
	CombineSite *site = fcinfo->flinfo->fn_extra;

	if (site == NULL)
	{
		site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(CombineSite));
		site->setup = bf_agg_setup_of(fcinfo);
		fcinfo->flinfo->fn_extra = site;
	}
	return site;
}

/* Each part takes the type of its own first key, and anonymous rows can differ. */
static void
take_key_type(CombineSite *site, const char *codes, uint8 length)
{
	BfKeyType key_type = {.length = length};

	memcpy(key_type.codes, codes, length);
	if (site->key_type.length == 0)
		site->key_type = key_type;
	else if (!bf_key_type_equal(&site->key_type, &key_type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot build one bloom filter from %s keys and %s keys",
					   bf_key_type_name(site->key_type.codes),
					   bf_key_type_name(key_type.codes)),
				errhint("Cast the fields of all rows to the same types."));
}

static BfAggState *
combine(CombineSite *site, MemoryContext context, BfAggState *state, const bytea *other)
{
	const char *at = VARDATA_ANY(other);
	const char *end = at + VARSIZE_ANY_EXHDR(other);
	BfOptions options;
	Packed packed;

	memcpy(&packed, at, sizeof(packed));
	at += sizeof(packed);
	options = (BfOptions){.error_rate = packed.error_rate,
						  .capacity = packed.capacity,
						  .kind = bf_kind_by_code(packed.kind)};

	/* Options that came from no row may be only defaults. */
	if (state == NULL || (packed.has_rows && !state->has_rows))
		state = bf_agg_state_create(&site->setup, context, &options);
	else if (packed.has_rows)
		bf_require_same_options(state->options, &options);
	state->has_rows |= packed.has_rows;

	if (options.kind != state->options->kind)
		return state; /* from no rows, and so empty */

	/* An encoded key type goes with the kind, which can differ between groups. */
	if (bf_has_encoded_keys(options.kind) && state->key_type == NULL)
	{
		BfKeyType *encoded = MemoryContextAlloc(context, sizeof(BfKeyType));

		encoded->length = packed.key_type_length;
		memcpy(encoded->codes, at, encoded->length);
		state->key_type = encoded;
	}
	else if (!bf_has_encoded_keys(options.kind) && packed.key_type_length > 0)
	{
		take_key_type(site, at, packed.key_type_length);
		state->key_type = &site->key_type;
	}
	at += packed.key_type_length;
	if (packed.image_size > 0)
	{
		BfFilter filter;

		bf_value_read_head(&filter, (const uint8 *) at, packed.image_size);
		bf_attach(&filter, (const uint8 *) at);
		bf_agg_state_add_filter(state, &filter);
		at += packed.image_size;
	}
	Assert(at <= end);
	bf_hash_list_append(&state->list, at, end - at);
	return state;
}

BF_SQL_FUNCTION(bf_sql_agg_combine);
Datum
bf_sql_agg_combine(PG_FUNCTION_ARGS)
{
	MemoryContext context = bf_agg_context(fcinfo);
	BfAggState *state = PG_ARGISNULL(0) ? NULL : (BfAggState *) PG_GETARG_POINTER(0);

	if (!PG_ARGISNULL(1))
		state =
			combine(get_site(fcinfo), context, state, (bytea *) PG_GETARG_POINTER(1));
	if (state == NULL)
		PG_RETURN_NULL();
	PG_RETURN_POINTER(state);
}
