/*
 * definition.h
 *		Telling a filter table from other relations, and reading its settings.
 */
#ifndef BF_TABLE_DEFINITION_H
#define BF_TABLE_DEFINITION_H

#include "core/table/settings.h"

#include "utils/relcache.h"

/* Returns the index of its primary key, or raises an error.  It must be locked. */
extern Oid bf_get_definition(Relation heap, BfTableSettings *settings);

#endif
