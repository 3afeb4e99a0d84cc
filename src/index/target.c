/*
 * target.c
 *		Finding, checking and locking all that an index stands for.
 */
#include "postgres.h"

#include "index/elsewhere.h"
#include "index/index.h"
#include "index/live.h"
#include "index/router.h"

#include "access/genam.h"
#include "access/parallel.h"
#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

/* The index that was named, and the target so far. */
typedef struct Search
{
	BfTarget *target;
	Relation table;
	Relation index;
	IndexInfo *definition;
	int level;
} Search;

static bool
is_bloomfilter_index(Relation relation)
{
	return relation->rd_indam != NULL && relation->rd_indam->ambuild == bf_index_build;
}

static void
refuse_relation(Oid relation, int level)
{
	char *name = get_rel_name(relation);

	if (name == NULL)
		ereport(
			level, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("bloomfilter index with OID %u does not exist", relation),
			errhint(
				"REINDEX CONCURRENTLY gives an index a new OID. In a view or another stored expression, write 'name'::text::regclass."));
	else
		ereport(
			level, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("\"%s\" is not a bloomfilter index", name),
			errhint(
				"Name an index that was made with CREATE INDEX ... USING bloomfilter."));
}

/* The columns that the index reads, offset as pull_varattnos() gives them. */
static Bitmapset *
columns_read(const IndexInfo *definition)
{
	Bitmapset *columns = NULL;

	for (int i = 0; i < definition->ii_NumIndexAttrs; i++)
		if (definition->ii_IndexAttrNumbers[i] != InvalidAttrNumber)
			columns = bms_add_member(columns, definition->ii_IndexAttrNumbers[i] -
												  FirstLowInvalidHeapAttributeNumber);
	pull_varattnos((Node *) definition->ii_Expressions, 1, &columns);
	pull_varattnos((Node *) definition->ii_Predicate, 1, &columns);
	return columns;
}

static bool
may_select(const Search *search)
{
	Oid table = RelationGetRelid(search->table);
	Oid user = GetUserId();
	Bitmapset *columns;

	if (bf_schema_aclcheck(RelationGetNamespace(search->table), user, ACL_USAGE) !=
		ACLCHECK_OK)
		return false;
	if (pg_class_aclcheck(table, user, ACL_SELECT) == ACLCHECK_OK)
		return true;

	columns = columns_read(search->definition);
	for (int member = -1; (member = bms_next_member(columns, member)) >= 0;)
	{
		AttrNumber column = (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber);

		if ((column == InvalidAttrNumber
				 ? pg_attribute_aclcheck_all(table, user, ACL_SELECT, ACLMASK_ALL)
				 : pg_attribute_aclcheck(table, column, user, ACL_SELECT)) !=
			ACLCHECK_OK)
			return false;
	}
	return !bms_is_empty(columns);
}

/* As in a query, rights and policies are those of the table named, not its children's.
 */
static bool
may_probe(const Search *search)
{
	const char *table = RelationGetRelationName(search->table);
	const char *index = RelationGetRelationName(search->index);

	if (!may_select(search))
		ereport(
			search->level, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied for bloomfilter index \"%s\"", index),
			errdetail(
				"It takes USAGE on the schema of table \"%s\", and SELECT on each column that the index reads.",
				table));
	else if (check_enable_rls(RelationGetRelid(search->table), InvalidOid, true) ==
			 RLS_ENABLED)
		ereport(
			search->level, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied for bloomfilter index \"%s\"", index),
			errdetail(
				"Row-level security applies to table \"%s\", and the index holds the keys of all its rows.",
				table));
	else
		return true;
	return false;
}

static bool
is_readable(const Search *search, Relation table)
{
	const char *name = RelationGetRelationName(table);
	const char *elsewhere = bf_rows_elsewhere(table);

	if (RELATION_IS_OTHER_TEMP(table))
		ereport(search->level, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary tables of other sessions"));
	else if (!RelationIsPermanent(table) && RecoveryInProgress())
		ereport(
			search->level, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot access temporary or unlogged relations during recovery"));
	else if (!RelationIsScannable(table))
		ereport(search->level, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("materialized view \"%s\" has not been populated", name),
				errhint("Use the REFRESH MATERIALIZED VIEW command."));
	else if (elsewhere != NULL)
		ereport(search->level, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a bloomfilter index cannot answer for table \"%s\"", name),
				errdetail("%s", elsewhere),
				errhint("Query the table with an ordinary WHERE clause."));
	else
		return true;
	return false;
}

/* Whether an index that is built reads keys as the target does, and can be read here.
 */
static bool
is_filter(const Search *search, Relation index)
{
	return index->rd_index->indisvalid &&
		   !ReindexIsProcessingIndex(RelationGetRelid(index)) &&
		   !(RelationUsesLocalBuffers(index) && IsParallelWorker()) &&
		   bf_live_has_key(index, &search->target->key);
}

static bool
is_alike(const Search *search, Relation table, Relation index)
{
	return is_bloomfilter_index(index) &&
		   CompareIndexInfo(BuildIndexInfo(index), search->definition,
							index->rd_indcollation, search->index->rd_indcollation,
							index->rd_opfamily, search->index->rd_opfamily,
							bf_attrmap_by_name(RelationGetDescr(table),
											   RelationGetDescr(search->table)));
}

/* The filter of a table that has storage, locked, or 0. */
static Oid
find_filter(const Search *search, Relation table)
{
	ListCell *cell;

	if (table == search->table)
		return is_filter(search, search->index) ? search->target->index : InvalidOid;
	foreach(cell, RelationGetIndexList(table))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);
		bool found = is_alike(search, table, index) && is_filter(search, index);

		index_close(index, found ? NoLock : AccessShareLock);
		if (found)
		{
			search->target->relations =
				lappend_oid(search->target->relations, lfirst_oid(cell));
			return lfirst_oid(cell);
		}
	}
	return InvalidOid;
}

static bool add_children(const Search *search, Relation parent, BfFilters *filters);

static bool
add_table(const Search *search, Relation table, BfFilters *filters)
{
	if (!is_readable(search, table))
		return false;
	if (table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
	{
		Oid filter = find_filter(search, table);

		if (OidIsValid(filter))
			filters->indexes = lappend_oid(filters->indexes, filter);
		else
			filters->uncovered = true;
	}
	return add_children(search, table, filters);
}

/* A partition that is being detached counts, as older snapshots still see it. */
static bool
add_children(const Search *search, Relation parent, BfFilters *filters)
{
	BfTarget *target = search->target;
	bool readable = true;
	ListCell *cell;

	check_stack_depth();
	foreach(cell, find_inheritance_children_extended(RelationGetRelid(parent), false,
													 AccessShareLock, NULL, NULL))
	{
		Relation child = relation_open(lfirst_oid(cell), NoLock);

		CHECK_FOR_INTERRUPTS();
		/* A child with several parents comes up once for each. */
		if (readable && !RELATION_IS_OTHER_TEMP(child) &&
			(child->rd_rel->relispartition ||
			 !list_member_oid(target->relations, lfirst_oid(cell))))
		{
			BfFilters own = {0};

			target->relations = lappend_oid(target->relations, lfirst_oid(cell));
			readable = add_table(search, child, &own);
			filters->indexes = list_concat(filters->indexes, own.indexes);
			filters->uncovered |= own.uncovered;
			if (target->router != NULL && parent == search->table)
				bf_set_route(target->router, lfirst_oid(cell), own);
		}
		relation_close(child, NoLock);
	}
	return readable;
}

static BfTarget *
describe_target(const Search *search)
{
	BfTarget *target = palloc0(sizeof(BfTarget));

	target->index = RelationGetRelid(search->index);
	target->table = RelationGetRelid(search->table);
	target->table_name = quote_qualified_identifier(
		get_namespace_name(RelationGetNamespace(search->table)),
		RelationGetRelationName(search->table));
	bf_describe_index_key(&target->key, search->index);
	target->columns = search->definition->ii_NumIndexKeyAttrs;
	for (int i = 0; i < target->columns; i++)
		target->column_types[i] =
			getBaseType(TupleDescAttr(RelationGetDescr(search->index), i)->atttypid);
	target->partial = search->definition->ii_Predicate != NIL;
	target->router = bf_make_router(search->table, search->index);
	target->relations = list_make2_oid(target->table, target->index);
	return target;
}

BfTarget *
bf_resolve_target(Oid index, int level)
{
	Oid table = IndexGetRelation(index, true);
	Search search = {.level = level};

	/* The table first, as DDL locks them. */
	if (OidIsValid(table))
		search.table = try_relation_open(table, AccessShareLock);
	if (search.table != NULL)
		search.index = try_relation_open(index, AccessShareLock);

	if (search.index == NULL || !is_bloomfilter_index(search.index))
		refuse_relation(index, level);
	else
	{
		search.definition = BuildIndexInfo(search.index);
		if (may_probe(&search) &&
			(level >= ERROR || bf_can_describe_index_key(search.index)))
		{
			search.target = describe_target(&search);
			if (!add_table(&search, search.table, &search.target->filters))
				search.target = NULL;
		}
	}

	if (search.index != NULL)
		relation_close(search.index, search.target ? NoLock : AccessShareLock);
	if (search.table != NULL)
		relation_close(search.table, search.target ? NoLock : AccessShareLock);
	return search.target;
}
