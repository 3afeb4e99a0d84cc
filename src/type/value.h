/*
 * value.h
 *		Between a bloom datum, which is a varlena around an image, and a filter.
 *
 * This is the main header of the SQL type.  A function opens its argument as a
 * BfFilter, whose layers then point into the datum, and works on it with the core.  A
 * function that changes a filter opens a copy, and ends with bf_value_finish().
 */
#ifndef BF_VALUE_H
#define BF_VALUE_H

#include "core/filter.h"
#include "pg/compat.h"

/* As bf_read_head(), raising an error if the stored value is damaged. */
extern void bf_value_read_head(BfFilter *filter, const uint8 *head, size_t image_size);

/* Opens a datum for reading.  Returns the detoasted value, which may be the datum. */
extern struct varlena *bf_value_open(BfFilter *filter, Datum datum);

/* Opens a copy of the datum, which the filter may write to. */
extern struct varlena *bf_value_open_copy(BfFilter *filter, Datum datum);

/* The filter as a new datum. */
extern Datum bf_value_make(const BfFilter *filter);

/* The same for a filter opened as this copy, which is reused if the layout held. */
extern Datum bf_value_finish(const BfFilter *filter, struct varlena *copy);

/* A varlena for this many bytes, not initialised. */
extern struct varlena *bf_value_alloc(size_t size);

/* The result of a function that returns one row. */
extern Datum bf_result_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls);

#endif
