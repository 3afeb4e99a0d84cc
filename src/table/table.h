/*
 * table.h
 *		Opening a filter table.  This is the main header of src/table: see README.
 *
 * The rows are read and written without the executor.  So opening a table checks all
 * that the executor would, and refuses what only the executor could honour.
 */
#ifndef BF_TABLE_H
#define BF_TABLE_H

#include "core/table/settings.h"
#include "key/key.h"

#include "utils/rel.h"

#define BF_ID_COLUMN 1
#define BF_PRINTS_COLUMN 2

/* The function of the constraint that holds a table's settings. */
#define BF_ROW_CHECK "bloom_table_row_is_valid"

typedef struct BfTable
{
	Relation heap;
	Relation index; /* of its primary key */
	BfTableSettings settings;
} BfTable;

/* Takes the locks of a query that reads or changes it, until the transaction ends. */
extern void bf_open_table(BfTable *table, Oid relid, BfKeyUse use);
extern void bf_close_table(BfTable *table);

#endif
