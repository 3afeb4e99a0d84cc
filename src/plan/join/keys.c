/*
 * keys.c
 *		One side's keys of a hash join, and their hash.
 */
#include "postgres.h"

#include "pg/memory.h"
#include "plan/join/keys.h"
#include "plan/node.h"

#include "executor/executor.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

List *
bf_pack_join_keys(const BfJoinKeys *keys)
{
	return list_make4(keys->expressions, keys->operators, keys->collations,
					  makeBoolean(keys->is_inner));
}

BfJoinKeys
bf_unpack_join_keys(List *packed)
{
	return (BfJoinKeys){.expressions = linitial(packed),
						.operators = lsecond(packed),
						.collations = lthird(packed),
						.is_inner = boolVal(lfourth(packed))};
}

static bool
init_side(BfValueHasher *hasher, Oid equality, Oid collation, bool is_inner)
{
	BfValueHasher outer;

	if (!is_inner)
		return bf_init_value_hasher(hasher, equality, collation);
	return bf_init_value_hasher(&outer, equality, collation) &&
		   bf_init_matching_hasher(hasher, &outer, equality);
}

bool
bf_can_hash_for(Oid equality, Oid collation)
{
	BfValueHasher hasher;

	return op_strict(equality) && init_side(&hasher, equality, collation, true);
}

bool
bf_keys_hash_quickly(const BfJoinKeys *keys)
{
	ListCell *equality;
	ListCell *collation;

	forboth(equality, keys->operators, collation, keys->collations)
	{
		BfValueHasher hasher;

		if (!bf_init_value_hasher(&hasher, lfirst_oid(equality),
								  lfirst_oid(collation)) ||
			!bf_hashes_quickly(&hasher))
			return false;
	}
	return true;
}

bool
bf_page_hashes_quickly(const BfJoinHasher *hasher, BfPageRows *rows)
{
	for (int i = 0; i < hasher->count; i++)
		if (!bf_hashes_quickly(&hasher->fields[i].hasher) ||
			!bf_column_is_narrow(rows, hasher->fields[i].column))
			return false;
	return true;
}

void
bf_init_join_hasher(BfJoinHasher *hasher, const BfJoinKeys *keys, PlanState *node,
					Relation table)
{
	hasher->count = list_length(keys->expressions);
	hasher->fields = palloc0(hasher->count * sizeof(BfKeyField));
	hasher->context = node->ps_ExprContext;
	for (int i = 0; i < hasher->count; i++)
	{
		BfKeyField *field = &hasher->fields[i];
		Expr *key = list_nth(keys->expressions, i);
		Oid equality = list_nth_oid(keys->operators, i);

		field->column.number = bf_plain_column(key);
		if (table != NULL)
			field->column =
				bf_describe_column(RelationGetDescr(table), field->column.number);
		else if (field->column.number == 0)
			field->expression = ExecInitExpr(key, node);
		if (!init_side(&field->hasher, equality, list_nth_oid(keys->collations, i),
					   keys->is_inner))
			elog(ERROR, "could not find hash function for hash operator %u", equality);
	}
	hasher->is_one_integer = hasher->count == 1 &&
							 hasher->fields[0].column.number != 0 &&
							 bf_hashes_integers(&hasher->fields[0].hasher);
}

static inline uint64
add_field(int place, uint64 hash, uint64 field)
{
	return place == 0 ? field : bf_hash_next(hash, field);
}

bool
bf_hash_any_join_row(BfJoinHasher *hasher, TupleTableSlot *row, uint64 *hash)
{
	ExprContext *context = hasher->context;
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	uint64 result = 0;
	bool isnull = false;

	context->ecxt_outertuple = row;
	for (int i = 0; i < hasher->count && !isnull; i++)
	{
		BfKeyField *field = &hasher->fields[i];
		Datum value = field->column.number != 0
						  ? slot_getattr(row, field->column.number, &isnull)
						  : ExecEvalExpr(field->expression, context, &isnull);

		if (!isnull)
			result = add_field(i, result, bf_hash_value(&field->hasher, value));
	}
	MemoryContextSwitchTo(caller);
	bf_drop_garbage(context->ecxt_per_tuple_memory);
	*hash = result;
	return !isnull;
}

static void
hash_column(BfKeyField *field, BfPageRows *rows, uint64 *hashes, uint8 *has_key)
{
	Datum values[BF_PAGE_ROWS];

	bf_read_column(rows, field->column, values, has_key);
	bf_hash_values(&field->hasher, values, has_key, rows->count, hashes);
}

void
bf_hash_join_page(BfJoinHasher *hasher, BfPageRows *rows, uint64 *hashes,
				  uint8 *has_key)
{
	MemoryContext caller =
		MemoryContextSwitchTo(hasher->context->ecxt_per_tuple_memory);

	hash_column(&hasher->fields[0], rows, hashes, has_key);
	for (int i = 1; i < hasher->count; i++)
	{
		uint64 fields[BF_PAGE_ROWS];
		uint8 has_field[BF_PAGE_ROWS];

		hash_column(&hasher->fields[i], rows, fields, has_field);
		for (int row = 0; row < rows->count; row++)
		{
			hashes[row] = add_field(i, hashes[row], fields[row]);
			has_key[row] &= has_field[row];
		}
	}
	MemoryContextSwitchTo(caller);
}
