/*
 * scalar.c
 *		Hashes of the key types that need no state.  Equal values hash equally,
 *		on every platform.
 */
#include "postgres.h"

#include <math.h>
#include <sys/socket.h>

#include "key/private.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/inet.h"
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
 * SQL compares a float with any other number as double precision.  A filter of
 * reals then rounds that, which keeps equal values equal.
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

/* The server's own family codes vary by platform, so the length stands for them. */
static uint64
hash_inet(BfKeyReader *reader, Datum key)
{
	inet *address = DatumGetInetPP(key);

	return bf_hash_next(ip_bits(address),
						bf_hash_bytes(ip_addr(address), ip_addrsize(address)));
}

static uint64
hash_macaddr(BfKeyReader *reader, Datum key)
{
	return bf_hash_bytes(DatumGetMacaddrP(key), 6);
}

static const struct
{
	BfKeyCode code;
	Oid type;
	BfHashFunction hash;
} scalar_hashes[] = {
	{BF_KEY_NUMBER, INT2OID, hash_int2},
	{BF_KEY_NUMBER, INT4OID, hash_int4},
	{BF_KEY_NUMBER, INT8OID, bf_hash_int8},
	{BF_KEY_NUMBER, NUMERICOID, bf_hash_numeric},
	{BF_KEY_UUID, UUIDOID, hash_uuid},
	{BF_KEY_REAL, INT2OID, int2_as_real},
	{BF_KEY_REAL, INT4OID, int4_as_real},
	{BF_KEY_REAL, INT8OID, int8_as_real},
	{BF_KEY_REAL, NUMERICOID, numeric_as_real},
	{BF_KEY_REAL, FLOAT4OID, float4_as_real},
	{BF_KEY_REAL, FLOAT8OID, float8_as_real},
	{BF_KEY_DOUBLE, INT2OID, int2_as_double},
	{BF_KEY_DOUBLE, INT4OID, int4_as_double},
	{BF_KEY_DOUBLE, INT8OID, int8_as_double},
	{BF_KEY_DOUBLE, NUMERICOID, numeric_as_double},
	{BF_KEY_DOUBLE, FLOAT4OID, float4_as_double},
	{BF_KEY_DOUBLE, FLOAT8OID, float8_as_double},
	{BF_KEY_BYTEA, BYTEAOID, hash_bytea},
	{BF_KEY_BOOLEAN, BOOLOID, hash_bool},
	{BF_KEY_DATE, DATEOID, hash_int4},
	{BF_KEY_TIME, TIMEOID, bf_hash_int8},
	{BF_KEY_TIMESTAMP, TIMESTAMPOID, bf_hash_int8},
	{BF_KEY_TIMESTAMPTZ, TIMESTAMPTZOID, bf_hash_int8},
	{BF_KEY_INTERVAL, INTERVALOID, hash_interval},
	{BF_KEY_INET, INETOID, hash_inet},
	{BF_KEY_INET, CIDROID, hash_inet},
	{BF_KEY_MACADDR, MACADDROID, hash_macaddr},
};

BfHashFunction
bf_scalar_hash(BfKeyCode code, Oid type)
{
	for (size_t i = 0; i < lengthof(scalar_hashes); i++)
		if (scalar_hashes[i].code == code && scalar_hashes[i].type == type)
			return scalar_hashes[i].hash;
	return NULL;
}
