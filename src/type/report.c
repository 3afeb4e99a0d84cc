/*
 * report.c
 *		The core's outcomes as errors and warnings.
 */
#include "postgres.h"

#include "core/budget.h"
#include "type/key.h"
#include "type/memory.h"
#include "type/report.h"

#include "access/xact.h"
#include "utils/memutils.h"
#include "utils/portal.h"

#define SHARE_CAPACITY_HINT                                                            \
	"Build the filters to be combined with one error rate and one capacity that is large enough for all their keys."

#define BUILD_AT_ONCE_HINT                                                             \
	"Build one filter from all the keys, or build the filters to be combined with a lower error rate."

#define EXCHANGE_HINT                                                                  \
	"Build the filter, and any to be combined with it, with one capacity that is large enough for all their keys."

/* When the statement that has had its warning began, or 0. */
static TimestampTz warned_statement;

static const char *
union_hint(const BfKind *kind)
{
	if (kind->exchange != NULL)
		return EXCHANGE_HINT;
	return bf_can_add(kind) ? SHARE_CAPACITY_HINT : BUILD_AT_ONCE_HINT;
}

static void
too_many_layers(const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("bloom filter would have more than %d layers", BF_MAX_LAYERS),
			errdetail("A union keeps filters that cannot be merged side by side."),
			errhint("%s", hint));
}

void
bf_check(BfStatus status)
{
	if (status == BF_TOO_LARGE)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("bloom filter would be larger than %d MB", BF_MAX_MEGABYTES),
			errhint(
				"Use a bloomfilter index, which has no such limit, allow a higher error rate, or shard the keys by hash over several filters."));
	if (status == BF_TOO_MANY_LAYERS)
		too_many_layers(SHARE_CAPACITY_HINT);
	if (status == BF_TOO_MANY_COPIES)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("too many copies of a key for a cuckoo filter"),
			errdetail(
				"Each copy takes one of the 8 slots that the key shares with others."),
			errhint("Use the kind \"counting\", or add each key only once."));
	if (status == BF_KEY_OUT_OF_RANGE)
		ereport(
			ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("key is out of range for the key type of the bloom filter"),
			errdetail(
				"A filter for another system takes only keys that its type there can hold."),
			errhint(
				"Build the filter from keys of a type that holds them all, such as bigint or text."));
	if (status != BF_OK)
		elog(ERROR, "unexpected bloom filter status %d", (int) status);
}

void
bf_check_combined(BfStatus status, const BfFilter *a, const BfFilter *b)
{
	if (status == BF_MIXED_KINDS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot combine a %s bloom filter with a %s one", a->kind->name,
					   b->kind->name),
				errhint("Build both filters with the same kind."));
	if (status == BF_MIXED_SEEDS)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot combine %s bloom filters that hash their keys differently",
				   a->kind->name),
			errdetail("They have different seeds, or hashes of different widths."));
	if (status == BF_MIXED_KEY_TYPES)
	{
		char *first = bf_key_type_name(a->key_type.codes);
		char *second = bf_key_type_name(b->key_type.codes);

		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("cannot combine a bloom filter of %s keys with one of %s keys",
				   first, second),
			strcmp(first, second) == 0
				? errdetail(
					  "They were built in databases that fold letter case differently.")
				: 0,
			errhint("Build both filters from keys of one type."));
	}
	if (status == BF_TOO_MANY_LAYERS)
		too_many_layers(union_hint(a->kind));
	bf_check(status);
}

void
bf_require_adding(const BfKind *kind)
{
	if (!bf_can_add(kind))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot add keys to a %s bloom filter", kind->name),
			errhint(
				"Build it again from all its keys with bloom_agg, or use another kind, such as \"blocked\"."));
}

void
bf_require_multiset(const BfKind *kind, bool to_remove)
{
	if (!bf_can_remove(kind))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				to_remove
					? errmsg("cannot remove keys from a %s bloom filter", kind->name)
					: errmsg("cannot count keys in a %s bloom filter", kind->name),
				errhint("Build the filter with the kind \"counting\" or \"cuckoo\"."));
}

static void
forget_warning(void *arg)
{
	warned_statement = 0;
}

void
bf_warn_if_over_target(const BfFilter *filter, double error_rate)
{
	MemoryContextCallback *callback;
	MemoryContext statement;
	Portal portal;

	if (!bf_misses_target(error_rate, filter->target) ||
		warned_statement == GetCurrentStatementStartTimestamp())
		return;
	if (filter->kind->inspect != NULL)
	{
		BfHost host = bf_host(CurrentMemoryContext);

		error_rate = bf_inspect(filter, &host).error_rate;
		if (!bf_misses_target(error_rate, filter->target))
			return;
	}

	/*
	 * Statements that were sent together have one start time, but each has the unnamed
	 * portal anew.  The current portal may be only a loop in a function.
	 */
	portal = GetPortalByName("");
	statement = portal ? portal->portalContext : TopTransactionContext;
	callback = MemoryContextAllocZero(statement, sizeof(MemoryContextCallback));
	callback->func = forget_warning;
	MemoryContextRegisterResetCallback(statement, callback);
	warned_statement = GetCurrentStatementStartTimestamp();

	ereport(WARNING, errmsg("bloom filter has a higher error rate than its target"),
			errdetail("The error rate is %.3g, and the target is %g. No key is lost.",
					  error_rate, filter->target),
			errhint("%s", union_hint(filter->kind)));
}
