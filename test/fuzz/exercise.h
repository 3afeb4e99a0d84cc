/*
 * exercise.h
 *		What the fuzz targets do with a filter that was accepted.
 */
#ifndef BF_EXERCISE_H
#define BF_EXERCISE_H

#include "core/filter.h"

/* Probes, inspects, combines and adds to it.  Aborts if a key is lost. */
extern void exercise(const BfFilter *filter);

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
