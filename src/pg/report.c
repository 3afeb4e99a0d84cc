/*
 * report.c
 *		The core's outcomes as errors and warnings.
 */
#include "postgres.h"

#include "core/budget.h"
#include "pg/memory.h"
#include "pg/report.h"

#include "access/xact.h"
#include "utils/memutils.h"
#include "utils/portal.h"

#define SHARE_CAPACITY_HINT                                                            \
	"Build the filters to be combined with one error rate and one capacity that is large enough for all their keys."

#define BUILD_AT_ONCE_HINT                                                             \
	"Build one filter from all the keys, or build the filters to be combined with a lower error rate."

#define EXCHANGE_HINT                                                                  \
	"Build the filter, and any to be combined with it, with one capacity that is large enough for all their keys."

/*
 * When the statement that has had each warning began, or 0.  An export has its own, as
 * its rate can be far above the one that the union before it has reported.
 */
static TimestampTz warned_of_rate;
static TimestampTz warned_of_export;

static const char *
union_hint(const BfKind *kind)
{
	if (!bf_keeps_target(kind))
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
				"A wider type, such as bigint or text, is hashed differently, so use one only if the other system does too. For an unsigned Parquet column, add the signed number that has the same bits."));
	if (status != BF_OK)
		elog(ERROR, "unexpected bloom filter status %d", (int) status);
}

void
bf_check_union(BfStatus status, const BfKind *kind)
{
	if (status == BF_TOO_MANY_LAYERS)
		too_many_layers(union_hint(kind));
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
forget_warning(void *warned)
{
	*(TimestampTz *) warned = 0;
}

static bool
has_warned(const TimestampTz *warned)
{
	return *warned == GetCurrentStatementStartTimestamp();
}

/*
 * Statements that were sent together have one start time, so the time alone does not
 * tell them apart.  But each gets a new unnamed portal, and the warning is forgotten
 * when that ends.  The current portal will not do, as it may be only a loop in a
 * function.
 */
static void
remember_warning(TimestampTz *warned)
{
	Portal portal = GetPortalByName("");
	MemoryContext statement = portal ? portal->portalContext : TopTransactionContext;
	MemoryContextCallback *callback =
		MemoryContextAllocZero(statement, sizeof(MemoryContextCallback));

	callback->func = forget_warning;
	callback->arg = warned;
	MemoryContextRegisterResetCallback(statement, callback);
	*warned = GetCurrentStatementStartTimestamp();
}

void
bf_warn_if_over_target(const BfFilter *filter, double error_rate)
{
	if (!bf_misses_target(error_rate, filter->target) || has_warned(&warned_of_rate))
		return;
	if (bf_measure_may_overstate(filter->kind))
	{
		BfHost host = bf_host(CurrentMemoryContext);

		error_rate = bf_inspect(filter, &host).error_rate;
		if (!bf_misses_target(error_rate, filter->target))
			return;
	}

	remember_warning(&warned_of_rate);
	ereport(WARNING, errmsg("bloom filter has a higher error rate than its target"),
			errdetail("The error rate is %.3g, and the target is %g. No key is lost.",
					  error_rate, filter->target),
			errhint("%s", union_hint(filter->kind)));
}

/*
 * With no target, a union is expected to have the sum of its inputs' rates.  It warns
 * where that no longer holds, or is above any target that a filter could have.
 */
void
bf_warn_about_union(BfUnion *united)
{
	const BfFilter *filter = united->filter;
	/*
	 * A parallel worker passes on its filter but not its flag, so a filter with all its
	 * layers counts as full too.
	 */
	bool is_full = united->ran_out_of_room || filter->layer_count == BF_MAX_LAYERS;
	double error_rate;

	if (filter->target > 0)
	{
		bf_warn_if_over_target(filter, bf_union_error_rate(united));
		return;
	}
	if ((filter->layer_count < 2 && !is_full) || has_warned(&warned_of_rate))
		return;
	error_rate = bf_union_error_rate(united);
	if (error_rate <= (is_full ? BF_MIN_RATE : BF_MAX_RATE))
		return;

	remember_warning(&warned_of_rate);
	ereport(
		WARNING,
		errmsg("union of bloom filters has a higher error rate than its inputs"),
		is_full
			? errdetail(
				  "The error rate is %.3g. A union keeps at most %d layers and %d MB side by side, and merges the rest. No key is lost.",
				  error_rate, BF_MAX_LAYERS, BF_MAX_MEGABYTES)
			: errdetail(
				  "The error rate is %.3g, from %d layers side by side. No key is lost.",
				  error_rate, filter->layer_count),
		errhint("Probe each filter by itself, or build one filter from all the keys."));
}

void
bf_warn_if_export_is_worse(const BfFilter *flat, int layers, double rate_before)
{
	double error_rate;

	if (has_warned(&warned_of_export))
		return;
	error_rate = bf_measure(flat).error_rate;
	if (!bf_is_worse(error_rate,
					 flat->target > 0 ? flat->target : Max(rate_before, BF_MIN_RATE)))
		return;

	remember_warning(&warned_of_export);
	ereport(
		WARNING, errmsg("exported bloom filter has a higher error rate than the union"),
		errdetail(
			"The error rate is %.3g, where the %d layers side by side have %.3g. The %s format holds one layer, so they were merged. No key is lost.",
			error_rate, layers, rate_before, flat->kind->name),
		errhint(
			"Export each filter by itself, or build one filter from all the keys."));
}
