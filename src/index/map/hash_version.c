/*
 * hash_version.c
 *		Noticing that keys no longer hash as they did.
 */
#include "postgres.h"

#include "index/map/hash_version.h"
#include "key/key.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

static void
note(BfHashVersion *version, uint64 fact)
{
	version->value = bf_hash_next(version->value, fact);
}

/* ICU, the only provider of such collations, always has a version. */
static void
note_collation(BfHashVersion *version, Oid collation)
{
	text *actual = DatumGetTextPP(
		DirectFunctionCall1(pg_collation_actual_version, ObjectIdGetDatum(collation)));

	note(version, bf_hash_bytes(VARDATA_ANY(actual), VARSIZE_ANY_EXHDR(actual)));
}

static void
note_scalar(BfHashVersion *version, Oid type, Oid collation, bool is_nested)
{
	if (bf_is_citext(type))
		note(version, bf_case_folding());
	if (!OidIsValid(collation) || get_collation_isdeterministic(collation))
		return;
	if (type == NAMEOID && is_nested)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"a bloommap index cannot hash a nested name with a nondeterministic collation"),
			errhint("Use text in place of name."));
	note_collation(version, collation);
}

static void note_type(BfHashVersion *version, Oid type, Oid collation, bool is_nested);

static void
note_fields(BfHashVersion *version, Oid type)
{
	TupleDesc fields = lookup_rowtype_tupdesc(type, -1);

	version->can_change = true;
	for (int i = 0; i < fields->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(fields, i);

		if (field->attisdropped)
			continue;
		note(version, i);
		note_type(version, field->atttypid, field->attcollation, true);
	}
	ReleaseTupleDesc(fields);

	/* The end tells an inner type's last field from the outer type's next. */
	note(version, PG_UINT64_MAX);
}

/* A nested value is hashed by the server, as part of a row, range or array. */
static void
note_type(BfHashVersion *version, Oid type, Oid collation, bool is_nested)
{
	check_stack_depth();
	type = getBaseType(type);
	if (type_is_array(type))
		note_type(version, get_element_type(type), collation, true);
	else if (type_is_multirange(type))
		note_type(version, get_multirange_range(type), collation, true);
	else if (type_is_range(type))
		note_type(version, get_range_subtype(type), get_range_collation(type), true);
	else if (type_is_rowtype(type))
		note_fields(version, type);
	else
		note_scalar(version, type, collation, is_nested);
}

void
bf_note_hashed_type(BfHashVersion *version, Oid type, Oid collation)
{
	note_type(version, type, collation, false);
}

/* Serializable scans have locked hashes that later inserts will not look for. */
void
bf_leave_uniform_state(BfUpkeep *upkeep, BfHashState state)
{
	Assert(state != BF_HASHES_UNIFORM);
	upkeep->draft.hash_state = state;
	bf_commit_upkeep(upkeep);
	TransferPredicateLocksToHeapRelation(upkeep->map->index);
}

/* Even with nothing to mark, this waits for whoever is still moving those locks. */
void
bf_allow_for_hash_version(BfMap *map, uint64 version)
{
	BfUpkeep *upkeep;

	if (likely(bf_has_hash_version(&map->meta, version)))
		return;
	upkeep = bf_begin_upkeep(map, true);
	if (upkeep->draft.hash_version != version &&
		upkeep->draft.hash_state != BF_HASHES_MIXED)
		bf_leave_uniform_state(upkeep, BF_HASHES_MIXED);
	bf_end_upkeep(upkeep);
}
