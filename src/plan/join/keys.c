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

void
bf_init_join_hasher(BfJoinHasher *hasher, const BfJoinKeys *keys, PlanState *node)
{
	hasher->count = list_length(keys->expressions);
	hasher->fields = palloc0(hasher->count * sizeof(BfKeyField));
	hasher->context = node->ps_ExprContext;
	for (int i = 0; i < hasher->count; i++)
	{
		BfKeyField *field = &hasher->fields[i];
		Expr *key = list_nth(keys->expressions, i);
		Oid equality = list_nth_oid(keys->operators, i);

		field->column = bf_plain_column(key);
		if (field->column == 0)
			field->expression = ExecInitExpr(key, node);
		if (!init_side(&field->hasher, equality, list_nth_oid(keys->collations, i),
					   keys->is_inner))
			elog(ERROR, "could not find hash function for hash operator %u", equality);
	}
}

static inline uint64
add_field(int place, uint64 hash, uint64 field)
{
	return place == 0 ? field : bf_hash_next(hash, field);
}

bool
bf_hash_join_row(BfJoinHasher *hasher, TupleTableSlot *row, uint64 *hash)
{
	ExprContext *context = hasher->context;
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	uint64 result = 0;
	bool isnull = false;

	context->ecxt_outertuple = row;
	for (int i = 0; i < hasher->count && !isnull; i++)
	{
		BfKeyField *field = &hasher->fields[i];
		Datum value = field->column != 0
						  ? slot_getattr(row, field->column, &isnull)
						  : ExecEvalExpr(field->expression, context, &isnull);

		if (!isnull)
			result = add_field(i, result, bf_hash_value(&field->hasher, value));
	}
	MemoryContextSwitchTo(caller);
	bf_drop_garbage(context->ecxt_per_tuple_memory);
	*hash = result;
	return !isnull;
}

void
bf_hash_join_page(BfJoinHasher *hasher, const BfPageRows *rows, uint64 *hashes,
				  uint8 *has_key)
{
	MemoryContext row_context = hasher->context->ecxt_per_tuple_memory;
	MemoryContext caller = MemoryContextSwitchTo(row_context);

	memset(hashes, 0, rows->count * sizeof(uint64));
	memset(has_key, true, rows->count);
	for (int i = 0; i < hasher->count; i++)
	{
		BfKeyField *field = &hasher->fields[i];

		for (int row = 0; row < rows->count; row++)
		{
			bool isnull;
			Datum value = bf_page_value(rows, row, field->column, &isnull);

			if (unlikely(isnull))
				has_key[row] = false;
			else
				hashes[row] =
					add_field(i, hashes[row], bf_hash_value(&field->hasher, value));
			bf_drop_garbage(row_context);
		}
	}
	MemoryContextSwitchTo(caller);
}
