/*
 * options.h
 *		The error rate, capacity and kind that users ask for.
 */
#ifndef BF_OPTIONS_H
#define BF_OPTIONS_H

#include "core/filter.h"

typedef struct BfOptions
{
	double error_rate;
	uint64 capacity; /* 0 if not given */
	const BfKind *kind;
	BfLayer first_layer; /* set by bf_plan_options(), if there is a capacity */
} BfOptions;

extern void bf_require_value(NullableDatum arg, const char *name);

/*
 * Reads and checks up to three arguments: error rate, capacity and kind.  Those that
 * are not given take their defaults.
 */
extern BfOptions bf_read_options(const NullableDatum *args, int count);

/* The kind of another system that an argument names. */
extern const BfKind *bf_read_format(NullableDatum arg);

/* Plans the first layer, and refuses it if it is too large for a value. */
extern void bf_plan_options(BfOptions *options);

static inline bool
bf_same_options(const BfOptions *a, const BfOptions *b)
{
	return a->error_rate == b->error_rate && a->capacity == b->capacity &&
		   a->kind == b->kind;
}

/* Raises an error unless they are the same. */
extern void bf_require_same_options(const BfOptions *a, const BfOptions *b);

#endif
