/*
 * resolve.c
 *		Finding the index that a name stands for, and checking the user's rights.
 */
#include "postgres.h"

#include "index/catalog.h"
#include "index/elsewhere.h"
#include "index/filter/index.h"
#include "index/filter/live.h"
#include "index/filter/router.h"

#include "access/htup_details.h"
#include "access/parallel.h"
#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"
#include "utils/typcache.h"

/* A name that is being resolved, and its relations while they are open. */
typedef struct Search
{
	BfResolvedIndex *resolved;
	Relation table;
	Relation index;
	int level;
} Search;

static void
watch(BfResolvedIndex *resolved, Oid relation)
{
	resolved->watched = lappend_oid(resolved->watched, relation);
}

List *
bf_list_indexes(BfResolvedIndex *resolved, Relation table)
{
	List *indexes = NIL;
	ListCell *cell;

	foreach(cell, RelationGetIndexList(table))
		if (bf_is_index_of(lfirst_oid(cell), "bloomfilter"))
		{
			watch(resolved, lfirst_oid(cell));
			indexes = lappend_oid(indexes, lfirst_oid(cell));
		}
	return indexes;
}

bool
bf_can_answer(const BfResolvedIndex *resolved, Relation index)
{
	Assert(index->rd_rel->relkind == RELKIND_INDEX);
	return index->rd_index->indisvalid &&
		   !ReindexIsProcessingIndex(RelationGetRelid(index)) &&
		   !(RelationUsesLocalBuffers(index) && IsParallelWorker()) &&
		   bf_live_hashes_as(index, &resolved->key);
}

bool
bf_is_readable(Relation table, int level)
{
	const char *name = RelationGetRelationName(table);
	const char *elsewhere = bf_rows_elsewhere(table);

	if (RELATION_IS_OTHER_TEMP(table))
		ereport(level, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary tables of other sessions"));
	else if (!RelationIsPermanent(table) && RecoveryInProgress())
		ereport(
			level, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot access temporary or unlogged relations during recovery"));
	else if (!RelationIsScannable(table))
		ereport(level, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("materialized view \"%s\" has not been populated", name),
				errhint("Use the REFRESH MATERIALIZED VIEW command."));
	else if (elsewhere != NULL)
		ereport(level, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a bloomfilter index cannot answer for table \"%s\"", name),
				errdetail("%s", elsewhere),
				errhint("Query the table with an ordinary WHERE clause."));
	else
		return true;
	return false;
}

static void
refuse_relation(Oid relation, int level)
{
	char *name = get_rel_name(relation);

	if (name == NULL)
		ereport(
			level, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("bloomfilter index or table with OID %u does not exist", relation),
			errhint(
				"REINDEX CONCURRENTLY gives an index a new OID. Create again whatever names the index. If it is its table's only bloomfilter index, name the table, which keeps its OID."));
	else
		ereport(
			level, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("\"%s\" is not a bloomfilter index", name),
			errhint(
				"Name an index that was made with CREATE INDEX ... USING bloomfilter, or its table."));
}

/* The indexes are of one table.  Their options do not change which keys they hold. */
static bool
have_one_definition(Relation a, Relation b)
{
	int columns = IndexRelationGetNumberOfKeyAttributes(a);

	if (columns != IndexRelationGetNumberOfKeyAttributes(b))
		return false;
	for (int i = 0; i < columns; i++)
		if (a->rd_index->indkey.values[i] != b->rd_index->indkey.values[i] ||
			a->rd_indcollation[i] != b->rd_indcollation[i])
			return false;
	return equal(RelationGetIndexExpressions(a), RelationGetIndexExpressions(b)) &&
		   equal(RelationGetIndexPredicate(a), RelationGetIndexPredicate(b));
}

static void
refuse_ambiguous_table(const Search *search, const List *indexes)
{
	StringInfoData names;
	ListCell *cell;

	initStringInfo(&names);
	foreach(cell, indexes)
	{
		Relation index = lfirst(cell);

		appendStringInfo(&names, "%s\"%s\"%s", names.len > 0 ? ", " : "",
						 RelationGetRelationName(index),
						 index->rd_index->indisvalid ? "" : " (invalid)");
	}
	ereport(search->level, errcode(ERRCODE_AMBIGUOUS_PARAMETER),
			errmsg("table \"%s\" has bloomfilter indexes with different definitions",
				   RelationGetRelationName(search->table)),
			errdetail("They are %s.", names.data),
			errhint("Name one of the indexes instead of the table."));
}

/* Of indexes with one definition, the first that can answer, or else the first. */
static Relation
best_index(BfResolvedIndex *resolved, const List *indexes)
{
	ListCell *cell;

	foreach(cell, indexes)
	{
		Relation index = lfirst(cell);

		if (!index->rd_index->indisvalid || !bf_can_describe_index_key(index))
			continue;
		if (index->rd_rel->relkind == RELKIND_PARTITIONED_INDEX)
			return index;
		bf_describe_index_key(&resolved->key, index);
		if (bf_can_answer(resolved, index))
			return index;
	}
	return linitial(indexes);
}

/*
 * The index that the table stands for, open, or NULL.  An invalid index of another
 * definition makes the table ambiguous too.  It may be the one that the user means, and
 * an answer from another would miss its keys.
 */
static Relation
choose_index(const Search *search)
{
	List *indexes = NIL;
	Relation chosen = NULL;
	bool ambiguous = false;
	ListCell *cell;

	foreach(cell, bf_list_indexes(search->resolved, search->table))
	{
		/* On a standby, the table's lock does not keep an index from being dropped. */
		Relation index = try_relation_open(lfirst_oid(cell), AccessShareLock);

		if (index == NULL)
			continue;
		ambiguous |= indexes != NIL && !have_one_definition(linitial(indexes), index);
		indexes = lappend(indexes, index);
	}

	if (indexes == NIL)
		ereport(search->level, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("table \"%s\" has no bloomfilter index",
					   RelationGetRelationName(search->table)),
				errhint("Make one with CREATE INDEX ... USING bloomfilter."));
	else if (ambiguous)
		refuse_ambiguous_table(search, indexes);
	else if (bf_is_readable(search->table, search->level))
		chosen = best_index(search->resolved, indexes);

	foreach(cell, indexes)
		if (lfirst(cell) != chosen)
			relation_close(lfirst(cell), AccessShareLock);
	return chosen;
}

static bool
can_have_indexes(char kind)
{
	return kind == RELKIND_RELATION || kind == RELKIND_PARTITIONED_TABLE ||
		   kind == RELKIND_MATVIEW;
}

/*
 * Opens the table and then the index, in the order that DDL locks them.  After a
 * refusal, search->index is NULL.
 */
static void
open_relations(Search *search, Oid named)
{
	bool names_table = can_have_indexes(get_rel_relkind(named));
	Oid table = names_table ? named : IndexGetRelation(named, true);

	if (OidIsValid(table) && (names_table || bf_is_index_of(named, "bloomfilter")))
	{
		watch(search->resolved, table);
		search->table = try_relation_open(table, AccessShareLock);
	}
	if (search->table != NULL && names_table)
	{
		search->index = choose_index(search);
		return;
	}
	if (search->table != NULL)
		search->index = try_relation_open(named, AccessShareLock);
	if (search->index == NULL)
		refuse_relation(named, search->level);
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

	columns = columns_read(BuildIndexInfo(search->index));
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

/* As in a query, rights and policies are those of the table named, not its children. */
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

/*
 * Figures reveal no key, so pg_stat_scan_tables may see them.  pg_monitor has that
 * role.
 */
static bool
has_access(const Search *search, BfAccess access)
{
	return (access == BF_READ_FIGURES &&
			has_privs_of_role(GetUserId(), ROLE_PG_STAT_SCAN_TABLES)) ||
		   may_probe(search);
}

/* Altering a composite type changes the key, and invalidates only its own relation. */
static void
watch_composites(BfResolvedIndex *resolved, TupleDesc columns)
{
	check_stack_depth();
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);
		Oid type = column->attisdropped ? InvalidOid : getBaseType(column->atttypid);
		Oid composite = get_typ_typrelid(type);

		if (OidIsValid(composite))
		{
			watch(resolved, composite);
			watch_composites(resolved, lookup_rowtype_tupdesc_copy(type, -1));
		}
	}
}

static void
describe_index(const Search *search)
{
	static uint64 serial;
	BfResolvedIndex *resolved = search->resolved;
	TupleDesc columns = RelationGetDescr(search->index);

	resolved->serial = ++serial;
	resolved->index = RelationGetRelid(search->index);
	resolved->table = RelationGetRelid(search->table);
	resolved->table_name = quote_qualified_identifier(
		get_namespace_name(RelationGetNamespace(search->table)),
		RelationGetRelationName(search->table));
	watch_composites(resolved, columns);
	bf_describe_index_key(&resolved->key, search->index);
	resolved->columns = IndexRelationGetNumberOfKeyAttributes(search->index);
	for (int i = 0; i < resolved->columns; i++)
		resolved->column_types[i] = getBaseType(TupleDescAttr(columns, i)->atttypid);
	resolved->partial = RelationGetIndexPredicate(search->index) != NIL;
	resolved->router = bf_make_router(search->table, search->index);
}

bool
bf_resolve_index(BfResolvedIndex *resolved, Oid named, BfAccess access, int level)
{
	Search search = {.resolved = resolved, .level = level};
	bool accepted;

	Assert(resolved->watched == NIL);
	watch(resolved, named);
	open_relations(&search, named);

	accepted = search.index != NULL && has_access(&search, access) &&
			   bf_is_readable(search.table, level) &&
			   (level >= ERROR || bf_can_describe_index_key(search.index));
	if (accepted)
		describe_index(&search);

	if (search.index != NULL)
		relation_close(search.index, accepted ? NoLock : AccessShareLock);
	if (search.table != NULL)
		relation_close(search.table, accepted ? NoLock : AccessShareLock);
	return accepted;
}

void
bf_unlock_resolved(const BfResolvedIndex *resolved)
{
	UnlockRelationOid(resolved->index, AccessShareLock);
	UnlockRelationOid(resolved->table, AccessShareLock);
}
