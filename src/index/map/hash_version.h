/*
 * hash_version.h
 *		Noticing that keys no longer hash as they did.
 *
 * Some hashes can change under an index: those of a nondeterministic collation with the
 * ICU library, those of citext with the C library, and those of a composite type when
 * it is altered.  The version is a fingerprint of all that for one index's columns.
 *
 * A scan under another version than the metapage's returns all pages.  An insert under
 * another version marks the index as mixed, after which every scan does.  The next
 * VACUUM hashes all keys again.
 */
#ifndef BF_HASH_VERSION_H
#define BF_HASH_VERSION_H

#include "index/map/upkeep.h"

typedef struct BfHashVersion
{
	uint64 value;
	bool can_change; /* while this backend runs */
} BfHashVersion;

/* Adds a column's type to the version, or raises an error if it cannot be hashed. */
extern void bf_note_hashed_type(BfHashVersion *version, Oid type, Oid collation);

/* Commits the draft with this state, and moves predicate locks to the table. */
extern void bf_leave_uniform_state(BfUpkeep *upkeep, BfHashState state);

/* Before an insert.  The map's copy of the metapage must be fresh, and stays so. */
extern void bf_allow_for_hash_version(BfMap *map, uint64 version);

/* Whether all of the index's pairs were made under this version. */
static inline bool
bf_has_hash_version(const BfMapMeta *meta, uint64 version)
{
	return meta->hash_state == BF_HASHES_UNIFORM && meta->hash_version == version;
}

#endif
