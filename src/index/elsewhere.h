/*
 * elsewhere.h
 *		Tables that keep rows where their own indexes never see them.
 */
#ifndef BF_ELSEWHERE_H
#define BF_ELSEWHERE_H

#include "utils/rel.h"

/* A sentence on where else the table's rows are, or NULL if its indexes see all. */
extern const char *bf_rows_elsewhere(Relation table);

#endif
