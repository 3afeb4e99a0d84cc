/*
 * extension_type.c
 *		Recognising an extension's type, which has no fixed OID or schema.
 */
#include "postgres.h"

#include "key/private.h"

#include "catalog/dependency.h"
#include "commands/extension.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

bool
bf_is_extension_type(Oid type, const char *extension, const char *name)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	bool named;
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);
	named = namestrcmp(&((Form_pg_type) GETSTRUCT(tuple))->typname, name) == 0;
	ReleaseSysCache(tuple);
	if (!named)
		return false;
	owner = getExtensionOfObject(TypeRelationId, type);
	return OidIsValid(owner) && owner == get_extension_oid(extension, true);
}

static void
forget_type(Datum remembered, int cache, uint32 hash)
{
	*(Oid *) DatumGetPointer(remembered) = InvalidOid;
}

/* The OID is remembered, since finding a type's extension scans two catalogs. */
bool
bf_is_citext(Oid type)
{
	static Oid citext;
	static bool watching;

	if (!watching)
		CacheRegisterSyscacheCallback(TYPEOID, forget_type, PointerGetDatum(&citext));
	watching = true;
	type = getBaseType(type);
	if (type != citext && !bf_is_extension_type(type, "citext", "citext"))
		return false;
	citext = type;
	return OidIsValid(type);
}
