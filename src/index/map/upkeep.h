/*
 * upkeep.h
 *		Changing the runs of a map: one backend at a time, and all of a step or none.
 *
 * The holder of the upkeep lock writes new pages where nothing is listed, edits a draft
 * of the metapage, and commits the draft in one WAL record.  Until then nothing has
 * changed.  There is no list of free pages: a page is free if the metapage does not
 * lead to it.  So an error, a cancel or a crash loses no pair and leaks no space.
 *
 * Upkeep is no part of a transaction.  It must not read the catalogs or run users'
 * code.
 */
#ifndef BF_UPKEEP_H
#define BF_UPKEEP_H

#include "core/map/run_page.h"
#include "index/map/owner.h"

typedef struct BfUpkeep
{
	BfMap *map;
	MemoryContext context; /* is current until the end */
	MemoryContext caller;

	uint8 *is_used;       /* a bit for each page, or NULL until one is needed */
	BlockNumber surveyed; /* how many those are */
	BlockNumber size;     /* of the file now */
	BlockNumber next_try;

	BfMapMeta draft;
} BfUpkeep;

/* Takes the lock and reads the metapage.  Returns NULL if it would have had to wait. */
extern BfUpkeep *bf_begin_upkeep(BfMap *map, bool wait);
extern void bf_commit_upkeep(BfUpkeep *upkeep);
extern void bf_end_upkeep(BfUpkeep *upkeep);

/* Writes a page with this much of its body in use to a free block, which it returns. */
extern BlockNumber bf_write_free_page(BfUpkeep *upkeep, BfMapPage *page, size_t used);

/* The pages that the metapage leads to, itself included. */
extern BlockNumber bf_count_used_pages(BfMap *map, BlockNumber size);

/*
 * Runs of the draft.  Until the next commit, a run has the same place there as in the
 * map's copy of the metapage.  The commit drops a run that has no pages.
 */
extern BfRun *bf_add_run(BfUpkeep *upkeep, BfPageRange heap_pages);

/* Appends at most this many pages from the packer.  `high` then says how far it got. */
extern void bf_extend_run(BfUpkeep *upkeep, BfRun *run, BfRunPacker *packer,
						  uint32 most_pages);

/* Gives up the run's pairs below this one, which another run now has. */
extern void bf_trim_run(BfUpkeep *upkeep, BfRun *run, BfPair boundary);

#endif
