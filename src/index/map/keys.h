/*
 * keys.h
 *		The keys that a map holds for a row, and those that a condition asks for.
 *
 * A scalar is one key, an array has one for each element, and a jsonb value has one for
 * each scalar in it.  All columns share one space of 32-bit hashes.  A condition is
 * turned into groups of hashes: a row that meets it has some hash of every group.
 */
#ifndef BF_MAP_KEYS_H
#define BF_MAP_KEYS_H

#include "index/map/map.h"

#include "access/skey.h"
#include "nodes/pg_list.h"

/* The operators of an operator class. */
enum
{
	BF_EQUALS = 1,
	BF_CONTAINS = 2,
	BF_OVERLAPS = 3,
	BF_HAS_KEY = 4,
	BF_HAS_ANY_KEY = 5,
	BF_HAS_ALL_KEYS = 6,
	BF_STRATEGIES = BF_HAS_ALL_KEYS
};

#define BF_FEW_HASHES 32

/* A growing list of hashes.  It moves to the current memory context when it is long. */
typedef struct BfKeyList
{
	uint32 *hashes;
	size_t count;
	size_t room;
	uint32 few[BF_FEW_HASHES];
} BfKeyList;

static inline void
bf_init_key_list(BfKeyList *list)
{
	list->hashes = list->few;
	list->count = 0;
	list->room = BF_FEW_HASHES;
}

/* Mixes a value's hash with what tells it from equal values elsewhere in the row. */
extern void bf_add_key(BfKeyList *list, uint64 place, uint64 hash);

/* The version of this backend's hashes.  Raises an error if a column has none. */
extern uint64 bf_map_hash_version(BfMap *map);

/* Appends a row's hashes.  May leave garbage in the current memory context. */
extern void bf_hash_row(BfMap *map, const Datum *values, const bool *nulls,
						BfKeyList *list);

/*
 * Appends a condition's groups, each a BfKeyList.  It may append none, if the condition
 * can be met with no key.  An empty group means that no row meets it.
 */
extern List *bf_add_groups(BfMap *map, List *groups, const ScanKeyData *condition);

/* Whether a value of this column can have any number of keys, as an array can. */
extern bool bf_has_many_keys(const BfMap *map, int column);

#endif
