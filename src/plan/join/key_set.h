/*
 * key_set.h
 *		The bits of a join filter, and the list of hashes that comes before them.
 *
 * Nobody knows how many keys will come.  So they are listed first, and a list that
 * stays short becomes bits of just the right size.  A longer one becomes bits for the
 * number that the planner expected, which all the processes of a join agree on.
 */
#ifndef BF_JOIN_KEY_SET_H
#define BF_JOIN_KEY_SET_H

#include "core/kind.h"

typedef struct BfKeySet
{
	MemoryContext context;
	double expected_keys;
	uint64 *list;
	size_t listed;
	size_t room;
	BfLayer layer; /* has no data while there is a list */
} BfKeySet;

/*
 * With more keys than this, a filter within its share of the join's memory is no use.
 */
extern double bf_most_filter_keys(void);

/* The shape that these bits have in any join filter. */
extern BfLayer bf_join_layer(uint8 *data, size_t bytes);

/* Frees what the set had. */
extern void bf_empty_key_set(BfKeySet *set);

/* These take hashes that are mixed. */
extern void bf_add_to_key_set(BfKeySet *set, const uint64 *hashes, size_t count);

/* Lists hashes past the usual limit.  The set must have no bits. */
extern void bf_extend_key_list(BfKeySet *set, const uint64 *hashes, size_t count);

/* Makes the set match every key. */
extern void bf_fill_key_set(BfKeySet *set);

/* Turns a list into bits. */
extern void bf_close_key_set(BfKeySet *set);

/* Replaces the set with bits that someone else owns. */
extern void bf_borrow_bits(BfKeySet *set, uint8 *data, size_t bytes);

static inline bool
bf_has_bits(const BfKeySet *set)
{
	return set->layer.data != NULL;
}

static inline size_t
bf_key_set_bytes(const BfKeySet *set)
{
	return bf_has_bits(set) ? set->layer.bits / 8 : set->room * sizeof(uint64);
}

#endif
