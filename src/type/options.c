/*
 * options.c
 *		The error rate, capacity and kind that users ask for.
 */
#include "postgres.h"

#include <math.h>

#include "core/budget.h"
#include "core/exchange/exchange.h"
#include "core/format.h"
#include "key/key.h"
#include "pg/report.h"
#include "type/options.h"

#include "lib/stringinfo.h"
#include "utils/float.h"

#define ORDER_HINT                                                                     \
	"The error rate comes before the capacity, and is a fraction: 0.01 is 1%%."

void
bf_require_value(NullableDatum arg, const char *name)
{
	if (arg.isnull)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("%s of a bloom filter must not be null", name));
}

static double
read_error_rate(NullableDatum arg)
{
	double rate;

	bf_require_value(arg, "error rate");
	rate = DatumGetFloat8(arg.value);
	/* 1e-9 as a real is a hair less than as a double. */
	if (!(rate >= (float4) BF_MIN_RATE && rate <= BF_MAX_RATE))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("error rate %s is out of range", float8out_internal(rate)),
			errdetail("The error rate of a bloom filter must be between 1e-9 and 0.5."),
			rate >= 1 ? errhint(ORDER_HINT) : 0);
	return Max(rate, BF_MIN_RATE);
}

/* Zero means no capacity, since an empty table gives it for count(*) and reltuples. */
static uint64
read_capacity(NullableDatum arg)
{
	double capacity = arg.isnull ? 0 : DatumGetFloat8(arg.value);

	if (capacity != 0 && !(capacity >= 1 && capacity <= (double) BF_MAX_CAPACITY))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("capacity %s is out of range", float8out_internal(capacity)),
			errdetail(
				"The capacity of a bloom filter is a number of keys, from 1 to 1e12."),
			capacity == -1
				? errhint(
					  "A table's reltuples is -1 until it is analyzed. Use NULL for an unknown capacity.")
			: capacity > 0 && capacity < 1 ? errhint(ORDER_HINT)
										   : 0);
	return (uint64) ceil(capacity);
}

static const BfKind *
find_name(const BfKind *const *kind, const char *name)
{
	while (*kind != NULL && pg_strcasecmp(name, (*kind)->name) != 0)
		kind++;
	return *kind;
}

static void
list_names(StringInfo names, const BfKind *const *kind)
{
	for (; *kind != NULL; kind++)
		appendStringInfo(names, "%s%s", names->len > 0 ? ", " : "", (*kind)->name);
}

/* One of these kinds, or another system's. */
static const BfKind *
read_kind(NullableDatum arg, const char *noun, const BfKind *const *own)
{
	const BfKind *kind;
	const text *given;
	char *name;
	StringInfoData names;

	bf_require_value(arg, noun);
	given = DatumGetTextPP(arg.value);
	name = bf_trimmed_copy(VARDATA_ANY(given), VARSIZE_ANY_EXHDR(given));
	if ((kind = find_name(own, name)) != NULL ||
		(kind = find_name(bf_exchange_kinds, name)) != NULL)
		return kind;

	initStringInfo(&names);
	list_names(&names, own);
	list_names(&names, bf_exchange_kinds);
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unknown %s of bloom filter \"%s\"", noun, name),
			errhint("The %ss are %s.", noun, names.data));
}

const BfKind *
bf_read_format(NullableDatum arg)
{
	static const BfKind *const none[] = {NULL};

	return read_kind(arg, "format", none);
}

BfOptions
bf_read_options(const NullableDatum *args, int count)
{
	BfOptions options = {.error_rate = BF_DEFAULT_RATE, .kind = bf_kinds[0]};

	Assert(count >= 0 && count <= 3);
	if (count > 0)
		options.error_rate = read_error_rate(args[0]);
	if (count > 1)
		options.capacity = read_capacity(args[1]);
	if (count > 2)
		options.kind = read_kind(args[2], "kind", bf_kinds);
	/* There is no room to keep for keys that cannot come. */
	if (!bf_can_add(options.kind))
		options.capacity = 0;
	return options;
}

void
bf_plan_options(BfOptions *options)
{
	BfFilter empty;

	if (options->capacity == 0)
		return;
	bf_init(&empty, options->kind, options->error_rate);
	options->first_layer =
		bf_plan_first_layer(options->kind, options->error_rate, options->capacity);
	bf_check(bf_layer_fits(&empty, &options->first_layer) ? BF_OK : BF_TOO_LARGE);
}

void
bf_require_same_options(const BfOptions *a, const BfOptions *b)
{
	if (!bf_same_options(a, b))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"error rate, capacity and kind of a bloom filter must be the same for all its rows"),
			errhint(
				"The key is the first argument of bloom_agg. For a key of several columns, write ROW(first, second)."));
}
