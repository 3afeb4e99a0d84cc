/*
 * equality.c
 *		Hashing values so that those which an operator calls equal hash equally.
 *
 * The caller mixes the result, so an integer can stand for itself.
 */
#include "postgres.h"

#include "key/private.h"
#include "pg/memory.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/uuid.h"

enum
{
	BY_SERVER,
	BY_INTEGER,
	BY_BYTES,
	BY_COLLATION /* for text that can be equal with other bytes */
};

static uint64
hash_by_server(BfValueHasher *hasher, Datum value)
{
	return DatumGetUInt32(
		FunctionCall1Coll(&hasher->function, hasher->collation, value));
}

static uint64
hash_int16(BfValueHasher *hasher, Datum value)
{
	return (uint64) DatumGetInt16(value);
}

static uint64
hash_int32(BfValueHasher *hasher, Datum value)
{
	return (uint64) DatumGetInt32(value);
}

static uint64
hash_int64(BfValueHasher *hasher, Datum value)
{
	return (uint64) DatumGetInt64(value);
}

static uint64
hash_varlena(BfValueHasher *hasher, Datum value)
{
	BfText bytes = bf_varlena_text(value);

	return bf_hash_bytes(bytes.data, bytes.length);
}

static uint64
hash_name(BfValueHasher *hasher, Datum value)
{
	return bf_hash_bytes(DatumGetCString(value), strlen(DatumGetCString(value)));
}

static uint64
hash_uuid(BfValueHasher *hasher, Datum value)
{
	return bf_hash_bytes(DatumGetUUIDP(value)->data, UUID_LEN);
}

static uint64
hash_collated_text(BfValueHasher *hasher, Datum value)
{
	return DatumGetUInt32(DirectFunctionCall1Coll(hashtext, hasher->collation, value));
}

/* The server's hash of a name ignores the collation. */
static uint64
hash_collated_name(BfValueHasher *hasher, Datum value)
{
	return hash_collated_text(hasher, CStringGetTextDatum(DatumGetCString(value)));
}

static const struct
{
	Oid type;
	int scheme;
	BfValueHash hash;
} own_hashes[] = {
	{INT2OID, BY_INTEGER, hash_int16},
	{INT4OID, BY_INTEGER, hash_int32},
	{INT8OID, BY_INTEGER, hash_int64},
	{DATEOID, BY_INTEGER, hash_int32},
	{TIMEOID, BY_INTEGER, hash_int64},
	{TIMESTAMPOID, BY_INTEGER, hash_int64},
	{TIMESTAMPTZOID, BY_INTEGER, hash_int64},
	{PG_LSNOID, BY_INTEGER, hash_int64},
	{XID8OID, BY_INTEGER, hash_int64},
	{TEXTOID, BY_BYTES, hash_varlena},
	{NAMEOID, BY_BYTES, hash_name},
	{BYTEAOID, BY_BYTES, hash_varlena},
	{UUIDOID, BY_BYTES, hash_uuid},
	{TEXTOID, BY_COLLATION, hash_collated_text},
	{NAMEOID, BY_COLLATION, hash_collated_name},
};

/* Only for a built-in operator do we know what equality means. */
static bool
use_own_hash(BfValueHasher *hasher, Oid equality, Oid type, int scheme)
{
	for (size_t i = 0; i < lengthof(own_hashes) && equality < FirstGenbkiObjectId; i++)
		if (own_hashes[i].type == type && own_hashes[i].scheme == scheme)
		{
			hasher->hash = own_hashes[i].hash;
			hasher->scheme = scheme;
			return true;
		}
	return false;
}

static void
use_server_hash(BfValueHasher *hasher, Oid function)
{
	hasher->hash = hash_by_server;
	hasher->scheme = BY_SERVER;
	fmgr_info(function, &hasher->function);
}

typedef struct Sides
{
	Oid left_type;
	Oid right_type;
	Oid left_hash;
	Oid right_hash;
} Sides;

/*
 * Returns false if no hash index takes the operator.  Our own hashes would be wrong for
 * it too: a timestamp can equal a timestamptz that has other bytes.
 */
static bool
find_sides(Oid equality, Sides *sides)
{
	op_input_types(equality, &sides->left_type, &sides->right_type);
	return get_op_hash_functions(equality, &sides->left_hash, &sides->right_hash);
}

bool
bf_init_value_hasher(BfValueHasher *hasher, Oid equality, Oid collation)
{
	bool is_collated =
		OidIsValid(collation) && !get_collation_isdeterministic(collation);
	Sides sides;

	if (!find_sides(equality, &sides))
		return false;
	hasher->collation = collation;
	if (!use_own_hash(hasher, equality, sides.left_type, BY_INTEGER) &&
		!use_own_hash(hasher, equality, sides.left_type,
					  is_collated ? BY_COLLATION : BY_BYTES))
		use_server_hash(hasher, sides.left_hash);
	return true;
}

bool
bf_init_matching_hasher(BfValueHasher *hasher, const BfValueHasher *left, Oid equality)
{
	Sides sides;

	if (!find_sides(equality, &sides))
		return false;
	hasher->collation = left->collation;
	if (left->scheme != BY_SERVER)
		return use_own_hash(hasher, equality, sides.right_type, left->scheme);
	if (sides.left_hash != left->function.fn_oid)
		return false;
	use_server_hash(hasher, sides.right_hash);
	return true;
}

bool
bf_hashes_integers(const BfValueHasher *hasher)
{
	return hasher->scheme == BY_INTEGER;
}

bool
bf_hashes_quickly(const BfValueHasher *hasher)
{
	return hasher->scheme == BY_INTEGER || hasher->scheme == BY_BYTES;
}

void
bf_hash_values(BfValueHasher *hasher, const Datum *values, const uint8 *is_present,
			   int count, uint64 *hashes)
{
	if (hasher->hash == hash_int32)
		for (int i = 0; i < count; i++)
			hashes[i] = hash_int32(hasher, values[i]);
	else if (hasher->hash == hash_int64 && FLOAT8PASSBYVAL)
		for (int i = 0; i < count; i++)
			hashes[i] = hash_int64(hasher, values[i]);
	else
		for (int i = 0; i < count; i++)
		{
			hashes[i] = is_present[i] ? bf_hash_value(hasher, values[i]) : 0;
			bf_drop_garbage(CurrentMemoryContext);
		}
}
