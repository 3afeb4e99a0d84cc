/*
 * report.h
 *		The core's outcomes as errors and warnings.
 */
#ifndef BF_REPORT_H
#define BF_REPORT_H

#include "core/combine.h"

/* Raises the error for anything but BF_OK. */
extern void bf_check(BfStatus status);

/* The same for a union of filters that agree in kind and key type. */
extern void bf_check_union(BfStatus status, const BfKind *kind);

/* Raise an error unless the kind can take more keys, or can remove and count them. */
extern void bf_require_adding(const BfKind *kind);
extern void bf_require_multiset(const BfKind *kind, bool to_remove);

/* Warns, once in a statement, if this rate is over the filter's target. */
extern void bf_warn_if_over_target(const BfFilter *filter, double error_rate);

/* The same for the result of a union, which may have no target. */
extern void bf_warn_about_union(BfUnion *united);

/* Warns, once in a statement, if merging layers for an export has cost too much. */
extern void bf_warn_if_export_is_worse(const BfFilter *flat, int layers,
									   double rate_before);

#endif
