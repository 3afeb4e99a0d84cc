/*
 * wasm.c
 *		What bloomfilter.mjs calls.  An instance of the module holds one filter.
 */
#include "embed/bloomfilter.h"

#include "core/exchange/printed.h"
#include "core/format.h"

#include <ctype.h>
#include <stdlib.h>

#define CACHE_LINE 64
#define UUID_BYTES 16

static BfView *view;
static uint8_t *key;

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

/* The module exports what is visible. */
#pragma GCC visibility push(default)

/* The buffer for keys, emptied and with this size, or NULL. */
uint8_t *
bf_wasm_key_buffer(size_t size)
{
	free(key);
	return key = malloc(size);
}

/*
 * Memory for a filter whose header is in the key buffer, or NULL.  It is placed so
 * that each block of a layer is one cache line.
 */
uint8_t *
bf_wasm_filter_buffer(size_t size)
{
	uint8_t *memory = size <= BF_MAX_BYTES ? malloc(size + CACHE_LINE) : NULL;

	if (memory == NULL)
		return NULL;
	return memory + -((uintptr_t) memory + bf_stored_head_size(key)) % CACHE_LINE;
}

/* Returns NULL, or what is wrong. */
const char *
bf_wasm_open(const uint8_t *bytes, size_t size)
{
	const char *problem;

	view = bf_view_open(bytes, size, &problem);
	return problem;
}

const char *
bf_wasm_kind(void)
{
	return bf_view_kind(view);
}

const char *
bf_wasm_key_type(void)
{
	return bf_view_key_type(view);
}

BfAnswer
bf_wasm_text(size_t length)
{
	return bf_view_text(view, (const char *) key, length);
}

BfAnswer
bf_wasm_bytea(size_t length)
{
	return bf_view_bytea(view, key, length);
}

BfAnswer
bf_wasm_uuid(size_t length)
{
	return length == UUID_BYTES ? bf_view_uuid(view, key) : BF_WRONG_KEY_TYPE;
}

/*
 * Hexadecimal digits in either case, with or without hyphens, braces and white space.
 */
BfAnswer
bf_wasm_uuid_text(size_t length)
{
	const uint8_t *at = key;
	const uint8_t *end = key + length;
	uint8_t uuid[UUID_BYTES];
	uint64_t text[4];
	size_t gap; /* between the groups of digits */

	while (at < end && isspace(*at))
		at++;
	while (at < end && isspace(end[-1]))
		end--;
	if (end - at > 2 && *at == '{' && end[-1] == '}')
		at++, end--;
	gap = end - at == 36 && at[8] == '-' && at[13] == '-' && at[18] == '-' &&
		  at[23] == '-';
	if (!gap && end - at != 32)
		return BF_WRONG_KEY_TYPE;

	text[0] = bf_load(at, 8);
	text[1] = bf_load(at + 8 + gap, 4) | bf_load(at + 12 + 2 * gap, 4) << 32;
	text[2] = bf_load(at + 16 + 3 * gap, 4) | bf_load(end - 12, 4) << 32;
	text[3] = bf_load(end - 8, 8);
	if ((hex_digits(text[0]) & hex_digits(text[1]) & hex_digits(text[2]) &
		 hex_digits(text[3])) != BF_EACH_BYTE(0x80))
		return BF_WRONG_KEY_TYPE;
	bf_store(uuid, 8, hex_value(text[0]) | hex_value(text[1]) << 32);
	bf_store(uuid + 8, 8, hex_value(text[2]) | hex_value(text[3]) << 32);
	return bf_view_uuid(view, uuid);
}

BfAnswer
bf_wasm_bigint(int64_t integer)
{
	return bf_view_integer(view, integer);
}

/* For a safe integer, which spares the caller a BigInt. */
BfAnswer
bf_wasm_number(double integer)
{
	return bf_view_integer(view, (int64_t) integer);
}

#pragma GCC visibility pop
