/*
 * io.c
 *		The ways in and out of the type: text, binary and bytea.  All carry the
 *		sealed image, and every way in goes through accept_sealed().
 */
#include "postgres.h"

#include "core/format.h"
#include "type/memory.h"
#include "type/value.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "utils/builtins.h"

static Datum
accept_sealed(const char *bytes, size_t size, int sqlstate, struct Node *errors)
{
	BfFilter filter;
	const char *problem = bf_open_sealed(&filter, (const uint8 *) bytes, size);

	if (problem != NULL)
		ereturn(errors, (Datum) 0, errcode(sqlstate), errmsg("invalid bloom filter"),
				errdetail("%s", problem));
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

/* A hexadecimal digit's value plus one, or 0. */
static const uint8 digits[256] = {
	['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,
	['6'] = 7,  ['7'] = 8,  ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
	['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
	['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16};

/*
 * Reads \x and pairs of digits, and returns how many, or -1.  The server's decoder
 * can neither be cancelled nor report softly.
 */
static int64
decode(const char *string, char *bytes)
{
	const uint8 *at = (const uint8 *) string + 2;
	int64 size = 0;

	if (pg_strncasecmp(string, "\\x", 2) != 0)
		return -1;
	while (*at != '\0')
	{
		CHECK_FOR_INTERRUPTS();
		if (digits[at[0]] != 0 && digits[at[1]] != 0)
		{
			bytes[size++] = (char) ((digits[at[0]] - 1) << 4 | (digits[at[1]] - 1));
			at += 2;
		}
		else if (!scanner_isspace((char) *at++))
			return -1;
	}
	return size;
}

BF_SQL_FUNCTION(bf_sql_in);
Datum
bf_sql_in(PG_FUNCTION_ARGS)
{
	const char *string = PG_GETARG_CSTRING(0);
	char *bytes = bf_alloc_large(CurrentMemoryContext, strlen(string) / 2);
	int64 size;
	Datum result;

	while (scanner_isspace(*string))
		string++;
	size = decode(string, bytes);
	if (size < 0)
		ereturn(
			BF_ERROR_CONTEXT(fcinfo), (Datum) 0,
			errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("invalid input syntax for type %s", "bloom"),
			errdetail(
				"A bloom filter is written as \\x and then pairs of hexadecimal digits."),
			*string == '\\'
				? 0
				: errhint(
					  "If this is a key, check the order of the arguments: the filter comes first."));
	result = accept_sealed(bytes, size, ERRCODE_INVALID_TEXT_REPRESENTATION,
						   BF_ERROR_CONTEXT(fcinfo));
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

	return accept_sealed(pq_getmsgbytes(message, size), size,
						 ERRCODE_INVALID_BINARY_REPRESENTATION, NULL);
}

BF_SQL_FUNCTION(bf_sql_from_bytea);
Datum
bf_sql_from_bytea(PG_FUNCTION_ARGS)
{
	bytea *bytes = PG_GETARG_BYTEA_PP(0);

	return accept_sealed(VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes),
						 ERRCODE_INVALID_BINARY_REPRESENTATION, NULL);
}

/* Both the send function and the cast. */
BF_SQL_FUNCTION(bf_sql_to_bytea);
Datum
bf_sql_to_bytea(PG_FUNCTION_ARGS)
{
	PG_RETURN_BYTEA_P(sealed(PG_GETARG_DATUM(0)));
}
