/*
 * meta.h
 *		The metapage, which lists an index's layers, and each backend's copy of it.
 */
#ifndef BF_META_H
#define BF_META_H

#include "core/filter.h"
#include "index/filter/columns.h"
#include "index/filter/layer_page.h"

/* Whether inserts have left rows out: see incomplete.c.  The numbers are stored. */
typedef enum BfIndexState
{
	BF_INDEX_COMPLETE = 0,
	BF_INDEX_BEING_MARKED = 1, /* a row is about to be, and not all readers know */
	BF_INDEX_INCOMPLETE = 2
} BfIndexState;

typedef struct BfMeta
{
	BfIndexState state;
	BfIndexKey key;    /* equal to no index's key unless the state is complete */
	double target;     /* the error rate that it was built for */
	double stale_keys; /* in the filter but not in the table, at the last VACUUM */

	/*
	 * layer_count layers are in use.  While the index grows, the layer that is being
	 * written follows them in the array, and prepared_pages of its pages exist.
	 */
	int layer_count;
	BlockNumber prepared_pages;
	BfIndexLayer layers[BF_MAX_LAYERS];
} BfMeta;

/*
 * Reads the metapage into the relation's cache entry.  The copy is freed by the next
 * invalidation, so keep it across no catalog access and no lock on a relation.
 */
extern BfMeta *bf_read_meta(Relation index);

/* The copy as it is.  It lacks any layers that were added since it was read. */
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

#endif
