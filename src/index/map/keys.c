/*
 * keys.c
 *		The keys that a map holds for a row, and those that a condition asks for.
 */
#include "postgres.h"

#include "core/hash.h"
#include "index/map/hash_version.h"
#include "index/map/jsonb_keys.h"
#include "key/key.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* The recheck sees to the rest, and more groups would seldom spare it a page. */
#define MOST_GROUPS 64

/* The numbers are part of the hash version. */
typedef enum Form
{
	SCALAR = 1,
	ARRAY = 2,
	JSONB_PATHS = 3,
	JSONB_PATHS_AND_KEYS = 4
} Form;

typedef struct Column
{
	Form form;
	uint64 place;
	Oid hashed_type; /* the column's, or that of its elements */
	ArrayMetaState elements;
	BfValueHasher hasher;

	/* For the last other type that the column was compared with. */
	Oid other_type;
	bool other_matches;
	BfValueHasher other_hasher;
} Column;

typedef struct BfMapKeys
{
	BfHashVersion version;
	int count;
	Column columns[FLEXIBLE_ARRAY_MEMBER];
} BfMapKeys;

static pg_noinline void
enlarge(BfKeyList *list)
{
	uint32 *hashes =
		MemoryContextAllocHuge(CurrentMemoryContext, 4 * list->room * sizeof(uint32));

	memcpy(hashes, list->hashes, list->count * sizeof(uint32));
	if (list->hashes != list->few)
		pfree(list->hashes);
	list->hashes = hashes;
	list->room *= 4;
}

static inline void
append_hash(BfKeyList *list, uint32 hash)
{
	if (unlikely(list->count == list->room))
		enlarge(list);
	list->hashes[list->count++] = hash;
}

/* The pending list has its own use for zero. */
void
bf_add_key(BfKeyList *list, uint64 place, uint64 hash)
{
	uint32 key = (uint32) (bf_mix(bf_mix(hash) ^ place) >> 32);

	append_hash(list, Max(key, 1));
}

static Oid
class_operator(Relation index, int column, Oid right_type, int16 strategy)
{
	return get_opfamily_member(index->rd_opfamily[column], index->rd_opcintype[column],
							   right_type, strategy);
}

static Form
form_of(Relation index, int column)
{
	if (index->rd_opcintype[column] == ANYARRAYOID)
		return ARRAY;
	if (index->rd_opcintype[column] != JSONBOID)
		return SCALAR;
	return OidIsValid(class_operator(index, column, TEXTOID, BF_HAS_KEY))
			   ? JSONB_PATHS_AND_KEYS
			   : JSONB_PATHS;
}

/* Also checks the parts of a row, range or array, as the server would only later. */
static Oid
hashable_equality(Oid type)
{
	TypeCacheEntry *entry =
		lookup_type_cache(type, TYPECACHE_EQ_OPR | TYPECACHE_HASH_PROC);

	return OidIsValid(entry->hash_proc) ? entry->eq_opr : InvalidOid;
}

static void
describe_column(Column *column, Relation index, int number)
{
	Oid class_type = index->rd_opcintype[number];
	Oid type = getBaseType(TupleDescAttr(RelationGetDescr(index), number)->atttypid);
	Oid equality = class_operator(index, number, class_type, BF_EQUALS);

	column->form = form_of(index, number);
	column->place = bf_mix(number);
	column->hashed_type = type;
	if (column->form == ARRAY)
	{
		column->hashed_type = column->elements.element_type = get_element_type(type);
		get_typlenbyvalalign(column->hashed_type, &column->elements.typlen,
							 &column->elements.typbyval, &column->elements.typalign);
		equality = hashable_equality(column->hashed_type);
	}
	else if (column->form != SCALAR)
		return;
	else if (get_typtype(class_type) == TYPTYPE_PSEUDO &&
			 !OidIsValid(hashable_equality(type)))
		equality = InvalidOid;

	if (!OidIsValid(equality) || !bf_init_value_hasher(&column->hasher, equality,
													   index->rd_indcollation[number]))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
			errmsg("could not identify a hash function for type %s",
				   format_type_be(column->hashed_type)),
			errdetail("A bloommap index needs an equality that a hash index takes."));
}

static BfHashVersion
find_version(const BfMapKeys *keys, Relation index)
{
	BfHashVersion version = {0};

	for (int i = 0; i < keys->count; i++)
	{
		version.value = bf_hash_next(version.value, keys->columns[i].form);
		bf_note_hashed_type(&version, keys->columns[i].hashed_type,
							index->rd_indcollation[i]);
	}
	return version;
}

/* The columns of an index never change, so this is kept for good. */
static pg_noinline void
describe_keys(BfMap *map)
{
	int count = IndexRelationGetNumberOfKeyAttributes(map->index);
	MemoryContext caller = MemoryContextSwitchTo(map->context);
	BfMapKeys *keys = palloc0(sizeof(BfMapKeys) + count * sizeof(Column));

	keys->count = count;
	for (int i = 0; i < count; i++)
		describe_column(&keys->columns[i], map->index, i);
	MemoryContextSwitchTo(caller);
	keys->version = find_version(keys, map->index);
	map->keys = keys;
}

uint64
bf_map_hash_version(BfMap *map)
{
	if (unlikely(map->keys == NULL))
		describe_keys(map);
	else if (unlikely(map->keys->version.can_change))
		map->keys->version = find_version(map->keys, map->index);
	return map->keys->version.value;
}

static void
add_elements(Column *column, Datum array, BfKeyList *list)
{
	ArrayIterator elements =
		array_create_iterator(DatumGetArrayTypeP(array), 0, &column->elements);
	Datum element;
	bool isnull;

	while (array_iterate(elements, &element, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		if (!isnull)
			bf_add_key(list, column->place, bf_hash_value(&column->hasher, element));
	}
}

/* The keys that any value has which equals or contains this one. */
static inline void
add_contents(Column *column, BfValueHasher *hasher, Datum value, BfKeyList *list)
{
	if (column->form == SCALAR)
		bf_add_key(list, column->place, bf_hash_value(hasher, value));
	else if (column->form == ARRAY)
		add_elements(column, value, list);
	else
		bf_add_jsonb_paths(list, column->place, DatumGetJsonbP(value));
}

void
bf_hash_row(BfMap *map, const Datum *values, const bool *nulls, BfKeyList *list)
{
	Assert(map->keys != NULL);
	for (int i = 0; i < map->keys->count; i++)
	{
		Column *column = &map->keys->columns[i];
		Datum value = values[i];

		if (nulls[i])
			continue;
		if (column->form == JSONB_PATHS_AND_KEYS)
		{
			value = PointerGetDatum(DatumGetJsonbP(value));
			bf_add_jsonb_top_keys(list, column->place, DatumGetJsonbP(value));
		}
		add_contents(column, &column->hasher, value, list);
	}
}

/* NULL if the other side's hashes would not agree with the column's. */
static BfValueHasher *
operand_hasher(BfMap *map, int number, Oid type)
{
	Column *column = &map->keys->columns[number];

	if (column->form != SCALAR || !OidIsValid(type) ||
		type == map->index->rd_opcintype[number])
		return &column->hasher;
	if (type != column->other_type)
	{
		Oid equality = class_operator(map->index, number, type, BF_EQUALS);
		MemoryContext caller = MemoryContextSwitchTo(map->context);

		column->other_type = InvalidOid;
		column->other_matches =
			OidIsValid(equality) &&
			bf_init_matching_hasher(&column->other_hasher, &column->hasher, equality);
		column->other_type = type;
		MemoryContextSwitchTo(caller);
	}
	return column->other_matches ? &column->other_hasher : NULL;
}

static void
add_top_keys(const Column *column, Datum names, BfKeyList *list)
{
	ArrayIterator elements = array_create_iterator(DatumGetArrayTypeP(names), 0, NULL);
	Datum name;
	bool isnull;

	while (array_iterate(elements, &name, &isnull))
		if (!isnull)
			bf_add_jsonb_top_key(list, column->place, DatumGetTextPP(name));
}

/* Appends an operand's keys.  A row needs all of them, or one if this returns false. */
static bool
add_operand(Column *column, BfValueHasher *hasher, int strategy, Datum operand,
			BfKeyList *list)
{
	if (strategy == BF_HAS_KEY)
		bf_add_jsonb_top_key(list, column->place, DatumGetTextPP(operand));
	else if (strategy == BF_HAS_ANY_KEY || strategy == BF_HAS_ALL_KEYS)
		add_top_keys(column, operand, list);
	else
		add_contents(column, hasher, operand, list);
	return strategy != BF_OVERLAPS && strategy != BF_HAS_ANY_KEY;
}

/* A class that was defined by hand may have operators whose meaning we do not know. */
static bool
is_known_strategy(const Column *column, int strategy)
{
	switch (column->form)
	{
		case SCALAR:
			return strategy == BF_EQUALS;
		case ARRAY:
			return strategy <= BF_OVERLAPS;
		case JSONB_PATHS:
			return strategy <= BF_CONTAINS;
		default:
			return strategy != BF_OVERLAPS;
	}
}

static BfKeyList *
new_group(void)
{
	BfKeyList *group = palloc(sizeof(BfKeyList));

	bf_init_key_list(group);
	return group;
}

/* The groups of a condition that a row meets if it matches any of its operands. */
typedef struct Alternatives
{
	int count;
	BfKeyList *groups[MOST_GROUPS];
} Alternatives;

/*
 * The first operand sets the number of groups.  Each operand puts one of its keys in
 * each group, or all of them if one is enough.  Returns false if it needs no key.
 */
static bool
add_alternative(Alternatives *all, const BfKeyList *keys, bool needs_all)
{
	if (needs_all && keys->count == 0)
		return false;
	if (all->count == 0)
		for (size_t wanted = needs_all ? Min(keys->count, MOST_GROUPS) : 1;
			 all->count < (int) wanted;)
			all->groups[all->count++] = new_group();
	for (int group = 0; group < all->count; group++)
		if (needs_all)
			append_hash(all->groups[group], keys->hashes[group % keys->count]);
		else
			for (size_t i = 0; i < keys->count; i++)
				append_hash(all->groups[group], keys->hashes[i]);
	return true;
}

List *
bf_add_groups(BfMap *map, List *groups, const ScanKeyData *condition)
{
	Column *column = &map->keys->columns[condition->sk_attno - 1];
	BfValueHasher *hasher =
		operand_hasher(map, condition->sk_attno - 1, condition->sk_subtype);
	ArrayIterator operands = NULL;
	Datum operand = condition->sk_argument;
	bool isnull = false;
	Alternatives all;
	BfKeyList keys;

	/* All of the operators are strict. */
	if (condition->sk_flags & SK_ISNULL)
		return lappend(groups, new_group());
	if (hasher == NULL || !is_known_strategy(column, condition->sk_strategy))
		return groups;

	all.count = 0;
	bf_init_key_list(&keys);
	if (condition->sk_flags & SK_SEARCHARRAY)
		operands = array_create_iterator(DatumGetArrayTypeP(operand), 0, NULL);
	while (operands == NULL || array_iterate(operands, &operand, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		keys.count = 0;
		if (!isnull &&
			!add_alternative(
				&all, &keys,
				add_operand(column, hasher, condition->sk_strategy, operand, &keys)))
			return groups;
		if (operands == NULL)
			break;
	}
	if (all.count == 0)
		return lappend(groups, new_group());
	for (int i = 0; i < all.count; i++)
		groups = lappend(groups, all.groups[i]);
	return groups;
}

bool
bf_has_many_keys(const BfMap *map, int column)
{
	return map->keys->columns[column].form != SCALAR;
}
