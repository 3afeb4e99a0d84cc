/*
 * sizing.c
 *		Arithmetic that the kinds share to plan a layer.
 */
#include "core/kinds/sizing.h"

#include <math.h>

uint64_t
bf_planned_keys(const BfLayer *layer)
{
	return layer->capacity + (uint64_t) ((double) layer->capacity * 2 * BF_LEAST_ROOM) +
		   2;
}

double
bf_power(double base, uint64_t exponent)
{
	double result = 1;

	for (; exponent > 0; exponent /= 2)
	{
		if (exponent % 2)
			result *= base;
		base *= base;
	}
	return result;
}

double
bf_chance_of_any(double chance, uint64_t tries)
{
	double result = 0;

	for (; tries > 0; tries /= 2)
	{
		if (tries % 2)
			result += chance * (1 - result);
		chance *= 2 - chance;
	}
	return result;
}

void
bf_fit_bits(BfLayer *layer, uint64_t unit, BfPlannedRate rate, const void *context)
{
	uint64_t too_few = 0;
	uint64_t enough =
		bf_planned_keys(layer) * (uint64_t) bf_layer_positions(layer) / unit + 1;

	for (layer->bits = enough * unit; rate(layer, context) > layer->limit;
		 layer->bits = enough * unit)
	{
		too_few = enough;
		enough *= 2;
	}
	while (enough - too_few > 1)
	{
		uint64_t middle = too_few + (enough - too_few) / 2;

		layer->bits = middle * unit;
		if (rate(layer, context) > layer->limit)
			too_few = middle;
		else
			enough = middle;
	}
	layer->bits = enough * unit;
}

double
bf_keys_from_bits(const BfLayer *layer, uint64_t bits_set)
{
	double bits = (double) layer->bits;
	/* A block's lanes take one bit each; without blocks, bits fall independently. */
	double together = layer->blocks > 0 ? layer->hashes : 1;
	/* With every bit set there is no upper bound, so report the least likely count. */
	double set = fmin((double) bits_set, bits - 0.5);

	if (bits_set == 0)
		return 0;
	return fmax(1, log1p(-set / bits) / log1p(-together / bits) * together /
					   bf_layer_positions(layer));
}
