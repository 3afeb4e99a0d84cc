/*
 * statement.c
 *		The statement whose plan is getting join filters, and what its tables are like.
 */
#include "postgres.h"

#include "plan/batch/scan.h"
#include "plan/join/statement.h"
#include "plan/join/tree.h"

#include "access/table.h"
#include "nodes/pathnodes.h"
#include "parser/parsetree.h"
#include "utils/rel.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

/* A view that a statement changes has become its table, and only its entry is left. */
static bool
is_security_barrier(const RangeTblEntry *entry)
{
	Relation view;
	bool is_barrier;

	if (entry->rtekind != RTE_RELATION || entry->relkind != RELKIND_VIEW)
		return entry->security_barrier;
	view = table_open(entry->relid, NoLock);
	is_barrier = RelationIsSecurityView(view);
	table_close(view, NoLock);
	return is_barrier;
}

/* A policy that does not apply to this user may apply to the owner of a view. */
static void
find_hidden_rows(BfStatement *statement)
{
	ListCell *cell;

	foreach(cell, statement->plan->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		statement->has_security_barrier |= is_security_barrier(entry);
		if (entry->rtekind == RTE_RELATION &&
			check_enable_rls(entry->relid, InvalidOid, true) != RLS_NONE)
			statement->guarded_tables = bms_add_member(statement->guarded_tables,
													   foreach_current_index(cell) + 1);
	}

	/* A parent is listed before its children. */
	foreach(cell, statement->plan->appendRelations)
	{
		const AppendRelInfo *family = lfirst(cell);

		if (bms_is_member((int) family->parent_relid, statement->guarded_tables))
			statement->guarded_tables =
				bms_add_member(statement->guarded_tables, (int) family->child_relid);
	}
}

void
bf_study_statement(BfStatement *statement)
{
	if (statement->is_studied)
		return;
	statement->last_node_id = bf_last_node_id(statement->plan);
	find_hidden_rows(statement);
	statement->is_studied = true;
}

Oid
bf_scanned_table(const BfStatement *statement, const Plan *plan)
{
	if (IsA(plan, SeqScan) || IsA(plan, SampleScan) || IsA(plan, IndexScan) ||
		IsA(plan, IndexOnlyScan) || IsA(plan, BitmapHeapScan) || IsA(plan, TidScan) ||
		IsA(plan, TidRangeScan) || bf_is_batch_scan(plan))
		return rt_fetch(((const Scan *) plan)->scanrelid, statement->plan->rtable)
			->relid;
	return InvalidOid;
}
