/*
 * wasm.c
 *		What bloomfilter.mjs calls.  An instance of the module holds one filter.
 */
#include "embed/bloomfilter.h"

#include "core/exchange/printed.h"
#include "core/format.h"

#include <stdlib.h>

#define CACHE_LINE 64

static BfView *view;
static uint8_t *key;
static BfField fields[BF_BATCH];
static uint8_t answers[BF_BATCH];

/* A word at a time, since the C library's way takes longer than hashing a short key. */
static uint8_t *
find_zero(uint8_t *at)
{
	for (;; at += 8)
	{
		uint64_t word = bf_load(at, 8);
		uint64_t zeros = (word - BF_EACH_BYTE(1)) & ~word & BF_EACH_BYTE(0x80);

		if (zeros != 0)
			return at + __builtin_ctzll(zeros) / 8;
	}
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

/* The key buffer holds one field of this form. */
BfAnswer
bf_wasm_field(BfFieldForm form, size_t length)
{
	return bf_view_key(view, &(BfField){form, 0, key, length}, 1);
}

/* It holds each field as a byte for its form, four for its length, and its bytes. */
BfAnswer
bf_wasm_row(size_t count)
{
	const uint8_t *at = key;

	for (size_t i = 0; i < count; i++)
	{
		fields[i] = (BfField){at[0], 0, at + 5, (size_t) bf_load(at + 1, 4)};
		at += 5 + fields[i].length;
	}
	return bf_view_key(view, fields, count);
}

/*
 * It holds at most BF_BATCH strings, with a zero between each two.  Returns the
 * answers, or NULL if a string has a zero of its own or is of the wrong type.
 */
const uint8_t *
bf_wasm_strings(size_t length, size_t count)
{
	uint8_t *at = key;
	uint8_t *end = key + length;

	/* The buffer has room for a word after the strings. */
	*end = 0;
	for (size_t i = 0; i < count; i++)
	{
		uint8_t *zero = find_zero(at);

		fields[i] = (BfField){BF_STRING_FIELD, 0, at, (size_t) (zero - at)};
		at = zero + 1;
	}
	return at == end + 1 && bf_view_keys(view, fields, count, answers) == count
			   ? answers
			   : NULL;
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
