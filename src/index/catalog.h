/*
 * catalog.h
 *		What our access methods ask of the catalogs.
 */
#ifndef BF_INDEX_CATALOG_H
#define BF_INDEX_CATALOG_H

#include "catalog/pg_opclass.h"

/* False if there is no such relation.  It takes no lock, so it waits for none. */
extern bool bf_is_index_of(Oid relation, const char *method);

/* Only a heap can be read a page at a time.  The caller has locked the table. */
extern bool bf_is_heap(Oid table);

/* For amvalidate: reports what is wrong with an operator class, and returns false. */
extern bool bf_invalid_class(Form_pg_opclass class, const char *problem);

/* Returns what `is_valid` says of the class, which it is given from the cache. */
extern bool bf_validate_class(Oid class_id, bool (*is_valid)(Form_pg_opclass class));

#endif
