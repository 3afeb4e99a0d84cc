/*
 * repeated_call.c
 *		Keeping the result of a function that gets the same arguments for each row.
 */
#include "postgres.h"

#include "pg/compat.h"
#include "pg/repeated_call.h"

#include "lib/stringinfo.h"
#include "utils/memutils.h"

typedef struct LastCall
{
	StringInfoData arguments; /* as they were passed, so a stored one is its pointer */
	MemoryContext context;    /* of the result, or NULL if none is kept */
	Datum result;
} LastCall;

static LastCall *
get_last_call(FmgrInfo *site)
{
	if (site->fn_extra == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(site->fn_mcxt);
		LastCall *last = palloc0(sizeof(LastCall));

		initStringInfo(&last->arguments);
		site->fn_extra = last;
		MemoryContextSwitchTo(caller);
	}
	return site->fn_extra;
}

/*
 * Remembers the arguments, and returns whether they are the last ones.  A large value
 * in memory never counts: comparing it would cost too much, and addresses are reused.
 */
static bool
arguments_repeat(StringInfo last, FunctionCallInfo fcinfo, int varlenas)
{
	int last_length = last->len;
	bool same = true;

	last->len = 0;
	for (int i = 0; i < PG_NARGS(); i++)
	{
		const char *bytes =
			i < varlenas ? PG_GETARG_POINTER(i) : (char *) &fcinfo->args[i].value;
		int size = (int) (i < varlenas ? VARSIZE_ANY(bytes) : sizeof(Datum));

		if (size > BLCKSZ || (i < varlenas && VARATT_IS_EXTERNAL(bytes) &&
							  !VARATT_IS_EXTERNAL_ONDISK(bytes)))
		{
			last->len = 0;
			return false;
		}
		same = same && last->len + size <= last_length &&
			   memcmp(last->data + last->len, bytes, size) == 0;
		appendBinaryStringInfoNT(last, bytes, size);
	}
	return same;
}

Datum
bf_call_or_recall(PGFunction function, FunctionCallInfo fcinfo, int varlenas)
{
	LastCall *last = get_last_call(fcinfo->flinfo);

	if (!arguments_repeat(&last->arguments, fcinfo, varlenas))
	{
		/* The caller may still hold the old result, so it goes when a new one would. */
		if (last->context != NULL)
			MemoryContextSetParent(last->context, CurrentMemoryContext);
		last->context = NULL;
		return function(fcinfo);
	}
	if (last->context == NULL)
	{
		MemoryContext context = AllocSetContextCreate(
			CurrentMemoryContext, "bloom filter result", ALLOCSET_SMALL_SIZES);
		MemoryContext caller = MemoryContextSwitchTo(context);

		last->result = function(fcinfo);
		MemoryContextSwitchTo(caller);
		MemoryContextSetParent(context, fcinfo->flinfo->fn_mcxt);
		last->context = context;
	}
	return last->result;
}
