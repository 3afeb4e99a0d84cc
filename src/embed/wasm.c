/*
 * wasm.c
 *		What bloomfilter.mjs calls.  An instance of the module holds one filter.
 */
#include "embed/bloomfilter.h"

#include "core/format.h"

#include <stdlib.h>

#define CACHE_LINE 64

static BfView *view;
static uint8_t *key;
static BfField fields[BF_BATCH];
static uint8_t answers[BF_BATCH];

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
 * It holds the lengths of BF_BATCH strings, in two bytes each, and then the first
 * `count` of those strings.  Returns the answers, or NULL if a string is of the wrong
 * type.
 */
const uint8_t *
bf_wasm_strings(size_t count)
{
	const uint8_t *at = key + BF_BATCH * sizeof(uint16_t);

	for (size_t i = 0; i < count; i++)
	{
		fields[i] = (BfField){BF_STRING_FIELD, 0, at,
							  bf_load(key + i * sizeof(uint16_t), sizeof(uint16_t))};
		at += fields[i].length;
	}
	return bf_view_keys(view, fields, count, answers) == count ? answers : NULL;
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
