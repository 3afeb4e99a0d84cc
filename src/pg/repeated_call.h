/*
 * repeated_call.h
 *		Keeping the result of a function that gets the same arguments for each row.
 *
 * In a join, (a.f | b.f) @> key asks for the same union for every key.  So each place
 * in a query remembers its last arguments, and keeps the result once they come again.
 */
#ifndef BF_REPEATED_CALL_H
#define BF_REPEATED_CALL_H

#include "fmgr.h"

/*
 * Calls an immutable function that returns a new varlena and does not use fn_extra.
 * The first `varlenas` arguments are varlenas, the rest go by value, and none is NULL.
 */
extern Datum bf_call_or_recall(PGFunction function, FunctionCallInfo fcinfo,
							   int varlenas);

#endif
