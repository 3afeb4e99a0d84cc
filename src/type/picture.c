/*
 * picture.c
 *		bloom_picture: a filter's bits as a grid of text.
 */
#include "postgres.h"

#include "core/kernels/kernel.h"
#include "type/inspect.h"
#include "type/value.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#define COLUMNS 64
#define MAX_CELLS 2048

/* From no bit set to all.  ASCII, so that every encoding has it. */
static const char shades[] = ".:-=+*%#";

#define KEY_BIT_SET 'X'
#define KEY_BIT_CLEAR 'o'

/* A cell is one bit, or else whole bytes. */
static uint64
bits_per_cell(const BfLayer *layer)
{
	if (layer->bits <= MAX_CELLS)
		return 1;
	return (bf_layer_bytes(layer) + MAX_CELLS - 1) / MAX_CELLS * 8;
}

static char
shade(const BfLayer *layer, uint64 first, uint64 bits)
{
	uint64 darkest = strlen(shades) - 1;
	uint64 set = bits == 1
					 ? bf_bit_is_set(layer->data, first)
					 : bf_kernel->count_bits(layer->data + first / 8, (bits + 7) / 8);

	/* The ends of the scale are kept for cells that are wholly clear or wholly set. */
	if (set == 0 || set >= bits)
		return shades[set == 0 ? 0 : darkest];
	return shades[1 + set * (darkest - 1) / bits];
}

/* hash is NULL if there is no key to mark. */
static void
draw_layer(StringInfo picture, const BfKind *kind, const BfLayer *layer,
		   const BfHash *hash)
{
	uint64_t positions[BF_MAX_POSITIONS];
	int count = hash ? kind->positions(layer, *hash, positions) : 0;
	uint64 cell_bits = bits_per_cell(layer);
	int cell_count = (int) ((layer->bits + cell_bits - 1) / cell_bits);
	int label_width = snprintf(NULL, 0, UINT64_FORMAT, layer->bits - 1);
	char cells[MAX_CELLS];

	Assert(cell_count <= MAX_CELLS);
	for (int i = 0; i < cell_count; i++)
		cells[i] =
			shade(layer, i * cell_bits, Min(cell_bits, layer->bits - i * cell_bits));

	/* A clear bit is what proves a key absent, so it shows over a set one. */
	for (int i = 0; i < count; i++)
		cells[positions[i] / cell_bits] = KEY_BIT_SET;
	for (int i = 0; i < count; i++)
		if (!bf_position_agrees(kind, layer, *hash, i, positions[i]))
			cells[positions[i] / cell_bits] = KEY_BIT_CLEAR;

	if (cell_bits > 1)
		appendStringInfo(picture, ", " UINT64_FORMAT " to a character", cell_bits);
	for (int i = 0; i < cell_count; i += COLUMNS)
		appendStringInfo(picture, "\n%*llu %.*s", label_width,
						 (unsigned long long) i * cell_bits,
						 Min(COLUMNS, cell_count - i), cells + i);
}

BF_SQL_FUNCTION(bf_sql_picture);
Datum
bf_sql_picture(PG_FUNCTION_ARGS)
{
	bool has_key = PG_NARGS() > 1;
	StringInfoData picture;
	BfFilter filter;
	BfHash hash = {0};

	bf_value_open(&filter, PG_GETARG_DATUM(0));
	if (has_key)
		hash = bf_hash_argument(fcinfo, 1, &filter.key_type);
	initStringInfo(&picture);
	for (int i = 0; i < filter.layer_count; i++)
	{
		const BfLayer *layer = &filter.layers[i];

		appendStringInfo(&picture, "%slayer %d: " UINT64_FORMAT " bits",
						 i > 0 ? "\n" : "", i + 1, layer->bits);
		draw_layer(&picture, filter.kind, layer, has_key ? &hash : NULL);
	}
	PG_RETURN_TEXT_P(
		cstring_to_text(filter.layer_count > 0 ? picture.data : "no layers"));
}
