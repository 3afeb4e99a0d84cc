/*
 * run_reader.h
 *		The pairs of one run, as a stream.
 *
 * It shows one segment at a time, and holds no buffer in between, so it needs no
 * closing.  If a read is outdated the stream just ends: see map.h.
 */
#ifndef BF_RUN_READER_H
#define BF_RUN_READER_H

#include "core/map/segment.h"
#include "index/map/map.h"

typedef struct BfRunReader
{
	BfPairStream stream;
	BfMap *map;
	int run; /* its place in the map's copy of the metapage */
	BfPair from;
	uint32 last_hash;

	uint32 page;
	int segment; /* the next one, or -1 for the one that has `from` */
	bool is_done;
	BfPair window[BF_SEGMENT_PAIRS];
} BfRunReader;

/* Gives the run's pairs from this one on, up to the last of this hash. */
extern BfPairStream *bf_read_run(BfRunReader *reader, BfMap *map, int place,
								 BfPair from, uint32 last_hash);

/* Starts to bring what a look-up of this hash will read into the processor's cache. */
extern void bf_prefetch_in_run(BfMap *map, int place, uint32 hash);

/* In how many runs the pair is. */
extern int bf_count_in_runs(BfMap *map, BfPair pair);

#endif
