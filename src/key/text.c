/*
 * text.c
 *		Hashes of text and citext: as UTF-8, whatever the database's encoding.
 */
#include "postgres.h"

#include "key/private.h"

#include "catalog/namespace.h"
#include "catalog/pg_collation.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/formatting.h"
#include "utils/memutils.h"

#define SHORT_KEY 512

typedef struct TextReader
{
	BfKeyReader base;
	BfKeyCode code;
	Oid type;
	FmgrInfo to_utf8; /* fn_oid is 0 if the encoding has no conversion */
} TextReader;

static uint64
hash_utf8_text(BfKeyReader *reader, Datum key)
{
	BfText string = bf_varlena_text(key);

	return bf_hash_text(string.data, string.length);
}

static bool
is_ascii(BfText string)
{
	unsigned char all = 0;

	for (size_t i = 0; i < string.length; i++)
		all |= (unsigned char) string.data[i];
	return !IS_HIGHBIT_SET(all);
}

bool
bf_surely_has_utf8(const uint8 *codes, Oid type, Datum key)
{
	Assert(codes[0] != BF_KEY_ROW && codes[0] != BF_KEY_ENCODED);
	return GetDatabaseEncoding() == PG_UTF8 || GetDatabaseEncoding() == PG_LATIN1 ||
		   !bf_is_string_code(codes[0]) ||
		   is_ascii(bf_datum_text(key, bf_is_cstring_type(type)));
}

static BfText
as_utf8(TextReader *reader, BfText string)
{
	char *converted;

	if (GetDatabaseEncoding() == PG_UTF8 || is_ascii(string))
		return string;

	/*
	 * SQL_ASCII has no conversion, and the server then checks that the key is valid
	 * UTF-8.  Other bytes would not keep their meaning in a restore into another
	 * encoding.
	 */
	if (!OidIsValid(reader->to_utf8.fn_oid))
	{
		converted = pg_server_to_any(string.data, (int) string.length, PG_UTF8);
		return converted == string.data
				   ? string
				   : bf_datum_text(CStringGetDatum(converted), true);
	}
	converted = MemoryContextAllocHuge(CurrentMemoryContext,
									   string.length * MAX_CONVERSION_GROWTH + 1);
	FunctionCall6(&reader->to_utf8, Int32GetDatum(GetDatabaseEncoding()),
				  Int32GetDatum(PG_UTF8), CStringGetDatum(string.data),
				  CStringGetDatum(converted), Int32GetDatum((int32) string.length),
				  BoolGetDatum(false));
	return bf_datum_text(CStringGetDatum(converted), true);
}

/* citext folds with the database's collation, whatever the column's is. */
static BfText
fold_case(BfText string)
{
	char *lowered = str_tolower(string.data, string.length, DEFAULT_COLLATION_OID);

	return bf_datum_text(CStringGetDatum(lowered), true);
}

int
bf_name_code(void)
{
	return GetDatabaseEncoding() == PG_UTF8 ? BF_KEY_NAME : BF_KEY_LEGACY_NAME;
}

static void
refuse_long_key(const char *detail, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
			errmsg("key is too long for this bloom filter of names"),
			errdetail_internal("%s", detail), errhint("%s", hint));
}

/* The filter does not say how many bytes a character took where it was built. */
static BfText
as_legacy_name(TextReader *reader, BfText string)
{
	if (string.length >= NAMEDATALEN && pg_database_encoding_max_length() > 1 &&
		!is_ascii(string))
		refuse_long_key(
			"The filter was built in an encoding other than UTF8, where the key may be cut at another character.",
			"Build the filter from the names cast to text, or in a UTF8 database.");
	string.length = Min(string.length, NAMEDATALEN - 1);
	return as_utf8(reader, string);
}

/*
 * SQL cuts a literal to a name's length before comparing it with a name, so a filter of
 * names cuts its keys too.  A filter of text does not.  The union of the two would have
 * to look for a long key both ways, and so refuses it.
 */
static BfText
as_name(TextReader *reader, BfText string)
{
	BfText utf8;

	while (reader->type == BPCHAROID && string.length > 0 &&
		   string.data[string.length - 1] == ' ')
		string.length--;
	if (reader->code == BF_KEY_LEGACY_NAME)
		return as_legacy_name(reader, string);
	utf8 = as_utf8(reader, string);
	if (reader->code == BF_KEY_TEXT_OR_NAME &&
		Max(string.length, utf8.length) >= NAMEDATALEN)
		refuse_long_key(
			"The filter also has text keys. A long key is cut to equal a name, but not to equal text.",
			"Build the filters that you combine from keys of one of these types.");
	if (utf8.length >= NAMEDATALEN)
		utf8.length = pg_encoding_mbcliplen(PG_UTF8, utf8.data, (int) utf8.length,
											NAMEDATALEN - 1);
	return utf8;
}

BfText
bf_key_utf8(BfKeyReader *base, Datum key)
{
	TextReader *reader = (TextReader *) base;
	BfText string = bf_datum_text(key, bf_is_cstring_type(reader->type));

	if (reader->code == BF_KEY_CITEXT)
		return as_utf8(reader, fold_case(string));
	return reader->code == BF_KEY_TEXT ? as_utf8(reader, string)
									   : as_name(reader, string);
}

static uint64
hash_any_text(BfKeyReader *reader, Datum key)
{
	BfText string = bf_key_utf8(reader, key);

	return bf_hash_text(string.data, string.length);
}

bool
bf_reads_plain_utf8(const BfKeyReader *reader)
{
	return reader->hash == hash_utf8_text;
}

/* Whether A to Z fold to a to z.  In Turkish, I folds to a letter with no dot. */
static bool
folds_ascii_plainly(void)
{
	static const char capitals[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

	return strcmp(fold_case(bf_datum_text(CStringGetDatum(capitals), true)).data,
				  "abcdefghijklmnopqrstuvwxyz") == 0;
}

/* Folds short ASCII keys itself, as the server takes ten times as long as the hash. */
static uint64
hash_plain_citext(BfKeyReader *base, Datum key)
{
	BfText string = bf_datum_text(key, bf_is_cstring_type(((TextReader *) base)->type));
	char lowered[SHORT_KEY];

	if (string.length > sizeof(lowered) || !is_ascii(string))
		return hash_any_text(base, key);
	for (size_t i = 0; i < string.length; i++)
		lowered[i] =
			(char) (string.data[i] +
					(string.data[i] >= 'A' && string.data[i] <= 'Z' ? 'a' - 'A' : 0));
	return bf_hash_text(lowered, string.length);
}

BfKeyReader *
bf_text_reader(BfKeyCode code, Oid type)
{
	TextReader *reader = palloc0(sizeof(TextReader));
	bool is_utf8 = GetDatabaseEncoding() == PG_UTF8;
	Oid conversion = is_utf8
						 ? InvalidOid
						 : FindDefaultConversionProc(GetDatabaseEncoding(), PG_UTF8);

	Assert(bf_is_string_code(code));
	reader->base.hash = hash_any_text;
	if (code == BF_KEY_TEXT && is_utf8 && !bf_is_cstring_type(type))
		reader->base.hash = hash_utf8_text;
	else if (code == BF_KEY_CITEXT && folds_ascii_plainly())
		reader->base.hash = hash_plain_citext;
	reader->base.never_fails = is_utf8 && (code == BF_KEY_TEXT || code == BF_KEY_NAME);
	reader->code = code;
	reader->type = type;
	if (OidIsValid(conversion))
		fmgr_info(conversion, &reader->to_utf8);
	return &reader->base;
}

/* Unicode's first two planes, less the ideographs, surrogates and private use. */
static void
append_unicode_letters(StringInfo sample)
{
	static const pg_wchar ranges[][2] = {
		{1, 0x33FF}, {0xA000, 0xABFF}, {0xFB00, 0x1FFFF}};
	unsigned char utf8[MAX_MULTIBYTE_CHAR_LEN];

	for (size_t i = 0; i < lengthof(ranges); i++)
		for (pg_wchar letter = ranges[i][0]; letter <= ranges[i][1]; letter++)
		{
			unicode_to_utf8(letter, utf8);
			appendBinaryStringInfo(sample, (char *) utf8, pg_utf_mblen(utf8));
		}
}

/*
 * The other multibyte encodings are EUC's, with their cased letters in rows A3 to A7.
 */
static void
append_legacy_letters(StringInfo sample)
{
	bool single_byte = pg_database_encoding_max_length() == 1;

	for (int byte = 1; byte <= (single_byte ? 0xFF : 0x7F); byte++)
		appendStringInfoChar(sample, (char) byte);
	if (single_byte)
		return;
	for (int row = 0xA3; row <= 0xA7; row++)
		for (int cell = 0xA1; cell <= 0xF1; cell++)
		{
			char letter[2] = {(char) row, (char) cell};
			wchar_t wide;

			if (pg_verifymbstr(letter, 2, true) && mbtowc(&wide, letter, 2) == 2)
				appendBinaryStringInfo(sample, letter, 2);
		}
}

/*
 * The fingerprint is taken by folding every letter.  The locale's name would not do:
 * different locales fold alike, and one locale can change with its library.  It is 0 if
 * only A to Z change, so that such a filter can be used in every encoding.
 */
uint64
bf_case_folding(void)
{
	static bool known;
	static uint64 fingerprint;

	if (!known)
	{
		StringInfoData sample;
		BfText folded;
		char *ascii_folded;

		/* A final sigma, and an I before a combining dot, depend on their context. */
		initStringInfo(&sample);
		if (GetDatabaseEncoding() == PG_UTF8)
		{
			appendStringInfoString(&sample, "\xCE\x91\xCE\xA3 I\xCC\x87 ");
			append_unicode_letters(&sample);
		}
		else
			append_legacy_letters(&sample);

		folded = fold_case((BfText){sample.data, sample.len});
		ascii_folded = asc_tolower(sample.data, sample.len);
		if (strcmp(folded.data, ascii_folded) != 0)
			fingerprint = bf_hash_next(GetDatabaseEncoding(),
									   bf_hash_bytes(folded.data, folded.length));
		known = true;
		pfree(unconstify(char *, folded.data));
		pfree(ascii_folded);
		pfree(sample.data);
	}
	return fingerprint;
}
