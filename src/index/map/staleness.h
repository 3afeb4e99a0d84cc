/*
 * staleness.h
 *		Estimating how much of a map a rebuild would remove.
 *
 * Counts of rows cannot tell, since rows share keys, have many, or are outside a
 * partial index.  So this takes a sample of the runs' pairs, and looks for each on its
 * heap page.
 */
#ifndef BF_STALENESS_H
#define BF_STALENESS_H

#include "index/map/map.h"

#include "access/genam.h"

/* The share of the pairs in runs that no row has, or that repeat another run's. */
extern double bf_sample_staleness(BfMap *map, const IndexVacuumInfo *vacuum);

#endif
