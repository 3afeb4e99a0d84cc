/*
 * lookup.c
 *		Parsing, keeping and running the queries of bloom_index_contains.
 */
#include "postgres.h"

#include "index/filter/lookup.h"
#include "index/filter/router.h"
#include "pg/lru.h"

#include "access/genam.h"
#include "catalog/pg_collation.h"
#include "executor/spi.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#define PREDICATE_NAME "predicate"
#define MAX_SAVED_PLANS 64

/*
 * A generic plan runs in a third of the time that planning for each key takes, but it
 * locks every partition.  Past about this many partitions the server would not choose
 * it, and yet would lock them all to learn its cost.  So there we ask for custom plans.
 */
#define FEW_PARTITIONS 3

typedef struct SavedPlan
{
	BfLruNode node;
	SPIPlanPtr plan;
	Oid index;
	bool custom_plan;
	char *sql;
	Oid types[FLEXIBLE_ARRAY_MEMBER];
} SavedPlan;

/* A plan is taken out while it runs, so that a nested look-up cannot free it. */
static BfLru saved_plans;

Oid bf_index_being_settled;

void
bf_begin_lookup(BfLookup *lookup, const BfResolvedIndex *resolved)
{
	lookup->index = resolved->index;
	lookup->custom_plan = bf_routes_among_more_than(resolved, FEW_PARTITIONS);
	/* Each field takes at least one byte of the key's description. */
	lookup->most_parameters = resolved->key.type.length;
	lookup->parameters = makeParamList(lookup->most_parameters);
	lookup->parameters->numParams = 0;
	initStringInfo(&lookup->sql);
	appendStringInfo(&lookup->sql, "SELECT FROM %s WHERE %s", resolved->table_name,
					 resolved->partial ? PREDICATE_NAME : "true");
}

int
bf_add_parameter(BfLookup *lookup, Oid type, Datum value, bool isnull)
{
	Assert(lookup->parameters->numParams < lookup->most_parameters);
	lookup->parameters->params[lookup->parameters->numParams] = (ParamExternData){
		.value = value, .isnull = isnull, .pflags = PARAM_FLAG_CONST, .ptype = type};
	return ++lookup->parameters->numParams;
}

/* As stored: the relation cache has them simplified, which the parser cannot take. */
static Node *
stored_expression(Relation index, AttrNumber attribute)
{
	bool isnull;
	Datum stored =
		SysCacheGetAttr(INDEXRELID, index->rd_indextuple, attribute, &isnull);

	return stringToNode(TextDatumGetCString(stored));
}

static Node *
column_expression(Relation index, int column)
{
	const int16 *attributes = index->rd_index->indkey.values;
	int earlier_expressions = 0;

	if (attributes[column] != InvalidAttrNumber)
	{
		Var *var = makeVar(1, attributes[column], InvalidOid, -1, InvalidOid, 0);

		get_atttypetypmodcoll(index->rd_index->indrelid, var->varattno, &var->vartype,
							  &var->vartypmod, &var->varcollid);
		return (Node *) var;
	}
	for (int i = 0; i < column; i++)
		earlier_expressions += attributes[i] == InvalidAttrNumber;
	return list_nth((List *) stored_expression(index, Anum_pg_index_indexprs),
					earlier_expressions);
}

/*
 * The column as the query compares it.  All deterministic collations agree on what is
 * equal, so it keeps its own, which a btree on it will have too.  If its own is not
 * deterministic, it takes the one that the index was given instead.
 */
static Node *
comparable(Node *column, Oid index_collation)
{
	Oid collation = exprCollation(column);
	Oid base_type = getBaseType(exprType(column));
	CollateExpr *collated;

	if (base_type != exprType(column))
		column = (Node *) makeRelabelType((Expr *) column, base_type, -1, collation,
										  COERCE_IMPLICIT_CAST);
	if (collation == index_collation ||
		(OidIsValid(collation) && get_collation_isdeterministic(collation)))
		return column;
	collated = makeNode(CollateExpr);
	collated->arg = (Expr *) column;
	collated->collOid = index_collation;
	collated->location = -1;
	return (Node *) collated;
}

static Node *
parse_column(ParseState *parser, ColumnRef *reference)
{
	const SavedPlan *saved = parser->p_ref_hook_state;
	const char *name = strVal(linitial(reference->fields));
	Relation index = index_open(saved->index, AccessShareLock);
	Node *expression;

	if (linitial_node(RangeTblEntry, parser->p_rtable)->relid !=
		index->rd_index->indrelid)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("table of bloomfilter index \"%s\" was renamed during the query",
					   RelationGetRelationName(index)));
	if (strcmp(name, PREDICATE_NAME) == 0)
		expression = stored_expression(index, Anum_pg_index_indpred);
	else
	{
		int column = pg_strtoint32(name + strlen(BF_COLUMN_PREFIX));

		Assert(column >= 0 && column < IndexRelationGetNumberOfKeyAttributes(index));
		expression = comparable(column_expression(index, column),
								index->rd_indcollation[column]);
	}
	index_close(index, NoLock);
	return expression;
}

static Node *
parse_parameter(ParseState *parser, ParamRef *reference)
{
	const SavedPlan *saved = parser->p_ref_hook_state;
	Param *parameter = makeNode(Param);

	Assert(reference->number > 0);
	parameter->paramkind = PARAM_EXTERN;
	parameter->paramid = reference->number;
	parameter->paramtype = saved->types[reference->number - 1];
	parameter->paramtypmod = -1;
	/*
	 * The default gives way to the column's collation.  A name's own, "C", would clash.
	 */
	parameter->paramcollid =
		type_is_collatable(parameter->paramtype) ? DEFAULT_COLLATION_OID : InvalidOid;
	parameter->location = reference->location;
	return (Node *) parameter;
}

static void
set_up_parser(ParseState *parser, void *saved)
{
	parser->p_pre_columnref_hook = parse_column;
	parser->p_paramref_hook = parse_parameter;
	parser->p_ref_hook_state = saved;
}

static bool
serves(const SavedPlan *saved, const BfLookup *lookup)
{
	if (saved->index != lookup->index || saved->custom_plan != lookup->custom_plan ||
		strcmp(saved->sql, lookup->sql.data) != 0)
		return false;
	for (int i = 0; i < lookup->parameters->numParams; i++)
		if (saved->types[i] != lookup->parameters->params[i].ptype)
			return false;
	return true;
}

/* The plan is NULL if the query is new. */
static SavedPlan *
take_plan(const BfLookup *lookup)
{
	int count = lookup->parameters->numParams;
	SavedPlan *saved;
	dlist_iter place;

	dlist_foreach(place, &saved_plans.items)
	{
		saved = bf_lru_item(SavedPlan, node, place.cur);
		if (serves(saved, lookup))
		{
			bf_lru_remove(&saved_plans, &saved->node);
			return saved;
		}
	}

	saved = MemoryContextAllocZero(CacheMemoryContext,
								   sizeof(SavedPlan) + count * sizeof(Oid));
	saved->index = lookup->index;
	saved->custom_plan = lookup->custom_plan;
	saved->sql = MemoryContextStrdup(CacheMemoryContext, lookup->sql.data);
	for (int i = 0; i < count; i++)
		saved->types[i] = lookup->parameters->params[i].ptype;
	return saved;
}

static void
put_back(SavedPlan *saved)
{
	bf_lru_add(&saved_plans, &saved->node, 1);
	if (saved_plans.weight > MAX_SAVED_PLANS)
	{
		saved = bf_lru_oldest(SavedPlan, node, &saved_plans);
		bf_lru_remove(&saved_plans, &saved->node);
		if (saved->plan != NULL)
			SPI_freeplan(saved->plan);
		pfree(saved->sql);
		pfree(saved);
	}
}

static void
run_plan(SavedPlan *saved, ParamListInfo parameters)
{
	int result;

	if (saved->plan == NULL)
	{
		SPIPlanPtr plan =
			SPI_prepare_params(saved->sql, set_up_parser, saved,
							   saved->custom_plan ? CURSOR_OPT_CUSTOM_PLAN : 0);

		if (SPI_keepplan(plan) != 0)
			elog(ERROR, "could not prepare \"%s\"", saved->sql);
		saved->plan = plan;
	}
	result = SPI_execute_plan_with_paramlist(saved->plan, parameters, true, 1);
	if (result != SPI_OK_SELECT)
		elog(ERROR, "could not run \"%s\": %s", saved->sql,
			 SPI_result_code_string(result));
}

bool
bf_run_lookup(const BfLookup *lookup)
{
	Oid outer = bf_index_being_settled;
	SavedPlan *saved;
	bool found;

	SPI_connect();
	saved = take_plan(lookup);
	PG_TRY();
	{
		bf_index_being_settled = lookup->index;
		run_plan(saved, lookup->parameters);
	}
	PG_FINALLY();
	{
		bf_index_being_settled = outer;
		put_back(saved);
	}
	PG_END_TRY();
	found = SPI_processed > 0;
	SPI_finish();
	return found;
}
