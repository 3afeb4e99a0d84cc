/*
 * text_encoding.c
 *		The ways in which programs write bytes as text.
 *
 * The server's decoders can neither be cancelled nor fail softly, and they refuse a
 * text that is cut short.
 */
#include "postgres.h"

#include "type/text_encoding.h"

#include "miscadmin.h"
#include "parser/scansup.h"

/* A hexadecimal digit's value plus one, or 0. */
static const uint8 digits[256] = {
	['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,
	['6'] = 7,  ['7'] = 8,  ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
	['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
	['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16};

size_t
bf_decode_hex(BfBytes text, char *bytes, const char **stop)
{
	const uint8 *at = (const uint8 *) text.data;
	const uint8 *end = at + text.size;
	size_t size = 0;

	while (at < end)
	{
		CHECK_FOR_INTERRUPTS();
		if (at + 1 < end && digits[at[0]] != 0 && digits[at[1]] != 0)
		{
			bytes[size++] = (char) ((digits[at[0]] - 1) << 4 | (digits[at[1]] - 1));
			at += 2;
		}
		else if (scanner_isspace((char) *at))
			at++;
		else
			break;
	}
	*stop = (const char *) at;
	return size;
}

static bool
decode_hex_after(const char *prefix, BfBytes text, BfBytes *bytes)
{
	size_t skipped = strlen(prefix);
	const char *stop;
	char *decoded;

	if (text.size <= skipped || pg_strncasecmp(text.data, prefix, skipped) != 0)
		return false;
	decoded = palloc(text.size / 2);
	bytes->data = decoded;
	bytes->size = bf_decode_hex((BfBytes){text.data + skipped, text.size - skipped},
								decoded, &stop);
	return stop >= text.data + text.size - 1;
}

static bool
decode_bare_hex(BfBytes text, BfBytes *bytes)
{
	return decode_hex_after("", text, bytes);
}

static bool
decode_bytea_hex(BfBytes text, BfBytes *bytes)
{
	return decode_hex_after("\\x", text, bytes);
}

static bool
decode_copy_hex(BfBytes text, BfBytes *bytes)
{
	return decode_hex_after("\\\\x", text, bytes);
}

static bool
decode_0x_hex(BfBytes text, BfBytes *bytes)
{
	return decode_hex_after("0x", text, bytes);
}

static char *
hex_expression(const char *sql, BfBytes text)
{
	size_t prefix = 0;

	for (size_t i = 0; i < Min(text.size, 3); i++)
		if (text.data[i] == 'x' || text.data[i] == 'X')
			prefix = i + 1;
	if (prefix > 0)
		sql = psprintf("substr(%s, %zu)", sql, prefix + 1);
	return psprintf("decode(%s, 'hex')", sql);
}

/* Also in the alphabet for URLs, and without its padding. */
static bool
decode_base64(BfBytes text, BfBytes *bytes)
{
	static const char alphabet[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char *decoded = palloc(text.size);
	uint32 pending = 0;
	int pending_bits = 0;

	*bytes = (BfBytes){decoded, 0};
	for (size_t i = 0; i < text.size && text.data[i] != '='; i++)
	{
		int letter = text.data[i] == '-'   ? '+'
					 : text.data[i] == '_' ? '/'
										   : text.data[i];
		const char *digit = memchr(alphabet, letter, sizeof(alphabet) - 1);

		if (scanner_isspace(text.data[i]))
			continue;
		if (digit == NULL)
			return false;
		pending = pending << 6 | (uint32) (digit - alphabet);
		pending_bits += 6;
		if (pending_bits >= 8)
		{
			pending_bits -= 8;
			decoded[bytes->size++] = (char) (pending >> pending_bits);
		}
	}
	return true;
}

/* The server's decoder takes only the standard alphabet, with its padding. */
static char *
base64_expression(const char *sql, BfBytes text)
{
	size_t letters = 0;

	for (size_t i = 0; i < text.size; i++)
		letters += !scanner_isspace(text.data[i]);
	if (memchr(text.data, '-', text.size) || memchr(text.data, '_', text.size) ||
		(letters % 4 != 0 && letters == text.size))
		sql = psprintf("rpad(translate(%s, '-_', '+/'), (length(%s) + 3) / 4 * 4, '=')",
					   sql, sql);
	return psprintf("decode(%s, 'base64')", sql);
}

static bool
is_octal(char digit)
{
	return digit >= '0' && digit <= '7';
}

/*
 * What bytea_output = escape gives: a backslash, and then three octal digits or
 * another.
 */
static bool
decode_escapes(BfBytes text, BfBytes *bytes)
{
	const char *end = text.data + text.size;
	char *decoded = palloc(text.size);

	*bytes = (BfBytes){decoded, 0};
	if (memchr(text.data, '\0', text.size) || !memchr(text.data, '\\', text.size))
		return false;
	for (const char *at = text.data; at < end;)
	{
		if (*at != '\\')
			decoded[bytes->size++] = *at++;
		else if (end - at >= 2 && at[1] == '\\')
		{
			decoded[bytes->size++] = '\\';
			at += 2;
		}
		else if (end - at >= 4 && is_octal(at[1]) && is_octal(at[2]) && is_octal(at[3]))
		{
			decoded[bytes->size++] =
				(char) ((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
			at += 4;
		}
		else
			return end - at < 4;
	}
	return true;
}

static char *
escapes_expression(const char *sql, BfBytes text)
{
	return psprintf("decode(%s, 'escape')", sql);
}

const BfTextEncoding bf_text_encodings[] = {
	{"text that starts with \\x", decode_bytea_hex, hex_expression},
	{"text whose backslash has been doubled", decode_copy_hex, hex_expression},
	{"hexadecimal text that starts with 0x", decode_0x_hex, hex_expression},
	{"hexadecimal text without \\x", decode_bare_hex, hex_expression},
	{"base64 text", decode_base64, base64_expression},
	{"text in bytea's escape format", decode_escapes, escapes_expression},
	{NULL}};
