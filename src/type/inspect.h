/*
 * inspect.h
 *		The row of bloom_info, for anything that holds a filter's layers.
 */
#ifndef BF_INSPECT_H
#define BF_INSPECT_H

#include "core/filter.h"
#include "pg/compat.h"

/* The layers need no data: the stats stand for it. */
extern Datum bf_info_row(FunctionCallInfo fcinfo, const BfFilter *filter, BfStats stats,
						 int64 bytes);

/* The hash of the key argument at this position, for a call that is made rarely. */
extern BfHash bf_hash_argument(FunctionCallInfo fcinfo, int position,
							   const BfKeyType *key_type);

#endif
