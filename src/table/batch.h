/*
 * batch.h
 *		Adding a batch of keys to a filter table, and probing for one.
 *
 * There is at least one key, and they are in the order of their points.
 */
#ifndef BF_TABLE_BATCH_H
#define BF_TABLE_BATCH_H

#include "core/table/fill.h"
#include "table/table.h"

extern void bf_add_to_table(const BfTable *table, const BfTableKey *keys, int count,
							bool *is_new);
extern void bf_probe_table(const BfTable *table, const BfTableKey *keys, int count,
						   bool *found);

#endif
