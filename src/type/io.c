/*
 * io.c
 *		The ways in and out of the type: text, binary and bytea.  All carry the
 *		sealed image, and every way in goes through accept_sealed().
 */
#include "postgres.h"

#include "core/format.h"
#include "type/value.h"

#include "libpq/pqformat.h"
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

/* \x, then pairs of hexadecimal digits.  The server's decoder cannot report softly. */
static bool
is_hexadecimal(const char *string)
{
	if (pg_strncasecmp(string, "\\x", 2) != 0)
		return false;
	for (string += 2; *string != '\0';)
	{
		size_t digits = strspn(string, "0123456789abcdefABCDEF");
		size_t spaces = strspn(string + digits, " \t\r\n");

		if (digits % 2 != 0 || digits + spaces == 0)
			return false;
		string += digits + spaces;
	}
	return true;
}

BF_SQL_FUNCTION(bf_sql_in);
Datum
bf_sql_in(PG_FUNCTION_ARGS)
{
	const char *string = PG_GETARG_CSTRING(0);
	size_t length;
	char *bytes;
	Datum result;

	while (scanner_isspace(*string))
		string++;
	if (!is_hexadecimal(string))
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
	length = strlen(string + 2);
	bytes = palloc(length / 2 + 1);
	result =
		accept_sealed(bytes, hex_decode(string + 2, length, bytes),
					  ERRCODE_INVALID_TEXT_REPRESENTATION, BF_ERROR_CONTEXT(fcinfo));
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
	char *string = palloc(2 + 2 * size + 1);

	string[0] = '\\';
	string[1] = 'x';
	string[2 + hex_encode(VARDATA(bytes), size, string + 2)] = '\0';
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
