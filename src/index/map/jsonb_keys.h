/*
 * jsonb_keys.h
 *		The keys of a jsonb value.
 */
#ifndef BF_JSONB_KEYS_H
#define BF_JSONB_KEYS_H

#include "index/map/keys.h"

#include "utils/jsonb.h"

/*
 * A key for each scalar, made from it and the names that lead to it.  Arrays are not
 * part of that path.  So a value has all the keys of any value that it contains.
 */
extern void bf_add_jsonb_paths(BfKeyList *list, uint64 place, Jsonb *value);

/* A key for each name that ? finds: an object's own, or the strings of an array. */
extern void bf_add_jsonb_top_keys(BfKeyList *list, uint64 place, Jsonb *value);
extern void bf_add_jsonb_top_key(BfKeyList *list, uint64 place, const text *name);

#endif
