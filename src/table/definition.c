/*
 * definition.c
 *		Telling a filter table from other relations, and reading its settings.
 *
 * The settings are a constant in a check constraint.  There they outlast TRUNCATE and
 * are in every dump, and the server refuses any row that was not made with them.
 */
#include "postgres.h"

#include "core/table/row.h"
#include "table/definition.h"
#include "table/table.h"

#include "access/tableam.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "nodes/nodes.h"
#include "nodes/primnodes.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

typedef struct Definition
{
	Oid relid;
	BfTableSettings settings;
} Definition;

/* The tables that have passed, until the server says that they may have changed. */
static HTAB *definitions;

static void
read_settings(BfTableSettings *settings, Datum datum)
{
	const bytea *stored = DatumGetByteaPP(datum);
	const uint8 *bytes = (const uint8 *) VARDATA_ANY(stored);
	size_t length = VARSIZE_ANY_EXHDR(stored);

	if (length > 0 && bytes[0] > BF_TABLE_VERSION)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("filter table has the unknown format version %d", bytes[0]),
				errhint("Install a later release of bloomfilter."));
	if (!bf_read_settings(settings, bytes, length))
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("settings of a filter table are damaged"));
}

BF_SQL_FUNCTION(bf_sql_table_row_is_valid);
Datum
bf_sql_table_row_is_valid(PG_FUNCTION_ARGS)
{
	const bytea *prints = PG_GETARG_BYTEA_PP(1);
	BfTableSettings settings;
	BfRow row;

	read_settings(&settings, PG_GETARG_DATUM(2));
	PG_RETURN_BOOL(bf_read_row(&row, &settings, (uint64) PG_GETARG_INT64(0),
							   (const uint8 *) VARDATA_ANY(prints),
							   VARSIZE_ANY_EXHDR(prints)));
}

static bool
is_column(const Node *node, AttrNumber column)
{
	return IsA(node, Var) && ((const Var *) node)->varattno == column;
}

/* The settings of a constraint that is ours, or NULL. */
static const Const *
settings_in(const ConstrCheck *check)
{
	const FuncExpr *call = stringToNode(check->ccbin);
	const Const *settings;
	FmgrInfo function;

	if (!IsA(call, FuncExpr) || list_length(call->args) != 3)
		return NULL;
	fmgr_info(call->funcid, &function);
	settings = lthird(call->args);
	if (function.fn_addr != bf_sql_table_row_is_valid ||
		!is_column(linitial(call->args), BF_ID_COLUMN) ||
		!is_column(lsecond(call->args), BF_PRINTS_COLUMN) || !IsA(settings, Const) ||
		settings->constisnull)
		return NULL;
	return settings;
}

static void
refuse_altered(Relation heap, const char *detail)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("filter table \"%s\" has been altered", RelationGetRelationName(heap)),
		errdetail("%s", detail));
}

static void
find_settings(Relation heap, BfTableSettings *settings)
{
	const TupleConstr *constraints = heap->rd_att->constr;

	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		const Const *found = settings_in(&constraints->check[i]);

		if (found == NULL)
			continue;
		if (!constraints->check[i].ccvalid)
			refuse_altered(heap, "Its check constraint must be validated.");
		read_settings(settings, found->constvalue);
		return;
	}
	ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("\"%s\" is not a filter table", RelationGetRelationName(heap)),
			errhint("Make one with bloom_table_create()."));
}

/* Columns that were added and dropped again do no harm. */
static bool
has_own_columns(TupleDesc columns)
{
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		if (i >= BF_PRINTS_COLUMN
				? !column->attisdropped
				: column->atttypid != (i + 1 == BF_ID_COLUMN ? INT8OID : BYTEAOID) ||
					  column->attgenerated)
			return false;
	}
	return true;
}

static void
check_layout(Relation heap)
{
	Oid relid = RelationGetRelid(heap);

	if (heap->rd_rel->relkind != RELKIND_RELATION ||
		heap->rd_tableam != GetHeapamTableAmRoutine())
		refuse_altered(heap, "It must be a plain table, with the access method heap.");
	if (has_superclass(relid) || find_inheritance_children(relid, NoLock) != NIL)
		refuse_altered(heap, "It cannot be a partition, or take part in inheritance.");
	if (heap->rd_rel->relpersistence == RELPERSISTENCE_UNLOGGED)
		refuse_altered(heap,
					   "It cannot be unlogged, since a crash would lose its keys.");
	if (!has_own_columns(heap->rd_att))
		refuse_altered(heap, "It must have its own two columns, and no others.");
	if (RELATION_IS_OTHER_TEMP(heap))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary tables of other sessions"));
}

static bool
is_index_of_ids(Oid index)
{
	HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	Form_pg_index form;
	bool fits;

	if (!HeapTupleIsValid(tuple))
		return false;
	form = (Form_pg_index) GETSTRUCT(tuple);
	fits = form->indimmediate && form->indnkeyatts == 1 &&
		   form->indkey.values[0] == BF_ID_COLUMN;
	ReleaseSysCache(tuple);
	return fits;
}

/* Not kept with the settings, as REINDEX CONCURRENTLY changes it under our lock. */
static Oid
find_primary_key(Relation heap)
{
	Oid index;

	if (!heap->rd_indexvalid)
		list_free(RelationGetIndexList(heap));
	index = heap->rd_pkindex;
	if (!is_index_of_ids(index))
		refuse_altered(heap,
					   "Its first column must be its primary key, and not deferrable.");
	return index;
}

static void
forget_definition(Datum argument, Oid relid)
{
	HASH_SEQ_STATUS scan;
	const Definition *definition;

	if (OidIsValid(relid))
	{
		hash_search(definitions, &relid, HASH_REMOVE, NULL);
		return;
	}
	hash_seq_init(&scan, definitions);
	while ((definition = hash_seq_search(&scan)) != NULL)
		hash_search(definitions, &definition->relid, HASH_REMOVE, NULL);
}

Oid
bf_get_definition(Relation heap, BfTableSettings *settings)
{
	Oid relid = RelationGetRelid(heap);
	Definition *definition;

	if (definitions == NULL)
	{
		HASHCTL control = {.keysize = sizeof(Oid), .entrysize = sizeof(Definition)};

		definitions = hash_create("filter tables", 8, &control, HASH_ELEM | HASH_BLOBS);
		CacheRegisterRelcacheCallback(forget_definition, 0);
	}
	definition = hash_search(definitions, &relid, HASH_FIND, NULL);
	if (definition != NULL)
		*settings = definition->settings;
	else
	{
		find_settings(heap, settings);
		check_layout(heap);
		definition = hash_search(definitions, &relid, HASH_ENTER, NULL);
		definition->settings = *settings;
	}
	return find_primary_key(heap);
}
