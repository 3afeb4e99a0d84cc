/*
 * ask.c
 *		Putting a gate's question to the filters.
 */
#include "postgres.h"

#include "index/filter/live.h"
#include "plan/gate/ask.h"
#include "plan/gate/question.h"

#include "access/relation.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"

typedef struct Filter
{
	Oid id;
	Relation index; /* NULL if it cannot answer */
	bool was_asked; /* for the present term */
	bool has_matched;

	/* That of the last look-up that was prepared, since the next is mostly alike. */
	BfColumnHasher *hasher;
	Oid types[INDEX_MAX_KEYS];
} Filter;

typedef struct Key
{
	Expr *expression;
	ExprState *state; /* NULL for a constant or a stand-in */
	Oid type;         /* of one value; never a domain */
	bool is_array;

	/* The values for the present question. */
	BfJoinValues values;
	Datum single; /* or the array that has them */
} Key;

typedef struct Lookup
{
	Oid index;
	int columns;
	Filter *filter;               /* NULL until the keys are first worth asking for */
	const BfColumnHasher *hasher; /* NULL also if the filter cannot answer */
	Key keys[FLEXIBLE_ARRAY_MEMBER];
} Lookup;

struct BfAsker
{
	MemoryContext memory;
	ExprContext *context;
	List *filters;
	List *terms; /* each a list of Lookups */
	int probes_left;
};

static const bool no_nulls[INDEX_MAX_KEYS];

static Relation
open_filter(Oid id)
{
	Relation index;

	/* Do not wait for a REINDEX, since the same plan without the gate would not. */
	if (!ConditionalLockRelationOid(id, AccessShareLock))
		return NULL;

	/*
	 * On a standby, our locks do not keep a concurrent DROP from retiring the index.
	 * Once is enough: what is announced later is about rows that we cannot see.
	 */
	AcceptInvalidationMessages();
	index = try_relation_open(id, NoLock);
	if (index == NULL || bf_live_is_complete(index))
		return index;
	relation_close(index, NoLock);
	return NULL;
}

static Filter *
get_filter(BfAsker *asker, Oid id)
{
	Filter *filter;
	ListCell *cell;

	foreach(cell, asker->filters)
		if (((Filter *) lfirst(cell))->id == id)
			return lfirst(cell);
	filter = palloc0(sizeof(Filter));
	filter->id = id;
	filter->index = open_filter(id);
	asker->filters = lappend(asker->filters, filter);
	return filter;
}

static void
prepare_key(Key *key, Expr *expression, const ExprContext *context)
{
	Oid type = getBaseType(exprType((Node *) expression));
	Oid element = get_element_type(type);

	key->expression = expression;
	key->is_array = OidIsValid(element);
	key->type = key->is_array ? getBaseType(element) : type;

	/* With no parent node it is not compiled, which would cost more than it saves. */
	key->state =
		IsA(expression, Const) || bf_is_stand_in(expression)
			? NULL
			: ExecInitExprWithParams(expression, context->ecxt_param_list_info);
}

static Lookup *
prepare_lookup(List *planned, const ExprContext *context)
{
	int columns = list_length(planned) - 1;
	Lookup *lookup = palloc0(offsetof(Lookup, keys) + columns * sizeof(Key));

	lookup->index = bf_lookup_index(planned);
	lookup->columns = columns;
	for (int i = 0; i < columns; i++)
		prepare_key(&lookup->keys[i], list_nth(planned, i + 1), context);
	return lookup;
}

static pg_noinline void
connect_lookup(BfAsker *asker, Lookup *lookup)
{
	MemoryContext caller = MemoryContextSwitchTo(asker->memory);
	Filter *filter = lookup->filter = get_filter(asker, lookup->index);
	bool is_like_last = filter->hasher != NULL;

	for (int i = 0; i < lookup->columns; i++)
	{
		is_like_last &= filter->types[i] == lookup->keys[i].type;
		filter->types[i] = lookup->keys[i].type;
	}
	if (filter->index != NULL && !is_like_last)
		filter->hasher = bf_column_hasher(filter->index, filter->types);
	if (filter->index != NULL && bf_live_hashes_as(filter->index, &filter->hasher->key))
		lookup->hasher = filter->hasher;
	MemoryContextSwitchTo(caller);
}

BfAsker *
bf_begin_asking(List *question, ExprContext *context)
{
	BfAsker *asker = palloc0(sizeof(BfAsker));
	ListCell *planned_term;

	asker->memory = CurrentMemoryContext;
	asker->context = context;
	foreach(planned_term, question)
	{
		List *term = NIL;
		ListCell *planned;

		foreach(planned, (List *) lfirst(planned_term))
			term = lappend(term, prepare_lookup(lfirst(planned), context));
		asker->terms = lappend(asker->terms, term);
	}
	return asker;
}

void
bf_end_asking(BfAsker *asker)
{
	ListCell *cell;

	foreach(cell, asker->filters)
		if (((Filter *) lfirst(cell))->index != NULL)
			relation_close(((Filter *) lfirst(cell))->index, NoLock);
}

/* Finds how many values the key has, but leaves an array as it is.  NULL has none. */
static inline void
work_out_key(Key *key, ExprContext *context, const BfJoinValues *join_keys)
{
	bool isnull;

	if (key->state != NULL)
		key->single = ExecEvalExpr(key->state, context, &isnull);
	else if (bf_is_stand_in(key->expression))
	{
		key->values = join_keys != NULL
						  ? join_keys[((BfJoinKeyStandIn *) key->expression)->typeMod]
						  : (BfJoinValues){.count = PG_INT32_MAX};
		return;
	}
	else
	{
		key->single = ((Const *) key->expression)->constvalue;
		isnull = ((Const *) key->expression)->constisnull;
	}
	key->values = (BfJoinValues){.datums = &key->single, .count = !isnull};
	if (key->is_array && !isnull)
	{
		AnyArrayType *array = DatumGetAnyArrayP(key->single);

		if (!VARATT_IS_EXPANDED_HEADER(array))
			key->single = PointerGetDatum(array);
		key->values.count = ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
	}
}

static void
take_array_apart(Key *key)
{
	ArrayIterator elements =
		array_create_iterator(DatumGetArrayTypeP(key->single), 0, NULL);
	Datum element;
	bool isnull;

	key->values = (BfJoinValues){.datums = palloc(key->values.count * sizeof(Datum))};
	while (array_iterate(elements, &element, &isnull))
		if (!isnull)
			key->values.datums[key->values.count++] = element;
}

/* The gate must raise no error that the query would not raise without it. */
static inline bool
can_hash(const Lookup *lookup, int column, Datum value)
{
	const BfColumnHasher *hasher = lookup->hasher;

	return bf_surely_has_utf8(
		bf_column_codes(&hasher->key.type, hasher->columns, column),
		lookup->keys[column].type, value);
}

/* Tries each way of giving values to the columns from this one on. */
static bool
some_key_matches(const Lookup *lookup, int column, Datum *values)
{
	const BfJoinValues *choices = &lookup->keys[column].values;
	uint64 hash;

	for (int i = 0; i < choices->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		values[column] = choices->datums[i];
		if (!can_hash(lookup, column, values[column]))
			return true;
		if (column + 1 < lookup->columns
				? some_key_matches(lookup, column + 1, values)
				: bf_hash_columns(lookup->hasher, values, no_nulls, &hash) &&
					  bf_live_probe(lookup->filter->index, hash))
			return true;
	}
	return false;
}

static bool
lookup_may_match(BfAsker *asker, Lookup *lookup, const BfJoinValues *join_keys)
{
	int columns = lookup->columns;
	Datum values[INDEX_MAX_KEYS];
	double probes = 1;

	for (int i = 0; i < columns; i++)
	{
		work_out_key(&lookup->keys[i], asker->context, join_keys);
		probes *= lookup->keys[i].values.count;
		if (probes == 0)
			return false;
	}
	if (probes > asker->probes_left)
		return true;
	asker->probes_left -= (int) probes;
	if (unlikely(lookup->filter == NULL))
		connect_lookup(asker, lookup);
	if (lookup->hasher == NULL)
		return true;
	for (int i = 0; i < columns; i++)
		if (lookup->keys[i].is_array)
			take_array_apart(&lookup->keys[i]);
	lookup->filter->was_asked = true;
	return lookup->filter->has_matched = some_key_matches(lookup, 0, values);
}

/* However many keys a term has, each filter counts it as one question. */
static void
count_answers(const BfAsker *asker)
{
	ListCell *cell;

	foreach(cell, asker->filters)
	{
		Filter *filter = lfirst(cell);

		if (filter->was_asked && asker->context != NULL)
			bf_count_answer(filter->index, filter->has_matched);
		filter->was_asked = false;
	}
}

bool
bf_ask(BfAsker *asker, int most_probes, const BfJoinValues *join_keys)
{
	ListCell *term;

	asker->probes_left = most_probes;
	foreach(term, asker->terms)
	{
		List *lookups = lfirst(term);
		bool may_match = false;

		for (int i = 0; i < list_length(lookups) && !may_match; i++)
			may_match = lookup_may_match(asker, list_nth(lookups, i), join_keys);
		count_answers(asker);
		if (!may_match)
			return false;
	}
	return true;
}

BfHashedKey
bf_hash_ahead(BfAsker *asker)
{
	Lookup *lookup = linitial(linitial(asker->terms));
	Datum values[INDEX_MAX_KEYS] = {0};
	BfHashedKey key = {0};

	if (unlikely(lookup->filter == NULL))
		connect_lookup(asker, lookup);
	if (lookup->hasher == NULL)
		return key;
	for (int i = 0; i < lookup->columns; i++)
	{
		Assert(!lookup->keys[i].is_array);
		work_out_key(&lookup->keys[i], asker->context, NULL);
		values[i] = lookup->keys[i].single;
		if (lookup->keys[i].values.count == 0 || !can_hash(lookup, i, values[i]))
			return key;
	}
	if (bf_hash_columns(lookup->hasher, values, no_nulls, &key.hash))
	{
		key.index = lookup->filter->index;
		bf_live_prefetch(key.index, key.hash);
	}
	return key;
}

bool
bf_ask_hashed(BfHashedKey key)
{
	bool may_match = bf_live_probe(key.index, key.hash);

	bf_count_answer(key.index, may_match);
	return may_match;
}
