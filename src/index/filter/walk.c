/*
 * walk.c
 *		Finding, checking and locking the filter of each descendant of a table.
 */
#include "postgres.h"

#include "index/filter/router.h"
#include "index/filter/walk.h"
#include "pg/compat.h"

#include "access/relation.h"
#include "catalog/index.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "utils/memutils.h"

/* A walk, with the resolved index's relations open. */
typedef struct Walker
{
	BfWalk *walk;
	Relation table;
	Relation index;
	IndexInfo *definition;
	MemoryContext scratch; /* for what it takes to compare one table's indexes */
} Walker;

static void
leave(BfWalk *walk, Relation relation)
{
	relation_close(relation, walk->keep_locks ? NoLock : AccessShareLock);
}

static void
note_lock(BfWalk *walk, Relation relation)
{
	if (walk->keep_locks)
		walk->locked = lappend_oid(walk->locked, RelationGetRelid(relation));
}

static bool
is_alike(const Walker *walker, Relation table, Relation index)
{
	return CompareIndexInfo(
		BuildIndexInfo(index), walker->definition, index->rd_indcollation,
		walker->index->rd_indcollation, index->rd_opfamily, walker->index->rd_opfamily,
		bf_attrmap_by_name(RelationGetDescr(table), RelationGetDescr(walker->table)));
}

/* A descendant's usable index of the resolved index's definition, open, or NULL. */
static Relation
find_filter(const Walker *walker, Relation table)
{
	BfResolvedIndex *resolved = walker->walk->resolved;
	ListCell *cell;

	foreach(cell, bf_list_indexes(resolved, table))
	{
		/* On a standby, the table's lock does not keep an index from being dropped. */
		Relation index = try_relation_open(lfirst_oid(cell), AccessShareLock);

		if (index == NULL)
			continue;
		if (is_alike(walker, table, index) && bf_can_answer(resolved, index))
			return index;
		relation_close(index, AccessShareLock);
	}
	return NULL;
}

static void
visit_descendant(const Walker *walker, Relation table)
{
	BfWalk *walk = walker->walk;
	MemoryContext caller = MemoryContextSwitchTo(walker->scratch);
	Relation filter = find_filter(walker, table);

	MemoryContextSwitchTo(caller);
	MemoryContextReset(walker->scratch);
	walk->visit(filter, walk->state);
	if (filter != NULL)
	{
		note_lock(walk, filter);
		leave(walk, filter);
	}
}

/* A query skips other sessions' children, and reads one with two parents once. */
static bool
is_to_be_read(BfWalk *walk, Relation child)
{
	if (RELATION_IS_OTHER_TEMP(child))
		return false;
	if (child->rd_rel->relispartition)
		return true;
	if (list_member_oid(walk->children_seen, RelationGetRelid(child)))
		return false;
	walk->children_seen = lappend_oid(walk->children_seen, RelationGetRelid(child));
	return true;
}

static bool walk_children(const Walker *walker, Relation parent);

/* A table that was dropped while we waited for its lock has no rows to answer for. */
static bool
walk_descendant(const Walker *walker, Oid table_id)
{
	BfWalk *walk = walker->walk;
	Relation table;
	bool readable;

	CHECK_FOR_INTERRUPTS();
	walk->resolved->watched = lappend_oid(walk->resolved->watched, table_id);
	table = try_relation_open(table_id, AccessShareLock);
	if (table == NULL)
		return true;
	if (!is_to_be_read(walk, table))
	{
		relation_close(table, AccessShareLock);
		return true;
	}

	note_lock(walk, table);
	readable = bf_is_readable(table, walk->level);
	if (readable && table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		visit_descendant(walker, table);
	readable = readable && walk_children(walker, table);
	leave(walk, table);
	return readable;
}

/* A partition that is being detached counts, as older snapshots still see it. */
static bool
walk_children(const Walker *walker, Relation parent)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, find_inheritance_children_extended(RelationGetRelid(parent), false,
													 NoLock, NULL, NULL))
		if (!walk_descendant(walker, lfirst_oid(cell)))
			return false;
	return true;
}

static bool
walk_whole_table(const Walker *walker)
{
	BfWalk *walk = walker->walk;

	if (walker->table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		walk->visit(bf_can_answer(walk->resolved, walker->index) ? walker->index : NULL,
					walk->state);
	return walk_children(walker, walker->table);
}

bool
bf_walk_route(BfWalk *walk, int route)
{
	Walker walker = {.walk = walk,
					 .table = relation_open(walk->resolved->table, NoLock),
					 .index = relation_open(walk->resolved->index, NoLock)};
	bool readable;

	/* If this list were empty, adding to it would start it in our scratch memory. */
	Assert(walk->resolved->watched != NIL);
	Assert(route != BF_NO_PARTITION);
	walker.definition = BuildIndexInfo(walker.index);
	walker.scratch = AllocSetContextCreate(CurrentMemoryContext, "bloomfilter walk",
										   ALLOCSET_DEFAULT_SIZES);
	readable =
		route == BF_WHOLE_TABLE
			? walk_whole_table(&walker)
			: walk_descendant(&walker, bf_route_partition(walk->resolved, route));

	MemoryContextDelete(walker.scratch);
	pfree(walker.definition);
	relation_close(walker.index, NoLock);
	relation_close(walker.table, NoLock);
	return readable;
}
