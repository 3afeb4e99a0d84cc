/*
 * parse.c
 *		Text given to a filter of another type, which is read as that type.
 *		Drivers send parameters untyped, and an untyped key becomes text.
 */
#include "postgres.h"

#include "key/private.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "parser/scansup.h"
#include "utils/lsyscache.h"

typedef struct ParsingReader
{
	BfKeyReader base;
	const uint8 *codes;
	bool is_cstring;
	FmgrInfo input;
	Oid type;
	int32 typmod;
	BfKeyReader *typed;
} ParsingReader;

char *
bf_trimmed_copy(const char *string, size_t length)
{
	while (length > 0 && scanner_isspace(string[length - 1]))
		length--;
	for (; length > 0 && scanner_isspace(*string); length--)
		string++;
	return pnstrdup(string, length);
}

/*
 * Some drivers send raw bytes for an untyped parameter.  bytea's input function would
 * take a backslash among them for an escape, and so read another key.
 */
static void
refuse_escapes(const char *string)
{
	if (strncmp(string, "\\x", 2) != 0 && strchr(string, '\\') != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("key with a backslash could be raw or escaped bytes"),
				errhint("Cast the key to bytea, or write it in hexadecimal."));
}

static void
parsing_context(void *reader)
{
	errcontext("text key for a bloom filter of %s keys",
			   bf_key_type_name(((ParsingReader *) reader)->codes));
}

static Datum
parse(ParsingReader *reader, Datum key)
{
	BfKeyCode code = bf_described_code(reader->codes);
	BfText given = bf_datum_text(key, reader->is_cstring);
	ErrorContextCallback context = {error_context_stack, parsing_context, reader};
	char *string;
	Datum value;

	/* Only in a bytea is white space part of the value. */
	string = code == BF_KEY_BYTEA ? pnstrdup(given.data, given.length)
								  : bf_trimmed_copy(given.data, given.length);
	error_context_stack = &context;
	if (code == BF_KEY_BYTEA)
		refuse_escapes(string);
	bf_require_unambiguous_time(code, string);
	value = InputFunctionCall(&reader->input, string, reader->type, reader->typmod);
	error_context_stack = context.previous;
	return value;
}

static uint64
hash_parsed(BfKeyReader *base, Datum key)
{
	ParsingReader *reader = (ParsingReader *) base;

	return bf_hash_key(reader->typed, parse(reader, key));
}

static BfHash
hash_parsed_wide(BfKeyReader *base, Datum key)
{
	ParsingReader *reader = (ParsingReader *) base;

	return bf_read_hash(reader->typed, parse(reader, key));
}

/* A row is split into text fields, and each of those is then read by these rules. */
static int32
row_of_text(int fields)
{
	TupleDesc row_type = CreateTemplateTupleDesc(fields);

	for (int i = 1; i <= fields; i++)
		TupleDescInitEntry(row_type, (AttrNumber) i, NULL, TEXTOID, -1, 0);
	return BlessTupleDesc(row_type)->tdtypmod;
}

BfKeyReader *
bf_parsing_reader(const uint8 *codes, bool is_cstring)
{
	ParsingReader *reader = palloc0(sizeof(ParsingReader));
	BfKeyCode code = bf_described_code(codes);
	Oid input;
	Oid input_parameter;

	Assert(!bf_is_string_code(code));
	if (codes[0] == BF_KEY_ENCODED)
		reader->base.wide_hash = hash_parsed_wide;
	else
		reader->base.hash = hash_parsed;
	reader->codes = codes;
	reader->is_cstring = is_cstring;
	reader->type = bf_key_family(code)->members[0].type;
	reader->typmod =
		codes[0] == BF_KEY_ROW ? row_of_text(bf_described_fields(codes)) : -1;
	reader->typed = bf_key_reader(codes, reader->type, InvalidOid, BF_TO_PROBE);
	getTypeInputInfo(reader->type, &input, &input_parameter);
	Assert(input_parameter == reader->type);
	fmgr_info(input, &reader->input);
	return &reader->base;
}

Datum
bf_parse_key(const uint8 *codes, Datum string, Oid *type)
{
	ParsingReader *reader = (ParsingReader *) bf_parsing_reader(codes, false);

	*type = reader->type;
	return parse(reader, string);
}
