/*
 * table_sample.h
 *		How many rows a table has, and how many VACUUM is about to remove.
 */
#ifndef BF_TABLE_SAMPLE_H
#define BF_TABLE_SAMPLE_H

#include "access/genam.h"

typedef struct BfTableSample
{
	double pages;
	double rows;      /* row versions, whoever can see them */
	double dead_rows; /* pruned, but still awaiting the vacuuming of indexes */
} BfTableSample;

/* Reads a few hundred pages of a heap, and no row. */
extern BfTableSample bf_sample_table(const IndexVacuumInfo *vacuum);

#endif
