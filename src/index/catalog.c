/*
 * catalog.c
 *		What our access methods ask of the catalogs.
 */
#include "postgres.h"

#include "index/catalog.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_class.h"
#include "commands/defrem.h"
#include "utils/syscache.h"

bool
bf_is_index_of(Oid relation, const char *method)
{
	Oid method_id = get_index_am_oid(method, false);
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relation));
	bool is_of_method;

	if (!HeapTupleIsValid(tuple))
		return false;
	is_of_method = ((Form_pg_class) GETSTRUCT(tuple))->relam == method_id;
	ReleaseSysCache(tuple);
	return is_of_method;
}

bool
bf_is_heap(Oid table)
{
	Relation opened = table_open(table, NoLock);
	bool is_heap = opened->rd_tableam == GetHeapamTableAmRoutine();

	table_close(opened, NoLock);
	return is_heap;
}

bool
bf_invalid_class(Form_pg_opclass class, const char *problem)
{
	ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			errmsg("operator class \"%s\" of access method %s %s",
				   NameStr(class->opcname), get_am_name(class->opcmethod), problem));
	return false;
}

bool
bf_validate_class(Oid class_id, bool (*is_valid)(Form_pg_opclass class))
{
	HeapTuple tuple = SearchSysCache1(CLAOID, ObjectIdGetDatum(class_id));
	bool valid;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for operator class %u", class_id);
	valid = is_valid((Form_pg_opclass) GETSTRUCT(tuple));
	ReleaseSysCache(tuple);
	return valid;
}
