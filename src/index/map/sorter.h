/*
 * sorter.h
 *		Sorting the pairs of a whole table, within a limit on memory.
 *
 * Pairs are sorted a bufferful at a time, and those that do not fit go to temporary
 * tapes, which are merged as they are read.  The server's tuplesort would take several
 * times as long, and three times the memory.
 */
#ifndef BF_SORTER_H
#define BF_SORTER_H

#include "core/map/pairs.h"

#include "storage/block.h"

typedef struct BfSorter BfSorter;

/* It lives in the current memory context. */
extern BfSorter *bf_new_sorter(Size memory);

extern void bf_sort_row(BfSorter *sorter, BlockNumber page, const uint32 *hashes,
						size_t count);

/*
 * Ends the input.  Also gives the range of the heap pages, and how many pairs at most.
 */
extern BfPairStream *bf_sorted_pairs(BfSorter *sorter, BfPageRange *range,
									 uint64 *count);

/* Removes the temporary file, if there is one. */
extern void bf_end_sorter(BfSorter *sorter);

#endif
