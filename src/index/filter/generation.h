/*
 * generation.h
 *		Rebuilding an index inside VACUUM: a new generation of layers replaces the old.
 */
#ifndef BF_GENERATION_H
#define BF_GENERATION_H

#include "index/filter/meta.h"

#include "access/genam.h"

/* What a count of the table found, with the filter's keys as they were before it. */
typedef struct BfKeyCount
{
	double table_rows;
	double table_keys;
	double filter_keys;
} BfKeyCount;

/* Reads the whole table, and sets count->table_keys. */
extern void bf_count_table_keys(const IndexVacuumInfo *vacuum, BfKeyCount *count);

/* Whether a rebuild has sealed layers, and has not dropped them yet. */
static inline bool
bf_is_being_rebuilt(const BfMeta *meta)
{
	return bf_newest_generation(meta) > 0;
}

extern void bf_rebuild_filter(const IndexVacuumInfo *vacuum, BfKeyCount count,
							  double target);

/* Ends a rebuild that was abandoned, in the pages that it had taken. */
extern void bf_resume_rebuild(const IndexVacuumInfo *vacuum, double table_rows);

#endif
