/*
 * statement.h
 *		The statement whose plan is getting join filters, and what its tables are like.
 */
#ifndef BF_JOIN_STATEMENT_H
#define BF_JOIN_STATEMENT_H

#include "nodes/plannodes.h"

typedef struct BfStatement
{
	PlannedStmt *plan;
	int filter_count;
	int use_count;
	Bitmapset *judged_subplans;
	Bitmapset *subplans_with_side_effects;

	/* The rest is set by bf_study_statement(), which small joins do without. */
	bool is_studied;
	int last_node_id;
	bool has_security_barrier;
	Bitmapset *guarded_tables; /* the range table's entries that have row security */
} BfStatement;

extern void bf_study_statement(BfStatement *statement);

static inline int
bf_new_node_id(BfStatement *statement)
{
	Assert(statement->is_studied);
	return ++statement->last_node_id;
}

/* The table of a scan node, or InvalidOid if the node reads none by itself. */
extern Oid bf_scanned_table(const BfStatement *statement, const Plan *plan);

#endif
