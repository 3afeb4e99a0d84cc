/*
 * map.h
 *		One bloommap index, as a backend knows it.
 *
 * The index is a set of pairs of a key's hash and a heap page.  New pairs are appended
 * to a short pending list.  The others are in runs, each of which is sorted.  The
 * metapage lists both, and is the only page through which they change.
 *
 * A reader takes no lock but a buffer's.  It works from its copy of the metapage, which
 * may be out of date, so every page says whose it is.  A read that finds another's page
 * gives nothing and sets `outdated`.  The reader must then call bf_catch_up(), and do
 * again what it did since it last read the metapage.  The README has the rest.
 */
#ifndef BF_MAP_H
#define BF_MAP_H

#include "core/map/pairs.h"
#include "index/page.h"

#include "access/transam.h"
#include "lib/ilist.h"

/* The pending list is a ring of this many pages. */
#define BF_LIST_PAGES 12

typedef enum BfRunRole
{
	BF_RUN_ORDINARY = 0,
	BF_RUN_SEALED = 1,     /* VACUUM is about to replace it */
	BF_RUN_REPLACEMENT = 2 /* VACUUM is still writing it */
} BfRunRole;

/*
 * A run grows at its end while others are merged into it, and loses its start while it
 * is merged into another.  Its pages are counted from 0, and keep their numbers.
 */
typedef struct BfRun
{
	uint32 id;           /* never 0 */
	uint32 role;         /* a BfRunRole */
	uint32 merging_into; /* another run's id, or 0 */
	BlockNumber directory;
	uint32 first_page; /* those before it have been given up */
	uint32 page_count;
	BfPageRange heap_pages;
	BfPair low;     /* pairs below this have been given up */
	BfPair high;    /* all its pairs are below this */
	uint64 written; /* pairs in all of its pages */
} BfRun;

/* A library upgrade can change how keys hash: see hash_version.h. */
typedef enum BfHashState
{
	BF_HASHES_UNIFORM = 0,
	BF_HASHES_MIXED = 1,  /* some pairs were not made under hash_version */
	BF_HASHES_MENDING = 2 /* those are all in sealed runs */
} BfHashState;

#define BF_MAX_RUNS ((BLCKSZ - 256) / sizeof(BfRun))

/* As stored, in the machine's byte order, up to the last run in use. */
typedef struct BfMapMeta
{
	uint32 magic;
	uint32 format;
	uint64 checksum; /* of all that follows */
	uint64 identity; /* random, and new with each build */
	uint64 changes;  /* how often the metapage has been written */

	uint64 hash_version;
	uint32 hash_state;         /* a BfHashState */
	float4 stale_share;        /* of the pairs, as VACUUM last found it */
	FullTransactionId horizon; /* see bf_predates_horizon() */

	uint64 list_start;                      /* the number of the list's first page */
	BlockNumber list_blocks[BF_LIST_PAGES]; /* by number modulo the size, or 0 */

	uint32 last_run_id;
	uint32 run_count;
	BfRun runs[BF_MAX_RUNS]; /* the oldest first */
} BfMapMeta;

/* Where this backend last appended to the list. */
typedef struct BfListTail
{
	uint64 number;     /* all pages before this one are closed */
	BlockNumber block; /* or 0 if the metapage must be asked */
	uint64 hash_version;
} BfListTail;

/* It lasts as long as the index's entry in the relation cache. */
typedef struct BfMap
{
	Relation index;
	uint64 file; /* a fingerprint of its file's name */
	MemoryContext context;
	struct BfMapKeys *keys; /* NULL until needed */
	BfListTail tail;
	BlockNumber outdated; /* the page that was another's, or 0 */

	BfMapMeta meta;
	struct BfDirectory *directories[BF_MAX_RUNS]; /* of each run, or NULL */

	dlist_node node;
	MemoryContextCallback callback;
} BfMap;

/* For an open index.  The copy of the metapage is of no use until it has been read. */
extern BfMap *bf_get_map(Relation index);

/* Brings the copy up to date.  A scan gives its snapshot, and others NULL. */
extern void bf_read_map_meta(BfMap *map, Snapshot snapshot);

/* If a read was outdated, reads the metapage and returns true. */
extern bool bf_catch_up(BfMap *map, Snapshot snapshot);

/* Writes the metapage of a fork that is empty. */
extern void bf_create_map(Relation index, ForkNumber fork, uint64 hash_version);

/* Writes the metapage and reads it back.  Only upkeep.c does so. */
extern void bf_write_map_meta(BfMap *map, BfMapMeta *meta);

static inline uint32
bf_run_pages(const BfRun *run)
{
	return run->page_count - run->first_page;
}

/* An estimate if the run has given up some. */
static inline double
bf_run_pairs(const BfRun *run)
{
	return (double) run->written * bf_run_pages(run) / Max(run->page_count, 1);
}

#endif
