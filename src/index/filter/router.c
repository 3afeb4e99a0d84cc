/*
 * router.c
 *		Finding the partition of a key, as an INSERT would.
 */
#include "postgres.h"

#include "index/filter/router.h"

#include "catalog/pg_type.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/partcache.h"
#include "utils/typcache.h"

/* Copies, so that a probe need not open the table. */
struct BfRouter
{
	int key_count;
	int columns[PARTITION_MAX_KEYS]; /* of the index */
	Oid collations[PARTITION_MAX_KEYS];
	FmgrInfo *functions;
	PartitionBoundInfo bounds;

	int partition_count;
	Oid *partitions;
	bool has_subpartitions;
};

/* The index's column that is this attribute or, if that is 0, this expression. */
static int
find_column(Relation index, AttrNumber attribute, const Node *expression)
{
	List *expressions = RelationGetIndexExpressions(index);
	int passed = 0;

	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
		if (index->rd_index->indkey.values[i] == attribute &&
			(attribute != InvalidAttrNumber ||
			 equal(list_nth(expressions, passed++), expression)))
			return i;
	return -1;
}

/* With another equality, two values that are one key could be in two partitions. */
static bool
has_usual_equality(PartitionKey key, int place)
{
	Oid type = getBaseType(key->parttypid[place]);

	return !type_is_rowtype(type) &&
		   op_in_opfamily(lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr,
						  key->partopfamily[place]);
}

static bool
match_key(BfRouter *router, PartitionKey key, Relation index)
{
	int expressions = 0;

	router->key_count = key->partnatts;
	router->functions = palloc(key->partnatts * sizeof(FmgrInfo));
	for (int i = 0; i < key->partnatts; i++)
	{
		AttrNumber attribute = key->partattrs[i];

		router->columns[i] = find_column(index, attribute,
										 attribute == InvalidAttrNumber
											 ? list_nth(key->partexprs, expressions++)
											 : NULL);
		if (router->columns[i] < 0 || !has_usual_equality(key, i))
			return false;
		router->collations[i] = key->partcollation[i];
		fmgr_info_copy(&router->functions[i], &key->partsupfunc[i],
					   CurrentMemoryContext);
	}
	return true;
}

BfRouter *
bf_make_router(Relation table, Relation index)
{
	PartitionKey key = RelationGetPartitionKey(table);
	PartitionDesc layout;
	BfRouter *router;

	if (key == NULL)
		return NULL;
	router = palloc0(sizeof(BfRouter));
	if (!match_key(router, key, index))
		return NULL;
	layout = RelationGetPartitionDesc(table, false);
	if (layout->nparts == 0)
		return NULL;

	router->bounds = partition_bounds_copy(layout->boundinfo, key);
	router->partition_count = layout->nparts;
	router->partitions = palloc(layout->nparts * sizeof(Oid));
	memcpy(router->partitions, layout->oids, layout->nparts * sizeof(Oid));
	for (int i = 0; i < layout->nparts; i++)
		router->has_subpartitions |= !layout->is_leaf[i];
	return router;
}

int
bf_partition_routes(const BfResolvedIndex *resolved)
{
	return resolved->router ? resolved->router->partition_count : 0;
}

Oid
bf_route_partition(const BfResolvedIndex *resolved, int route)
{
	Assert(route >= 0 && route < bf_partition_routes(resolved));
	return resolved->router->partitions[route];
}

/* Subpartitions cannot be counted without a lock, so they are taken to be many. */
bool
bf_routes_among_more_than(const BfResolvedIndex *resolved, int tables)
{
	return resolved->router != NULL && (resolved->router->partition_count > tables ||
										resolved->router->has_subpartitions);
}

/* Returns false if the value is not an integer that the type can hold. */
static bool
convert_integer(BfKeyValue value, Oid type, Datum *converted)
{
	int64 number;

	if (value.type != INT2OID && value.type != INT4OID && value.type != INT8OID)
		return false;
	number = value.type == INT8OID   ? DatumGetInt64(value.datum)
			 : value.type == INT4OID ? DatumGetInt32(value.datum)
									 : DatumGetInt16(value.datum);
	switch (type)
	{
		case INT2OID:
			*converted = Int16GetDatum((int16) number);
			return number == (int16) number;
		case INT4OID:
			*converted = Int32GetDatum((int32) number);
			return number == (int32) number;
		case INT8OID:
			*converted = Int64GetDatum(number);
			return true;
		case NUMERICOID:
			*converted = NumericGetDatum(int64_to_numeric(number));
			return true;
		default:
			return false;
	}
}

/*
 * Converts a value to its column's own type, the only one that a partition key's
 * functions take.  Returns false if it cannot.
 */
static bool
column_value(const BfResolvedIndex *resolved, int column, BfKeyValue value,
			 Datum *datum)
{
	Oid type = resolved->column_types[column];

	if (!value.isnull)
		value =
			bf_read_as(value, type,
					   bf_column_codes(&resolved->key.type, resolved->columns, column));
	*datum = value.datum;
	return !value.isnull && (value.type == type || convert_integer(value, type, datum));
}

/* The place of the partition whose bounds hold the values, or -1. */
static int
find_partition(BfRouter *router, Datum *values)
{
	PartitionBoundInfo bounds = router->bounds;
	bool nulls[PARTITION_MAX_KEYS] = {0};
	bool equal = false;
	int bound;

	if (bounds->strategy == PARTITION_STRATEGY_HASH)
		return bounds
			->indexes[compute_partition_hash_value(router->key_count, router->functions,
												   router->collations, values, nulls) %
					  bounds->nindexes];
	if (bounds->strategy == PARTITION_STRATEGY_RANGE)
		return bounds->indexes[1 + partition_range_datum_bsearch(
									   router->functions, router->collations, bounds,
									   router->key_count, values, &equal)];
	bound = partition_list_bsearch(router->functions, router->collations, bounds,
								   values[0], &equal);
	return bound >= 0 && equal ? bounds->indexes[bound] : -1;
}

int
bf_route(const BfResolvedIndex *resolved, Datum key, Oid type)
{
	BfRouter *router = resolved->router;
	const BfKeyValue *fields =
		bf_split_key(&resolved->key.type, resolved->columns, key, type);
	Datum values[PARTITION_MAX_KEYS] = {0};
	int place;

	Assert(router != NULL);
	for (int i = 0; i < router->key_count; i++)
		if (!column_value(resolved, router->columns[i], fields[router->columns[i]],
						  &values[i]))
			return BF_WHOLE_TABLE;
	place = find_partition(router, values);
	if (place < 0)
		place = router->bounds->default_index;
	return place < 0 ? BF_NO_PARTITION : place;
}
