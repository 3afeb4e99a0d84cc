/*
 * io.c
 *		The ways in and out of the type: text, binary and bytea.  All carry the
 *		sealed image, and every way in goes through accept_sealed().
 */
#include "postgres.h"

#include "core/format.h"
#include "pg/memory.h"
#include "pg/repeated_call.h"
#include "type/mistake.h"
#include "type/text_encoding.h"
#include "type/value.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "utils/builtins.h"

#define SYNTAX_DETAIL                                                                  \
	"A bloom filter is written as \\x and then pairs of hexadecimal digits."

static Datum
accept_sealed(const char *bytes, size_t size, BfWayIn way, struct Node *errors)
{
	BfFilter filter;
	BfMistake mistake = {bf_open_sealed(&filter, (const uint8 *) bytes, size)};

	if (mistake.detail != NULL)
	{
		bf_find_mistake(&mistake, way, NULL, bytes, size);
		ereturn(errors, (Datum) 0,
				errcode(way == BF_IN_BYTES ? ERRCODE_INVALID_BINARY_REPRESENTATION
										   : ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid bloom filter"), bf_errmistake(&mistake));
	}
	return bf_value_make(&filter);
}

static bytea *
sealed(Datum datum)
{
	BfFilter filter;
	struct varlena *value = bf_value_open(&filter, datum);
	size_t size = VARSIZE_ANY_EXHDR(value);
	bytea *result = bf_value_alloc(size + BF_SEAL_BYTES);

	memcpy(VARDATA(result), VARDATA_ANY(value), size);
	bf_seal((uint8 *) VARDATA(result), size);
	if (PointerGetDatum(value) != datum)
		pfree(value);
	return result;
}

static Datum
refuse_syntax(const BfMistake *mistake, struct Node *errors)
{
	ereturn(errors, (Datum) 0, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("invalid input syntax for type %s", "bloom"),
			bf_errmistake(mistake));
}

/* For a text that does not start with \x. */
static Datum
refuse_start(const char *string, struct Node *errors)
{
	BfMistake mistake = {SYNTAX_DETAIL};

	if (*string != '\\')
		mistake.hint =
			"If this is a key, check the order of the arguments: the filter comes first.";
	bf_find_mistake(&mistake, BF_IN_TEXT, NULL, string, strlen(string));
	return refuse_syntax(&mistake, errors);
}

/* For a text in which no pair of digits starts at `stop`. */
static Datum
refuse_digits(const char *string, const char *stop, struct Node *errors)
{
	BfMistake mistake = {
		psprintf("%s There is no such pair at character %zu.", SYNTAX_DETAIL,
				 (size_t) (stop - string) + 1),
		"Check that the text has not been cut short, or broken over lines inside a pair."};

	return refuse_syntax(&mistake, errors);
}

BF_SQL_FUNCTION(bf_sql_in);
Datum
bf_sql_in(PG_FUNCTION_ARGS)
{
	const char *string = PG_GETARG_CSTRING(0);
	const char *stop;
	BfBytes digits;
	char *bytes;
	size_t size;
	Datum result;

	while (scanner_isspace(*string))
		string++;
	if (pg_strncasecmp(string, "\\x", 2) != 0)
		return refuse_start(string, BF_ERROR_CONTEXT(fcinfo));

	digits = (BfBytes){string + 2, strlen(string + 2)};
	bytes = bf_alloc_large(CurrentMemoryContext, digits.size / 2);
	size = bf_decode_hex(digits, bytes, &stop);
	result =
		*stop == '\0'
			? accept_sealed(bytes, size, BF_IN_DECODED_TEXT, BF_ERROR_CONTEXT(fcinfo))
			: refuse_digits(PG_GETARG_CSTRING(0), stop, BF_ERROR_CONTEXT(fcinfo));
	pfree(bytes);
	return result;
}

/* Always hexadecimal, whatever bytea_output says, so that it is immutable. */
BF_SQL_FUNCTION(bf_sql_out);
Datum
bf_sql_out(PG_FUNCTION_ARGS)
{
	bytea *bytes = sealed(PG_GETARG_DATUM(0));
	size_t size = VARSIZE(bytes) - VARHDRSZ;
	char *string = bf_alloc_large(CurrentMemoryContext, 2 + 2 * size + 1);

	string[0] = '\\';
	string[1] = 'x';
	for (size_t at = 0; at < size; at += BF_PIECE)
	{
		CHECK_FOR_INTERRUPTS();
		hex_encode(VARDATA(bytes) + at, Min(size - at, BF_PIECE), string + 2 + 2 * at);
	}
	string[2 + 2 * size] = '\0';
	pfree(bytes);
	PG_RETURN_CSTRING(string);
}

BF_SQL_FUNCTION(bf_sql_recv);
Datum
bf_sql_recv(PG_FUNCTION_ARGS)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int size = message->len - message->cursor;

	return accept_sealed(pq_getmsgbytes(message, size), size, BF_IN_BYTES, NULL);
}

static Datum
from_bytea(PG_FUNCTION_ARGS)
{
	bytea *bytes = PG_GETARG_BYTEA_PP(0);

	return accept_sealed(VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes), BF_IN_BYTES,
						 NULL);
}

BF_SQL_FUNCTION(bf_sql_from_bytea);
Datum
bf_sql_from_bytea(PG_FUNCTION_ARGS)
{
	return bf_call_or_recall(from_bytea, fcinfo, 1);
}

/* Both the send function and the cast. */
BF_SQL_FUNCTION(bf_sql_to_bytea);
Datum
bf_sql_to_bytea(PG_FUNCTION_ARGS)
{
	PG_RETURN_BYTEA_P(sealed(PG_GETARG_DATUM(0)));
}
