/*
 * meta.h
 *		The metapage, which lists an index's layers, and each backend's copy of it.
 */
#ifndef BF_META_H
#define BF_META_H

#include "core/filter.h"
#include "index/filter/columns.h"
#include "index/filter/layer_page.h"

#include "access/transam.h"

/* Whether inserts have left rows out: see incomplete.c.  The numbers are stored. */
typedef enum BfIndexState
{
	BF_INDEX_COMPLETE = 0,
	BF_INDEX_BEING_MARKED = 1, /* a row is about to be, and not all readers know */
	BF_INDEX_INCOMPLETE = 2
} BfIndexState;

/* What tells VACUUM how much has changed since it last counted the table's keys. */
typedef struct BfLastCount
{
	double table_rows;
	double filter_keys;
	double rows_removed_since;
} BfLastCount;

typedef struct BfMeta
{
	bool is_format_1; /* release 0.1.0 may be using it, and so it is never rebuilt */
	BfIndexState state;
	BfIndexKey key;    /* equal to no index's key unless the state is complete */
	double target;     /* the error rate that it was built for */
	double stale_keys; /* in the filter but not in the table, at the last count */
	BfLastCount last_count;
	FullTransactionId horizon; /* of the rebuilds so far: see ../rebuild.h */

	/* Of the newest generation: its error rate, and the room that a rebuild needs. */
	double newest_target;
	double awaited_keys;

	/*
	 * layer_count layers are in use.  While the index grows, the layer that is being
	 * written follows them in the array, and prepared_pages of its pages exist.
	 */
	uint32 last_layer_id;
	int layer_count;
	BlockNumber prepared_pages;
	BfIndexLayer layers[BF_MAX_LAYERS];
} BfMeta;

/* The first layer of the generation that takes new keys.  All before it are sealed. */
static inline int
bf_newest_generation(const BfMeta *meta)
{
	int first = meta->layer_count - 1;

	while (!meta->layers[first].starts_generation)
		first--;
	return first;
}

/*
 * Reads the metapage into the relation's cache entry.  The copy is freed by the next
 * invalidation, so keep it across no catalog access and no lock on a relation.
 */
extern BfMeta *bf_read_meta(Relation index);

/* The copy as it is.  Layers may have been added or dropped since it was read. */
static inline BfMeta *
bf_cached_meta(Relation index)
{
	return likely(index->rd_amcache) ? index->rd_amcache : bf_read_meta(index);
}

/* Writes the metapage of a fork that is empty. */
extern void bf_create_meta(Relation index, ForkNumber fork, const BfMeta *meta);

/*
 * To change the metapage, take the growth lock, which also gives a fresh copy to edit.
 * Then write the copy, and unlock.  Probes never take this lock.
 */
extern void bf_lock_meta(Relation index, BfMeta *copy);
extern void bf_write_meta(Relation index, const BfMeta *meta);
extern void bf_unlock_meta(Relation index);

/*
 * Makes every backend, here and on standbys, drop its copy before its next probe.  This
 * is no part of a transaction.
 */
extern void bf_announce_meta(Relation index);

/*
 * Gives a fork of format 1 today's format, in which its pages stay as they are.  Any
 * other fork is left alone.  The caller must have the index to itself.
 */
extern void bf_convert_fork(Relation index, ForkNumber fork);

#endif
