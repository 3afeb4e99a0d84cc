/*
 * exchange_hint.c
 *		What to do with a key that another system's filter cannot take.
 *
 * A cast that merely ends the error can give other bytes than the system hashed, and
 * the filter then misses the key in silence.  So each hint names the bytes.
 */
#include "postgres.h"

#include "core/exchange/exchange.h"
#include "key/exchange_hint.h"

#include "catalog/pg_type.h"

static const char *
parquet_hint(Oid type)
{
	switch (type)
	{
		case NUMERICOID:
			return "A decimal's key is its value times ten to the column's scale, in the column's physical type: integer for INT32, bigint for INT64, and bytea in big-endian two's complement for FIXED_LEN_BYTE_ARRAY (pyarrow's default) at the column's length, or for BYTE_ARRAY in the fewest bytes.";
		case TIMEOID:
		case TIMETZOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return "The key types time, timestamp and timestamptz are only for columns in microseconds, and timestamptz for one that is adjusted to UTC. For another unit, give the number of units since midnight or 1970: as integer for INT32, and as bigint for INT64. For INT96, give its 12 bytes as bytea.";
		default:
			return "Give the value that the column stores, in its physical type: integer for INT32, bigint for INT64, real for FLOAT, double precision for DOUBLE, text for a string, and otherwise the stored bytes as bytea.";
	}
}

static const char *
key_hint(const BfKind *kind, Oid type)
{
	if (type == BPCHAROID)
		return "Cast the key to text, which drops its trailing spaces. If the other system hashed them, use rpad(key, n) instead.";
	if (kind == &bf_parquet_kind)
		return parquet_hint(type);
	if (kind == &bf_guava_kind)
		return "Give what the Funnel was given: integer for integerFunnel, bigint for longFunnel, text for stringFunnel(UTF_8), and for any other the bytes that it puts, as bytea.";
	if (kind == &bf_spark_kind)
		return "Give what Spark was given: bigint for any integer, text for a string, and bytea for binary.";
	Assert(kind == &bf_redis_kind);
	return "Give the key as text or bytea, spelled exactly as it is sent to Redis.";
}

int
bf_exchange_key_hint(const BfKind *kind, Oid type)
{
	return errhint("%s Any other form misses keys.", key_hint(kind, type));
}
