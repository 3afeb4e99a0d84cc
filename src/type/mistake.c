/*
 * mistake.c
 *		What an input really is, once it has been refused as a filter.
 *
 * Most refused input is a sound filter that was encoded as text on its way, or was
 * given to the wrong function.  A complaint about its first byte would not help.  So
 * this takes the encodings off one by one, sees what is inside, and writes the SQL that
 * would read it.  It only words errors: no input is accepted on a guess.
 */
#include "postgres.h"

#include "core/exchange/exchange.h"
#include "core/format.h"
#include "type/mistake.h"
#include "type/text_encoding.h"

#include "mb/pg_wchar.h"

/* Enough for the longest header, even when it has been encoded twice. */
#define SAMPLE_BYTES ((size_t) 16 * BF_MAX_EXCHANGE_HEADER)
#define MOST_ENCODINGS 3

/* Fewer bytes than this can look like text by chance. */
#define LEAST_TEXT 8

/* The header of CF.SCANDUMP, which some releases follow with eight more bytes. */
#define CUCKOO_HEADER_BYTES 38

#define RAW_BYTES_HINT "Send the bytes themselves, as a parameter of type bytea."
#define DECOMPRESS_HINT "Decompress it first."
#define SCANDUMP_HINT "Give the replies to BF.SCANDUMP to bloom_import_chunks."

/* The input, after some encodings have been taken off. */
typedef struct Content
{
	BfBytes bytes;
	bool is_whole;
	const char *encodings;  /* those taken off, as a phrase, or NULL */
	const char *expression; /* SQL that gives this from the input */
	bool is_text;           /* the expression's type is text, and not bytea */
} Content;

#define MARK(literal) (literal), sizeof(literal) - 1, false
#define TEXT_MARK(literal) (literal), sizeof(literal) - 1, true

/* What is no filter, and is known by its first bytes. */
static const struct
{
	const char *mark;
	size_t length;
	bool starts_text;
	const char *name;
	const char *hint;
} marks[] = {
	{MARK("PAR1"), "a whole Parquet file",
	 "Give bloom_import the bloom_filter_length bytes at a column's bloom_filter_offset."},
	{MARK("PARE"), "an encrypted Parquet file", NULL},
	{MARK("\xac\xed\x00\x05"), "the output of Java's ObjectOutputStream",
	 "Call the filter's writeTo method with a plain stream, such as a ByteArrayOutputStream, and give those bytes to bloom_import."},
	{TEXT_MARK("[B@"), "the name of a Java array, not its bytes",
	 "Send the array with setBytes."},
	{TEXT_MARK("b'"), "Python's printed form of bytes", RAW_BYTES_HINT},
	{TEXT_MARK("b\""), "Python's printed form of bytes", RAW_BYTES_HINT},
	{TEXT_MARK("<memory at "), "the name of a Python memoryview, not its bytes",
	 RAW_BYTES_HINT},
	{TEXT_MARK("{\"type\":\"Buffer\""), "a Node.js Buffer as JSON", RAW_BYTES_HINT},
	{MARK("\x80\x04\x95"), "a Python pickle", RAW_BYTES_HINT},
	{MARK("\x80\x05\x95"), "a Python pickle", RAW_BYTES_HINT},
	{MARK("\x1f\x8b\x08"), "compressed with gzip", DECOMPRESS_HINT},
	{MARK("\x28\xb5\x2f\xfd"), "compressed with Zstandard", DECOMPRESS_HINT},
	{MARK("\x04\x22\x4d\x18"), "compressed with LZ4", DECOMPRESS_HINT},
	{MARK("PK\x03\x04"), "a ZIP archive", DECOMPRESS_HINT},
	{MARK("REDIS00"), "a Redis database file", SCANDUMP_HINT},
	/* A module's value, and then the module's name at six bits to a letter. */
	{MARK("\x07\x81\x30\x16\xe5\xa2\x89"), "the reply to Redis's DUMP", SCANDUMP_HINT},
	{MARK("\x07\x81\x6e\x5a\x28\x99\xf9"), "the reply to DUMP for a Valkey filter",
	 "Valkey's filters cannot be read. Build the filter from its keys."},
};

static bool
is_plain_text(BfBytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		if ((bytes.data[i] < ' ' || bytes.data[i] > '~') && bytes.data[i] != '\n' &&
			bytes.data[i] != '\r' && bytes.data[i] != '\t')
			return false;
	return true;
}

/* Returns false if the bytes are no filter's.  *format is NULL for a bloom value. */
static bool
find_format(const Content *content, const BfKind **format)
{
	const uint8 *bytes = (const uint8 *) content->bytes.data;
	size_t size = content->bytes.size;

	*format = NULL;
	/* No filter is text, though an escaped one starts with the signature. */
	if (is_plain_text(content->bytes))
		return false;
	if (bf_has_signature(bytes, size))
		return true;
	for (const BfKind *const *kind = bf_exchange_kinds; *kind != NULL; kind++)
	{
		BfFilter filter;
		uint64_t expected;

		bf_import_head(&filter, *kind, bytes, size, &expected);
		/* Guava's header is so short that others can pass for it, but for the size. */
		if (*kind == &bf_guava_kind && content->is_whole ? expected == size
														 : expected > 0)
		{
			*format = *kind;
			return true;
		}
	}
	return false;
}

static const char *
format_name(const BfKind *format)
{
	return format ? psprintf("a filter in the %s format", format->name)
				  : "a bloom value";
}

static const char *
describe(const Content *content, const char *name)
{
	return content->encodings
			   ? psprintf("The input is %s, written as %s.", name, content->encodings)
			   : psprintf("The input is %s.", name);
}

static const char *
reading_hint(const Content *content, BfWayIn way, const BfKind *format)
{
	if (format == NULL && content->encodings != NULL && way == BF_IN_BYTES)
		return psprintf(
			"Read it with %s::bloom. For a client to get a filter's bytes rather than text, select f::bytea.",
			content->expression);
	if (format == NULL)
		return psprintf("Read it with %s::bloom.", content->expression);
	if (format == &bf_redis_kind && way == BF_IN_REDIS_CHUNK)
		return psprintf("Decode each chunk with %s.", content->expression);
	return psprintf(
		"Read it with bloom_import(%s, '%s', key_type), naming the type of the keys that the other system hashed.",
		content->expression, format->name);
}

static bool
find_mark(BfMistake *mistake, const Content *content)
{
	/* A word such as PARENT starts no file. */
	bool is_text = content->is_text || is_plain_text(content->bytes);

	for (size_t i = 0; i < lengthof(marks); i++)
		if (marks[i].starts_text == is_text && content->bytes.size >= marks[i].length &&
			memcmp(content->bytes.data, marks[i].mark, marks[i].length) == 0)
		{
			*mistake = (BfMistake){describe(content, marks[i].name), marks[i].hint};
			return true;
		}
	return false;
}

/* Looks for a filter or a mark, under at most this many more encodings. */
static bool
look_inside(BfMistake *mistake, const Content *content, BfWayIn way, int depth)
{
	const char *as_text =
		content->is_text ? content->expression
						 : psprintf("convert_from(%s, 'UTF8')", content->expression);
	const BfKind *format;

	for (const BfTextEncoding *encoding = bf_text_encodings;
		 depth > 0 && encoding->name != NULL; encoding++)
	{
		Content inner = {.is_whole = content->is_whole};

		if (!encoding->decode(content->bytes, &inner.bytes))
			continue;
		inner.encodings =
			content->encodings
				? psprintf("%s and then as %s", encoding->name, content->encodings)
				: encoding->name;
		inner.expression = encoding->expression(as_text, content->bytes);
		if (look_inside(mistake, &inner, way, depth - 1))
			return true;
	}
	if (content->is_text || !find_format(content, &format))
		return find_mark(mistake, content);
	*mistake = (BfMistake){describe(content, format_name(format)),
						   reading_hint(content, way, format)};
	return true;
}

/*
 * A filter's bits are next to never valid UTF-8.  Bytes that went through a string are,
 * with each high byte either replaced or taken for a Latin-1 letter.
 */
static bool
was_converted_to_utf8(BfBytes bytes)
{
	const uint8 *data = (const uint8 *) bytes.data;
	int replaced = 0;
	int latin = 0;
	int length;

	for (size_t at = 0; at < bytes.size; at += length)
	{
		length = pg_utf_mblen(data + at);
		if (at + length > bytes.size)
			break;
		if (!pg_utf8_islegal(data + at, length))
			return false;
		replaced += length == 3 && memcmp(data + at, "\xef\xbf\xbd", 3) == 0;
		latin += data[at] == 0xC2 || data[at] == 0xC3;
	}
	return replaced > 0 || latin > 1;
}

/* For bytes that hold nothing else that has a name. */
static bool
find_damage(BfMistake *mistake, const Content *content, BfWayIn way)
{
	size_t size = content->bytes.size;

	if (was_converted_to_utf8(content->bytes))
		*mistake = (BfMistake){
			"The input has been converted to UTF-8 as if it were text, which changed its bytes.",
			"Keep a filter out of strings. " RAW_BYTES_HINT};
	else if (size >= LEAST_TEXT && is_plain_text(content->bytes))
		*mistake = (BfMistake){
			"The input is text, not the bytes of a filter.",
			"Use decode for base64 or hexadecimal text, and pg_read_binary_file for a file on the server."};
	else if (way == BF_IN_REDIS_CHUNK &&
			 (size == CUCKOO_HEADER_BYTES || size == CUCKOO_HEADER_BYTES + 8))
		*mistake = (BfMistake){
			"The first chunk has the size of the header that CF.SCANDUMP gives.",
			"Redis's cuckoo filters cannot be read. Build the filter from its keys."};
	else
		return false;
	return true;
}

bool
bf_find_mistake(BfMistake *mistake, BfWayIn way, const BfKind *format,
				const char *bytes, size_t size)
{
	Content content = {.bytes = {bytes, Min(size, SAMPLE_BYTES)},
					   .is_whole = size <= SAMPLE_BYTES,
					   .expression =
						   way == BF_IN_DECODED_TEXT ? "input::bytea" : "input",
					   .is_text = way == BF_IN_TEXT};
	const BfKind *found;
	bool is_as_wanted;

	if (way == BF_IN_TEXT)
		return look_inside(mistake, &content, way, MOST_ENCODINGS);

	is_as_wanted = find_format(&content, &found) && found == format;
	return (!is_as_wanted && look_inside(mistake, &content, way, MOST_ENCODINGS)) ||
		   find_damage(mistake, &content, way);
}

int
bf_errmistake(const BfMistake *mistake)
{
	errdetail("%s", mistake->detail);
	return mistake->hint ? errhint("%s", mistake->hint) : 0;
}
