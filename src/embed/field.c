/*
 * field.c
 *		The hash of a key's field, from any of the forms that it may be given in.
 */
#include "embed/field.h"

#include "core/exchange/printed.h"

#include <arpa/inet.h>
#include <ctype.h>

#define IPV4_BYTES 4
#define IPV6_BYTES 16

/* The top bit of each of eight characters that is a hexadecimal digit. */
static uint64_t
hex_digits(uint64_t text)
{
	uint64_t ascii = text & BF_EACH_BYTE(0x7F);
	uint64_t lower = ascii | BF_EACH_BYTE(0x20);
	uint64_t decimal =
		(ascii + BF_EACH_BYTE(0x80 - '0')) & ~(ascii + BF_EACH_BYTE(0x7F - '9'));
	uint64_t letter =
		(lower + BF_EACH_BYTE(0x80 - 'a')) & ~(lower + BF_EACH_BYTE(0x7F - 'f'));

	return (decimal | letter) & ~text & BF_EACH_BYTE(0x80);
}

/* The four bytes that eight such digits stand for. */
static uint64_t
hex_value(uint64_t text)
{
	uint64_t value = (text & BF_EACH_BYTE(0x0F)) + (text >> 6 & BF_EACH_BYTE(1)) * 9;

	value = (value << 4 | value >> 8) & UINT64_C(0x00FF00FF00FF00FF);
	value = (value | value >> 8) & UINT64_C(0x0000FFFF0000FFFF);
	return (uint32_t) (value | value >> 16);
}

/* Hexadecimal digits in either case, with or without hyphens and braces. */
static bool
hash_written_uuid(const uint8_t *at, const uint8_t *end, uint64_t *hash)
{
	uint8_t uuid[BF_UUID_BYTES];
	uint64_t text[4];
	size_t gap; /* between the groups of digits */

	if (end - at > 2 && *at == '{' && end[-1] == '}')
		at++, end--;
	gap = end - at == 36 && at[8] == '-' && at[13] == '-' && at[18] == '-' &&
		  at[23] == '-';
	if (!gap && end - at != 32)
		return false;

	text[0] = bf_load(at, 8);
	text[1] = bf_load(at + 8 + gap, 4) | bf_load(at + 12 + 2 * gap, 4) << 32;
	text[2] = bf_load(at + 16 + 3 * gap, 4) | bf_load(end - 12, 4) << 32;
	text[3] = bf_load(end - 8, 8);
	if ((hex_digits(text[0]) & hex_digits(text[1]) & hex_digits(text[2]) &
		 hex_digits(text[3])) != BF_EACH_BYTE(0x80))
		return false;
	bf_store(uuid, 8, hex_value(text[0]) | hex_value(text[1]) << 32);
	bf_store(uuid + 8, 8, hex_value(text[2]) | hex_value(text[3]) << 32);
	*hash = bf_hash_bytes(uuid, BF_UUID_BYTES);
	return true;
}

static bool
read_digits(const uint8_t *at, const uint8_t *end, uint64_t most, uint64_t *number)
{
	if (at == end)
		return false;
	for (*number = 0; at < end; at++)
	{
		if (!isdigit(*at) || *number > (most - (*at - '0')) / 10)
			return false;
		*number = *number * 10 + (*at - '0');
	}
	return true;
}

static bool
hash_written_integer(const uint8_t *at, const uint8_t *end, uint64_t *hash)
{
	bool is_negative = at < end && *at == '-';
	uint64_t magnitude;

	at += at < end && (*at == '-' || *at == '+');
	if (!read_digits(at, end, (uint64_t) INT64_MAX + is_negative, &magnitude))
		return false;
	*hash = bf_mix(is_negative ? -magnitude : magnitude);
	return true;
}

bool
bf_hash_given_address(const void *address, size_t length, uint64_t bits, uint64_t *hash)
{
	if ((length != IPV4_BYTES && length != IPV6_BYTES) || bits > 8 * length)
		return false;
	*hash = bf_hash_address(address, length, (unsigned) bits);
	return true;
}

/* An address, with or without a slash and the length of its prefix. */
static bool
hash_written_inet(const uint8_t *at, const uint8_t *end, uint64_t *hash)
{
	const uint8_t *slash = memchr(at, '/', end - at);
	size_t written = (slash != NULL ? slash : end) - at;
	size_t length = memchr(at, ':', written) != NULL ? IPV6_BYTES : IPV4_BYTES;
	uint64_t bits = 8 * length;
	char text[INET6_ADDRSTRLEN] = {0};
	uint8_t address[IPV6_BYTES];

	if (written >= sizeof(text) || memchr(at, 0, written) != NULL ||
		(slash != NULL && !read_digits(slash + 1, end, bits, &bits)))
		return false;
	memcpy(text, at, written);
	return inet_pton(length == IPV6_BYTES ? AF_INET6 : AF_INET, text, address) == 1 &&
		   bf_hash_given_address(address, length, bits, hash);
}

bool
bf_hash_written_field(BfKeyCode code, const BfField *field, uint64_t *hash)
{
	const uint8_t *at = field->bytes;
	const uint8_t *end = at + field->length;

	while (at < end && isspace(*at))
		at++;
	while (at < end && isspace(end[-1]))
		end--;
	if (at == end)
		return false;
	if (code == BF_KEY_UUID)
		return hash_written_uuid(at, end, hash);
	if (code == BF_KEY_INET)
		return hash_written_inet(at, end, hash);
	return code == BF_KEY_NUMBER && hash_written_integer(at, end, hash);
}
