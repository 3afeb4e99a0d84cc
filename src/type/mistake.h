/*
 * mistake.h
 *		What an input really is, once it has been refused as a filter.
 */
#ifndef BF_MISTAKE_H
#define BF_MISTAKE_H

#include "core/kind.h"

/* How the input came.  A hint's expression starts from this. */
typedef enum BfWayIn
{
	BF_IN_TEXT,
	BF_IN_DECODED_TEXT, /* the bytes of a text in the type's own syntax */
	BF_IN_BYTES,
	BF_IN_REDIS_CHUNK
} BfWayIn;

typedef struct BfMistake
{
	const char *detail;
	const char *hint; /* can be NULL */
} BfMistake;

/*
 * Replaces *mistake, and returns true, if the input is recognized as something other
 * than what was wanted: a filter in this format, or a bloom value if that is NULL.  It
 * reads only the start of a long input, and raises no error.
 */
extern bool bf_find_mistake(BfMistake *mistake, BfWayIn way, const BfKind *format,
							const char *bytes, size_t size);

/* Inside ereport(), gives the detail and the hint. */
extern int bf_errmistake(const BfMistake *mistake);

#endif
