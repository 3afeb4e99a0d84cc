/*
 * exchange.c
 *		bloom_import and bloom_export, whole or in the chunks that Redis takes.
 */
#include "postgres.h"

#include "core/budget.h"
#include "core/combine.h"
#include "core/exchange/exchange.h"
#include "core/format.h"
#include "key/key.h"
#include "pg/memory.h"
#include "pg/repeated_call.h"
#include "pg/report.h"
#include "type/mistake.h"
#include "type/options.h"
#include "type/value.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"

/* As BF.SCANDUMP's, which a server with default limits takes back. */
#define CHUNK_BYTES ((size_t) 16 * 1024 * 1024)

/* The header's iterator.  Any other chunk's is this plus the offset of its end. */
#define HEADER_ITERATOR 1

static void
refuse_import(const BfKind *kind, const BfMistake *mistake)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
			errmsg("invalid %s bloom filter", kind->name), bf_errmistake(mistake));
}

/* Returns the size of the header. */
static size_t
open_import(BfFilter *filter, const BfKind *kind, const char *bytes, size_t size)
{
	uint64_t expected;
	BfMistake mistake = {
		bf_import_head(filter, kind, (const uint8 *) bytes, size, &expected)};

	if (mistake.detail != NULL)
	{
		if (expected > 0)
			mistake.detail =
				psprintf("%s It has %zu bytes, and its header describes %llu.",
						 mistake.detail, size, (unsigned long long) expected);
		if (kind == &bf_redis_kind && size < expected)
			mistake.hint =
				"Call BF.SCANDUMP until its iterator is 0, and give every chunk.";
		bf_find_mistake(&mistake, BF_IN_BYTES, kind, bytes, size);
		refuse_import(kind, &mistake);
	}
	bf_check(bf_layer_fits(filter, &(BfLayer){0}) ? BF_OK : BF_TOO_LARGE);
	return (const char *) filter->layers->data - bytes;
}

/* Writes the layers' bits end to end, in the other byte order if the format has it. */
static void
copy_bits(const BfFilter *filter, uint8 *to)
{
	for (int i = 0; i < filter->layer_count; i++)
	{
		bf_exchange_bits(filter->kind, &filter->layers[i], to);
		to += bf_layer_bytes(&filter->layers[i]);
	}
}

static Datum
finish_import(BfFilter *filter, NullableDatum key_type)
{
	struct varlena *value;

	bf_require_value(key_type, "key type");
	bf_describe_named_type(&filter->key_type, DatumGetObjectId(key_type.value));
	bf_forget_names(&filter->key_type); /* the other system cut no key */
	value = bf_value_alloc(bf_image_size(filter));
	bf_write_head(filter, (uint8 *) VARDATA(value));
	copy_bits(filter, (uint8 *) VARDATA(value) + bf_head_size(filter));
	return PointerGetDatum(value);
}

/*
 * NULL bytes give a NULL filter, which may hold any key.  That suits a Parquet column
 * that has no filter.
 */
static Datum
import(PG_FUNCTION_ARGS)
{
	const BfKind *kind = bf_read_format(fcinfo->args[1]);
	const bytea *bytes;
	BfFilter filter;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	bytes = PG_GETARG_BYTEA_PP(0);
	open_import(&filter, kind, VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
	return finish_import(&filter, fcinfo->args[2]);
}

BF_SQL_FUNCTION(bf_sql_import);
Datum
bf_sql_import(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2))
		return import(fcinfo);
	return bf_call_or_recall(import, fcinfo, 2);
}

typedef struct Chunk
{
	int64 iterator;
	const bytea *data;
} Chunk;

static int
compare_chunks(const void *a, const void *b)
{
	int64 first = ((const Chunk *) a)->iterator;
	int64 second = ((const Chunk *) b)->iterator;

	return (first > second) - (first < second);
}

static void
refuse_chunks(const char *problem)
{
	ereport(
		ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
		errmsg("invalid chunks of a redis bloom filter"), errdetail("%s", problem),
		errhint(
			"Give every chunk of one dump, each with the iterator that BF.SCANDUMP returned with it."));
}

/* In order, and without the reply that ends a dump. */
static Chunk *
read_chunks(ArrayType *iterators, ArrayType *data, int *count)
{
	const int64 *iterator = (const int64 *) ARR_DATA_PTR(iterators);
	Datum *values;
	bool *nulls;
	int given;
	Chunk *chunks;

	deconstruct_array(data, BYTEAOID, -1, false, TYPALIGN_INT, &values, &nulls, &given);
	if (given != ArrayGetNItems(ARR_NDIM(iterators), ARR_DIMS(iterators)) ||
		array_contains_nulls(iterators))
		refuse_chunks("The iterators are not as many as the chunks.");
	chunks = palloc(given * sizeof(Chunk));
	*count = 0;
	for (int i = 0; i < given; i++)
	{
		const bytea *chunk = nulls[i] ? NULL : DatumGetByteaPP(values[i]);

		if (chunk != NULL && VARSIZE_ANY_EXHDR(chunk) > 0)
			chunks[(*count)++] = (Chunk){iterator[i], chunk};
		else if (iterator[i] != 0)
			refuse_chunks(psprintf("The chunk with iterator %lld is empty.",
								   (long long) iterator[i]));
	}
	qsort(chunks, *count, sizeof(Chunk), compare_chunks);
	return chunks;
}

/*
 * The header is checked before the iterators.  Chunks that are encoded as text, say,
 * would otherwise be reported as having wrong iterators.
 */
static void
check_first_chunk(const char *bytes, size_t size)
{
	BfFilter filter;
	uint64_t expected;
	BfMistake mistake = {bf_import_head(&filter, &bf_redis_kind, (const uint8 *) bytes,
										size, &expected)};

	/* A header alone is no whole filter, but a sound one describes the rest. */
	if (expected > 0)
		return;
	bf_find_mistake(&mistake, BF_IN_REDIS_CHUNK, &bf_redis_kind, bytes, size);
	refuse_import(&bf_redis_kind, &mistake);
}

/* Redis would leave the bits of a missing chunk clear, and so miss keys. */
BF_SQL_FUNCTION(bf_sql_import_chunks);
Datum
bf_sql_import_chunks(PG_FUNCTION_ARGS)
{
	StringInfoData dump;
	BfFilter filter;
	Chunk *chunks;
	int count;
	int header_size;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();
	chunks = read_chunks(PG_GETARG_ARRAYTYPE_P(0), PG_GETARG_ARRAYTYPE_P(1), &count);
	if (count == 0 || chunks[0].iterator != HEADER_ITERATOR)
		refuse_chunks("The first chunk must be the header, whose iterator is 1.");
	header_size = VARSIZE_ANY_EXHDR(chunks[0].data);
	check_first_chunk(VARDATA_ANY(chunks[0].data), header_size);

	initStringInfo(&dump);
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		appendBinaryStringInfo(&dump, VARDATA_ANY(chunks[i].data),
							   VARSIZE_ANY_EXHDR(chunks[i].data));
		if (chunks[i].iterator != HEADER_ITERATOR + dump.len - header_size)
			refuse_chunks(psprintf(
				"A chunk is missing, repeated or cut short before iterator %lld.",
				(long long) chunks[i].iterator));
	}
	if (open_import(&filter, &bf_redis_kind, dump.data, dump.len) !=
		(size_t) header_size)
		refuse_chunks("The first chunk is not just the header.");
	return finish_import(&filter, fcinfo->args[2]);
}

/* For a format that holds one layer. */
static void
merge_for_export(BfFilter *filter)
{
	BfHost host = bf_host(CurrentMemoryContext);
	int layers = filter->layer_count;
	double rate_before = bf_measure(filter).error_rate;

	if (!bf_flatten(filter, &host))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot export a %s bloom filter of %d layers", filter->kind->name,
				   layers),
			errdetail(
				"A union keeps filters of different shapes side by side, and the format holds one."),
			errhint(
				"Build the filters to be combined with one error rate and one capacity."));
	bf_warn_if_export_is_worse(filter, layers, rate_before);
}

static void
open_export(BfFilter *filter, Datum datum)
{
	bf_value_open(filter, datum);
	if (!bf_can_export(filter->kind))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot export a %s bloom filter", filter->kind->name),
			errdetail(
				"Each system has its own hash, and a filter cannot be converted without its keys."),
			errhint(
				"Build the filter with the kind parquet, guava, spark or redis. For this extension's C and JavaScript libraries, cast it to bytea."));

	/*
	 * No format allows a filter with no bits, so export the empty layer that a first
	 * key would get.
	 */
	if (filter->layer_count == 0)
	{
		BfHost host = bf_host(CurrentMemoryContext);
		BfLayer layer =
			bf_plan_first_layer(filter->kind, filter->target, BF_DEFAULT_CAPACITY);

		bf_check(bf_append_layer(filter, &layer, &host));
	}
}

BF_SQL_FUNCTION(bf_sql_export);
Datum
bf_sql_export(PG_FUNCTION_ARGS)
{
	uint8 header[BF_MAX_EXCHANGE_HEADER];
	size_t header_size;
	BfFilter filter;
	bytea *result;

	open_export(&filter, PG_GETARG_DATUM(0));
	if (filter.layer_count > 1 && bf_cannot_grow(filter.kind))
		merge_for_export(&filter);
	header_size = bf_export_head(&filter, header);
	result =
		bf_value_alloc(header_size + bf_image_size(&filter) - bf_head_size(&filter));
	memcpy(VARDATA(result), header, header_size);
	copy_bits(&filter, (uint8 *) VARDATA(result) + header_size);
	PG_RETURN_BYTEA_P(result);
}

static void
put_chunk(FunctionCallInfo fcinfo, int64 iterator, const uint8 *bytes, size_t size)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	bytea *data = bf_value_alloc(size);
	Datum values[] = {Int64GetDatum(iterator), PointerGetDatum(data)};
	bool nulls[lengthof(values)] = {0};

	CHECK_FOR_INTERRUPTS();
	memcpy(VARDATA(data), bytes, size);
	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	pfree(data);
}

/* A chunk never spans two sub-filters. */
BF_SQL_FUNCTION(bf_sql_export_chunks);
Datum
bf_sql_export_chunks(PG_FUNCTION_ARGS)
{
	uint8 header[BF_MAX_EXCHANGE_HEADER];
	int64 iterator = HEADER_ITERATOR;
	BfFilter filter;

	open_export(&filter, PG_GETARG_DATUM(0));
	if (filter.kind != &bf_redis_kind)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot export a %s bloom filter in chunks", filter.kind->name),
				errhint("Use bloom_export, or build the filter with the kind redis."));
	InitMaterializedSRF(fcinfo, 0);
	put_chunk(fcinfo, iterator, header, bf_export_head(&filter, header));
	for (const BfLayer *layer = filter.layers;
		 layer < filter.layers + filter.layer_count; layer++)
		for (size_t at = 0; at < bf_layer_bytes(layer); at += CHUNK_BYTES)
		{
			size_t size = Min(bf_layer_bytes(layer) - at, CHUNK_BYTES);

			iterator += (int64) size;
			put_chunk(fcinfo, iterator, layer->data + at, size);
		}
	return (Datum) 0;
}
