/*
 * encoded.c
 *		Keys of another system's filter, in the bytes that the system would hash.
 */
#include "postgres.h"

#include <math.h>

#include "core/exchange/exchange.h"
#include "core/exchange/printed.h"
#include "key/exchange_hint.h"
#include "key/private.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#define EPOCH_DAYS (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE)

typedef struct EncodedReader
{
	BfKeyReader base;
	const BfKind *kind;
	uint32 seed;
	BfEncoding encoding;
	Oid type;
	BfKeyReader *text;
} EncodedReader;

static inline BfHash
hash_encoded(const EncodedReader *reader, const void *bytes, size_t length)
{
	return bf_hash_encoded(reader->kind, bytes, length, reader->seed);
}

/* Hashes the low `length` bytes of a number. */
static inline BfHash
hash_word(const EncodedReader *reader, uint64 word, size_t length)
{
	uint8 bytes[sizeof(word)];

	Assert(length <= sizeof(word));
	bf_store(bytes, sizeof(word), word);
	return hash_encoded(reader, bytes, length);
}

/*
 * Hashes a key that the system's type cannot hold, and marks it so that it cannot be
 * added.  The filter has no such key, so a probe could use any word, with two
 * exceptions.  Parquet keeps an unsigned integer in the bits of a signed one, so those
 * bits must be the word.  For the other, see unfit_word().
 */
static BfHash
hash_unfit(const EncodedReader *reader, uint64 word)
{
	bool is_narrow = reader->encoding == BF_AS_INT32 && word <= PG_UINT32_MAX;
	BfHash hash = hash_word(reader, word, is_narrow ? 4 : 8);

	hash.second = BF_UNFIT_KEY;
	return hash;
}

/*
 * An infinite timestamp, counted in milliseconds or nanoseconds, is an infinite
 * numeric.  DuckDB writes it as the largest number.
 */
static uint64
unfit_word(BfKeyReader *base, Datum numeric)
{
	uint64 word;

	if (bf_numeric_as_unsigned(numeric, &word))
		return word;
	if (numeric_is_inf(DatumGetNumeric(numeric)))
		return DatumGetFloat8(DirectFunctionCall1(numeric_float8, numeric)) > 0
				   ? PG_INT64_MAX
				   : -PG_INT64_MAX;
	return bf_hash_numeric(numeric);
}

static BfHash
hash_integer(BfKeyReader *base, Datum key)
{
	EncodedReader *reader = (EncodedReader *) base;
	uint8 digits[BF_PRINTED_BYTES];
	int64 value;

	if (reader->type == INT8OID)
		value = DatumGetInt64(key);
	else if (reader->type != NUMERICOID)
		value = reader->type == INT4OID ? DatumGetInt32(key) : DatumGetInt16(key);
	else if (!bf_numeric_as_bigint(key, &value))
		return hash_unfit(reader, unfit_word(base, key));

	if (reader->encoding == BF_AS_DIGITS)
		return hash_encoded(reader, digits, bf_print_integer(value, digits));
	if (reader->encoding == BF_AS_INT32 && value != (int32) value)
		return hash_unfit(reader, value);
	return hash_word(reader, value, reader->encoding == BF_AS_INT32 ? 4 : 8);
}

/* SQL compares a float with any other number as double precision. */
static double
as_double(Oid type, Datum key)
{
	switch (type)
	{
		case INT2OID:
			return DatumGetInt16(key);
		case INT4OID:
			return DatumGetInt32(key);
		case INT8OID:
			return (double) DatumGetInt64(key);
		case NUMERICOID:
			return DatumGetFloat8(DirectFunctionCall1(numeric_float8, key));
		case FLOAT4OID:
			return DatumGetFloat4(key);
		default:
			return DatumGetFloat8(key);
	}
}

/* Parquet hashes a float's bits as they are, while SQL has one zero and one NaN. */
static BfHash
hash_float(BfKeyReader *base, Datum key)
{
	EncodedReader *reader = (EncodedReader *) base;
	double value = as_double(reader->type, key);
	uint64 bits = bf_double_bits(value);
	size_t length = sizeof(float8);
	BfHash hash;

	if (reader->encoding == BF_AS_FLOAT)
	{
		float4 rounded = (float4) value;
		uint32 narrow;

		memcpy(&narrow, &rounded, sizeof(narrow));
		value = rounded;
		bits = narrow;
		length = sizeof(float4);
	}
	hash = hash_word(reader, bits, length);
	if (isnan(value))
		hash.second = BF_ANY_KEY;
	else if (value == 0)
		hash.second =
			hash_word(reader, bits ^ UINT64_C(1) << (8 * length - 1), length).first;
	return hash;
}

static BfHash
hash_varlena(BfKeyReader *base, Datum key)
{
	BfText bytes = bf_varlena_text(key);

	return hash_encoded((EncodedReader *) base, bytes.data, bytes.length);
}

static BfHash
hash_converted_text(BfKeyReader *base, Datum key)
{
	EncodedReader *reader = (EncodedReader *) base;
	BfText utf8 = bf_key_utf8(reader->text, key);

	return hash_encoded(reader, utf8.data, utf8.length);
}

static BfHash
hash_uuid(BfKeyReader *base, Datum key)
{
	return hash_encoded((EncodedReader *) base, DatumGetUUIDP(key)->data, UUID_LEN);
}

static BfHash
hash_uuid_text(BfKeyReader *base, Datum key)
{
	uint8 text[BF_PRINTED_BYTES];

	return hash_encoded((EncodedReader *) base, text,
						bf_print_uuid(DatumGetUUIDP(key)->data, text));
}

/*
 * Parquet counts from 1970, and has no infinities.  DuckDB writes the largest numbers.
 */
static BfHash
hash_date(BfKeyReader *base, Datum key)
{
	DateADT date = DatumGetDateADT(key);

	date = DATE_NOT_FINITE(date) ? Max(date, -PG_INT32_MAX) : date + EPOCH_DAYS;
	return hash_word((EncodedReader *) base, date, sizeof(date));
}

static BfHash
hash_time(BfKeyReader *base, Datum key)
{
	return hash_word((EncodedReader *) base, DatumGetTimeADT(key), sizeof(TimeADT));
}

static BfHash
hash_timestamp(BfKeyReader *base, Datum key)
{
	EncodedReader *reader = (EncodedReader *) base;
	Timestamp given = DatumGetTimestamp(key);
	int64 microseconds = Max(given, -PG_INT64_MAX);

	if (!TIMESTAMP_NOT_FINITE(given) &&
		pg_add_s64_overflow(given, EPOCH_DAYS * USECS_PER_DAY, &microseconds))
		return hash_unfit(reader, given);
	return hash_word(reader, microseconds, sizeof(microseconds));
}

/*
 * For each encoding: our own key type like it, its SQL type, and its hash function.  A
 * SQL type gets the first of its system's encodings that has its code and is wide
 * enough.
 */
static const struct
{
	BfKeyCode code;
	Oid type;
	BfWideHashFunction hash;
} encodings[BF_ENCODINGS] = {
	[BF_AS_INT32] = {BF_KEY_NUMBER, INT4OID, hash_integer},
	[BF_AS_INT64] = {BF_KEY_NUMBER, INT8OID, hash_integer},
	[BF_AS_DIGITS] = {BF_KEY_NUMBER, INT8OID, hash_integer},
	[BF_AS_FLOAT] = {BF_KEY_REAL, FLOAT4OID, hash_float},
	[BF_AS_DOUBLE] = {BF_KEY_DOUBLE, FLOAT8OID, hash_float},
	[BF_AS_UTF8] = {BF_KEY_TEXT, TEXTOID, hash_varlena},
	[BF_AS_BYTES] = {BF_KEY_BYTEA, BYTEAOID, hash_varlena},
	[BF_AS_UUID] = {BF_KEY_UUID, UUIDOID, hash_uuid},
	[BF_AS_UUID_TEXT] = {BF_KEY_UUID, UUIDOID, hash_uuid_text},
	[BF_AS_DATE] = {BF_KEY_DATE, DATEOID, hash_date},
	[BF_AS_TIME] = {BF_KEY_TIME, TIMEOID, hash_time},
	[BF_AS_TIMESTAMP] = {BF_KEY_TIMESTAMP, TIMESTAMPOID, hash_timestamp},
	[BF_AS_TIMESTAMPTZ] = {BF_KEY_TIMESTAMPTZ, TIMESTAMPTZOID, hash_timestamp},
	[BF_AS_NAME] = {BF_KEY_NAME, NAMEOID, hash_converted_text},
	[BF_AS_TEXT_OR_NAME] = {BF_KEY_TEXT_OR_NAME, TEXTOID, hash_converted_text},
	[BF_AS_LEGACY_NAME] = {BF_KEY_LEGACY_NAME, NAMEOID, hash_converted_text},
};

BfKeyCode
bf_described_code(const uint8 *codes)
{
	return codes[0] == BF_KEY_ENCODED ? encodings[codes[BF_ENCODED_AS]].code : codes[0];
}

char *
bf_encoded_type_name(const uint8 *codes)
{
	return format_type_be(encodings[codes[BF_ENCODED_AS]].type);
}

static void
refuse_type(const BfKind *kind, Oid type)
{
	StringInfoData names;

	initStringInfo(&names);
	for (int encoding = 0; encoding < BF_AS_NAME; encoding++)
		if (bf_has_encoding(kind, encoding))
			appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "",
							 format_type_be(encodings[encoding].type));
	ereport(
		ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		errmsg("type %s cannot be a key of a %s bloom filter", format_type_be(type),
			   kind->name),
		type == BPCHAROID
			? errdetail(
				  "Its values are equal with any number of trailing spaces, which the filter tells apart.")
			: errdetail("The types that the format has are %s.", names.data),
		bf_exchange_key_hint(kind, type));
}

void
bf_describe_encoded_key(BfKeyType *key_type, Oid type, Oid collation)
{
	const BfKind *kind = bf_kind_by_code(key_type->codes[BF_ENCODED_KIND]);
	Oid base_type = getBaseType(type);
	int code =
		base_type == NUMERICOID || base_type == BPCHAROID ? 0 : bf_key_code(base_type);

	if (code == BF_KEY_TEXT)
		bf_require_deterministic(collation);
	if (base_type == NAMEOID)
		code = bf_name_code();
	for (int encoding = 0; encoding < BF_ENCODINGS; encoding++)
		if (bf_has_encoding(kind, encoding) && (int) encodings[encoding].code == code &&
			!(encoding == BF_AS_INT32 && base_type == INT8OID))
		{
			key_type->codes[BF_ENCODED_AS] = encoding;
			return;
		}
	refuse_type(kind, base_type);
}

/* The same types go together as for a filter of our own. */
BfKeyReader *
bf_encoded_reader(const uint8 *codes, Oid type, BfKeyReader *native)
{
	const BfKind *kind = bf_kind_by_code(codes[BF_ENCODED_KIND]);
	EncodedReader *reader;

	Assert(codes[0] == BF_KEY_ENCODED && codes[BF_ENCODED_AS] != BF_AS_UNKNOWN);
	if (type == BPCHAROID)
		refuse_type(kind, type);
	reader = palloc(sizeof(EncodedReader));
	reader->encoding = codes[BF_ENCODED_AS];
	reader->base = (BfKeyReader){.wide_hash = encodings[reader->encoding].hash,
								 .never_fails = native->never_fails};
	if (reader->encoding == BF_AS_UTF8 && !bf_reads_plain_utf8(native))
		reader->base.wide_hash = hash_converted_text;
	reader->kind = kind;
	reader->seed = bf_encoded_seed(codes);
	reader->type = type;
	reader->text = native;
	return &reader->base;
}
