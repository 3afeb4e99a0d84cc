/*
 * family.c
 *		The SQL types that can be keys, and how each is hashed.
 *
 * Types that SQL compares with one another, such as integer and numeric, make a family
 * with one stored code.  Equal values of a family hash equally, on every platform.
 *
 * To add a key type, give it a code in core/key_type.h and a row in the table at the
 * end of this file.  Stored filters hold these hashes, so none may ever change.
 */
#include "postgres.h"

#include <math.h>
#include <sys/socket.h>

#include "key/private.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/inet.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#define CANONICAL_NAN UINT64_C(0x7ff8000000000000)

static uint64
hash_int2(BfKeyReader *reader, Datum key)
{
	return bf_mix((uint64) DatumGetInt16(key));
}

static uint64
hash_int4(BfKeyReader *reader, Datum key)
{
	return bf_mix((uint64) DatumGetInt32(key));
}

uint64
bf_hash_int8(BfKeyReader *reader, Datum key)
{
	return bf_mix((uint64) DatumGetInt64(key));
}

static uint64
hash_numeric_key(BfKeyReader *reader, Datum key)
{
	return bf_hash_numeric(key);
}

static uint64
hash_bool(BfKeyReader *reader, Datum key)
{
	return bf_mix(DatumGetBool(key));
}

static uint64
hash_double(double value)
{
	return bf_mix(isnan(value) ? CANONICAL_NAN
				  : value == 0 ? 0
							   : bf_double_bits(value));
}

/*
 * SQL compares a float with any other number as double precision.  A filter of reals
 * then rounds that, which keeps equal values equal.
 */
#define FLOAT_HASHES(name, as_double)                                                  \
	static uint64 name##_as_double(BfKeyReader *reader, Datum key)                     \
	{                                                                                  \
		return hash_double(as_double);                                                 \
	}                                                                                  \
	static uint64 name##_as_real(BfKeyReader *reader, Datum key)                       \
	{                                                                                  \
		return hash_double((float4) (as_double));                                      \
	}

FLOAT_HASHES(int2, (double) DatumGetInt16(key))
FLOAT_HASHES(int4, (double) DatumGetInt32(key))
FLOAT_HASHES(int8, (double) DatumGetInt64(key))
FLOAT_HASHES(numeric, DatumGetFloat8(DirectFunctionCall1(numeric_float8, key)))
FLOAT_HASHES(float4, (double) DatumGetFloat4(key))
FLOAT_HASHES(float8, DatumGetFloat8(key))

static uint64
hash_bytea(BfKeyReader *reader, Datum key)
{
	BfText bytes = bf_varlena_text(key);

	return bf_hash_bytes(bytes.data, bytes.length);
}

static uint64
hash_uuid(BfKeyReader *reader, Datum key)
{
	return bf_hash_bytes(DatumGetUUIDP(key)->data, UUID_LEN);
}

/* Intervals compare with a month as 30 days and a day as 24 hours. */
static uint64
hash_interval(BfKeyReader *reader, Datum key)
{
	const Interval *interval = DatumGetIntervalP(key);
	int64 days = (int64) interval->month * DAYS_PER_MONTH + interval->day +
				 interval->time / USECS_PER_DAY;
	int64 microseconds = interval->time % USECS_PER_DAY;

	if (microseconds < 0)
	{
		microseconds += USECS_PER_DAY;
		days--;
	}
	return bf_hash_next((uint64) days, (uint64) microseconds);
}

static uint64
hash_inet(BfKeyReader *reader, Datum key)
{
	inet *address = DatumGetInetPP(key);

	return bf_hash_address(ip_addr(address), ip_addrsize(address), ip_bits(address));
}

static uint64
hash_macaddr(BfKeyReader *reader, Datum key)
{
	return bf_hash_bytes(DatumGetMacaddrP(key), 6);
}

#define TYPES(...) ((const BfTypeHash[]){__VA_ARGS__, {InvalidOid}})

const BfKeyFamily bf_key_families[BF_KEY_CODES] = {
	[BF_KEY_NUMBER] = {"numeric",
					   TYPES({NUMERICOID, hash_numeric_key}, {INT2OID, hash_int2},
							 {INT4OID, hash_int4}, {INT8OID, bf_hash_int8})},
	[BF_KEY_REAL] = {"real", TYPES({FLOAT4OID, float4_as_real}),
					 .guests =
						 TYPES({INT2OID, int2_as_real}, {INT4OID, int4_as_real},
							   {INT8OID, int8_as_real}, {NUMERICOID, numeric_as_real},
							   {FLOAT8OID, float8_as_real})},
	[BF_KEY_DOUBLE] = {"double precision", TYPES({FLOAT8OID, float8_as_double}),
					   .guests = TYPES(
						   {INT2OID, int2_as_double}, {INT4OID, int4_as_double},
						   {INT8OID, int8_as_double}, {NUMERICOID, numeric_as_double},
						   {FLOAT4OID, float4_as_double})},
	[BF_KEY_BYTEA] = {"bytea", TYPES({BYTEAOID, hash_bytea})},
	[BF_KEY_UUID] = {"uuid", TYPES({UUIDOID, hash_uuid})},
	[BF_KEY_BOOLEAN] = {"boolean", TYPES({BOOLOID, hash_bool})},
	[BF_KEY_DATE] = {"date", TYPES({DATEOID, hash_int4}), .time_example = "2024-12-31"},
	[BF_KEY_TIME] = {"time without time zone", TYPES({TIMEOID, bf_hash_int8}),
					 .time_example = "23:59:00"},
	[BF_KEY_TIMESTAMP] = {"timestamp without time zone",
						  TYPES({TIMESTAMPOID, bf_hash_int8}),
						  .time_example = "2024-12-31 23:59:00"},
	[BF_KEY_TIMESTAMPTZ] = {"timestamp with time zone",
							TYPES({TIMESTAMPTZOID, bf_hash_int8}),
							.time_example = "2024-12-31 23:59:00+01:00"},
	[BF_KEY_INTERVAL] = {"interval", TYPES({INTERVALOID, hash_interval}),
						 .time_example = "-1 day -2 hours"},
	[BF_KEY_INET] = {"inet", TYPES({INETOID, hash_inet}, {CIDROID, hash_inet})},
	[BF_KEY_MACADDR] = {"macaddr", TYPES({MACADDROID, hash_macaddr})},

	/* text.c and row.c hash the rest.  A literal in ROW() is of type unknown. */
	[BF_KEY_TEXT] = {"text", TYPES({TEXTOID}, {VARCHAROID}, {BPCHAROID}, {NAMEOID},
								   {UNKNOWNOID})},
	[BF_KEY_NAME] = {"name"},
	[BF_KEY_LEGACY_NAME] = {"name"},
	[BF_KEY_TEXT_OR_NAME] = {"text or name"},
	[BF_KEY_CITEXT] = {"citext"},
	[BF_KEY_ROW] = {"record", TYPES({RECORDOID})},
};

static const BfTypeHash *
find_type(const BfTypeHash *list, Oid type)
{
	for (; list != NULL && OidIsValid(list->type); list++)
		if (list->type == type)
			return list;
	return NULL;
}

int
bf_key_code(Oid type)
{
	for (int code = 1; code < BF_KEY_CODES; code++)
		if (find_type(bf_key_families[code].members, type) != NULL)
			return code;
	if (type_is_rowtype(type))
		return BF_KEY_ROW;
	return bf_is_citext(type) ? BF_KEY_CITEXT : 0;
}

BfHashFunction
bf_scalar_hash(BfKeyCode code, Oid type)
{
	const BfTypeHash *found = find_type(bf_key_family(code)->members, type);

	if (found == NULL)
		found = find_type(bf_key_family(code)->guests, type);
	return found ? found->hash : NULL;
}

static bool
is_float_code(int code)
{
	return code == BF_KEY_REAL || code == BF_KEY_DOUBLE;
}

/* Reals and doubles are hashed apart, but either can probe a filter of the other. */
bool
bf_keys_compare_alike(Oid a, Oid b)
{
	int first = bf_key_code(getBaseType(a));
	int second = bf_key_code(getBaseType(b));

	if (first == 0 || first == BF_KEY_ROW)
		return false;
	return first == second || (is_float_code(first) && is_float_code(second));
}
