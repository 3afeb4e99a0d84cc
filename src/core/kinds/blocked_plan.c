/*
 * blocked_plan.c
 *		The size and shape of a blocked layer.
 *
 * Blocks are loaded unevenly, so the textbook formula would miss the rate.  This
 * sums the exact occupancy of a lane over the binomial load of a block.
 */
#include "core/kernels/block.h"
#include "core/kinds/sizing.h"

#include <math.h>

/* The fewest blocks per key that cost at most some 5% more space than the best. */
static const struct
{
	double least_rate;
	uint8_t lanes;
	uint8_t blocks;
} shapes[] = {
	{0.14, 2, 1}, {0.018, 4, 1}, {0.0025, 8, 1}, {3e-4, 4, 2},
	{2e-6, 8, 2}, {1e-8, 8, 3},  {0, 8, 4},
};

/* Moments of the share of probes that one block matches. */
typedef struct Moments
{
	double mean;
	double square;
	double times_load;
} Moments;

/*
 * Adds the case of a block that was hit `load` times, which has this chance.  Each
 * hit sets a given cell of a lane with chance `bit`.  After all the hits, that cell is
 * set with chance one_set, and at least one of two given cells with chance either_set.
 */
static void
add_load(Moments *moments, double chance, uint64_t load, unsigned lanes, double bit,
		 double one_set, double either_set)
{
	double both_set = 2 * one_set - either_set;
	double match = bf_power(one_set, lanes);

	moments->mean += chance * match;
	moments->square += chance * bf_power(bit * one_set + (1 - bit) * both_set, lanes);
	moments->times_load += chance * match * (double) load;
}

/*
 * The error rate at capacity, with headroom for an unlucky set of keys.  The context is
 * the number of cells in a block.
 */
static double
unlucky_rate(const BfLayer *layer, const void *context)
{
	unsigned cells = *(const unsigned *) context;
	uint64_t hits = bf_planned_keys(layer) * layer->blocks;
	double blocks = (double) layer->bits / BF_BLOCK_BITS;
	double mean_load = (double) hits / blocks;
	double bit = (double) layer->hashes / cells;
	Moments moments = {0};
	double variance;

	if (mean_load > cells)
		return 1;
	if (layer->bits == BF_BLOCK_BITS)
		add_load(&moments, 1, hits, layer->hashes, bit, bf_chance_of_any(bit, hits),
				 bf_chance_of_any(2 * bit, hits));
	else
	{
		double chance = bf_power(1 - 1 / blocks, hits);
		double one_set = 0;
		double either_set = 0;

		for (uint64_t load = 0; load <= hits; load++)
		{
			if (chance > 1e-12)
				add_load(&moments, chance, load, layer->hashes, bit, one_set,
						 either_set);
			else if ((double) load > mean_load)
				break;
			chance *= (double) (hits - load) / ((double) (load + 1) * (blocks - 1));
			one_set += bit * (1 - one_set);
			either_set += 2 * bit * (1 - either_set);
		}
	}

	variance = moments.square - moments.mean * moments.mean;
	if (layer->bits > BF_BLOCK_BITS)
	{
		/* The loads have a fixed sum, so what is linear in them does not vary. */
		double covariance = moments.times_load - moments.mean * mean_load;

		variance -= covariance * covariance / (mean_load * (1 - 1 / blocks));
	}
	return bf_power(moments.mean + BF_HEADROOM * sqrt(fmax(variance, 0) / blocks),
					layer->blocks);
}

void
bf_fit_blocks(BfLayer *layer, unsigned cells)
{
	bf_fit_bits(layer, BF_BLOCK_BITS, unlucky_rate, &cells);
}

void
bf_blocked_plan(BfLayer *layer)
{
	size_t shape = 0;

	while (layer->limit < shapes[shape].least_rate)
		shape++;
	layer->hashes = shapes[shape].lanes;
	layer->blocks = shapes[shape].blocks;
	bf_fit_blocks(layer, BF_BLOCK_BITS);
}
