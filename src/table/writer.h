/*
 * writer.h
 *		Storing the rows of a filter table, beside other writers.
 *
 * A write that meets another transaction's waits for it.  If that one commits, the
 * write returns false in READ COMMITTED, and is a serialization failure otherwise.
 */
#ifndef BF_TABLE_WRITER_H
#define BF_TABLE_WRITER_H

#include "table/reader.h"

#include "nodes/execnodes.h"

/* It starts with only the table, and sets up the rest when a write needs it. */
typedef struct BfTableWriter
{
	const BfTable *table;
	TupleTableSlot *slot;
	EState *state;
	ResultRelInfo *indexes;
} BfTableWriter;

/* Replaces the version that the reader found last. */
extern bool bf_update_row(BfTableWriter *writer, const BfTableReader *reader,
						  const BfRow *row);

/* Inserts the first row of a home. */
extern bool bf_insert_first_row(BfTableWriter *writer, const BfRow *row);

/* Inserts a row that no one else can: one split from a row that we have written. */
extern void bf_insert_row(BfTableWriter *writer, const BfRow *row);

extern void bf_end_writing(BfTableWriter *writer);

#endif
