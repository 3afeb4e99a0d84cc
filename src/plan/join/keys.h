/*
 * keys.h
 *		One side's keys of a hash join, and their hash.
 *
 * Both sides hash as the join's operators compare, so rows that match get one hash
 * whatever their types.  The operators are strict: a row with a NULL key matches none.
 */
#ifndef BF_JOIN_KEYS_H
#define BF_JOIN_KEYS_H

#include "key/key.h"
#include "plan/page_rows.h"

#include "nodes/execnodes.h"

typedef struct BfJoinKeys
{
	List *expressions; /* of a scan's table, or of the rows that a node's child gives */
	List *operators;
	List *collations;
	bool is_inner; /* they are the operators' right arguments */
} BfJoinKeys;

/* To and from the form that a plan can hold. */
extern List *bf_pack_join_keys(const BfJoinKeys *keys);
extern BfJoinKeys bf_unpack_join_keys(List *packed);

extern bool bf_can_hash_for(Oid equality, Oid collation);

/* Whether all the keys' types have a quick hash. */
extern bool bf_keys_hash_quickly(const BfJoinKeys *keys);

typedef struct BfKeyField
{
	BfColumn
		column; /* its number is 0 for an expression, and the rest is set for a table */
	ExprState *expression;
	BfValueHasher hasher;
} BfKeyField;

typedef struct BfJoinHasher
{
	int count;
	BfKeyField *fields;
	bool is_one_integer;  /* a column whose hash needs no memory */
	ExprContext *context; /* its memory for one row is ours to reset */
} BfJoinHasher;

/*
 * The keys are columns of the table, or with none are computed from the node's child.
 */
extern void bf_init_join_hasher(BfJoinHasher *hasher, const BfJoinKeys *keys,
								PlanState *node, Relation table);

/* Whether hashing all of a page's keys costs little beside reading them. */
extern bool bf_page_hashes_quickly(const BfJoinHasher *hasher, BfPageRows *rows);

/* These give hashes that are not yet mixed. */

extern bool bf_hash_any_join_row(BfJoinHasher *hasher, TupleTableSlot *row,
								 uint64 *hash);

/* For a row of the node's child.  Returns false if a key is NULL. */
static inline bool
bf_hash_join_row(BfJoinHasher *hasher, TupleTableSlot *row, uint64 *hash)
{
	BfKeyField *field = hasher->fields;
	bool isnull;
	Datum value;

	if (!hasher->is_one_integer)
		return bf_hash_any_join_row(hasher, row, hash);
	value = slot_getattr(row, field->column.number, &isnull);
	if (unlikely(isnull))
		return false;
	*hash = bf_hash_value(&field->hasher, value);
	return true;
}

/*
 * For keys that are all columns.  A row with a NULL key gets any hash, and no
 * `has_key`.
 */
extern void bf_hash_join_page(BfJoinHasher *hasher, BfPageRows *rows, uint64 *hashes,
							  uint8 *has_key);

#endif
