/*
 * refuse.c
 *		The errors for a key that a filter cannot take.
 *
 * A user who follows a hint must never miss a key.  So a hint names a cast only if the
 * cast keeps equal values equal.
 */
#include "postgres.h"

#include "core/exchange/exchange.h"
#include "key/exchange_hint.h"
#include "key/private.h"

#include "access/nbtree.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_proc.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

bool
bf_is_deterministic(Oid collation)
{
	return !OidIsValid(collation) || collation == DEFAULT_COLLATION_OID ||
		   get_collation_isdeterministic(collation);
}

/* Though called immutable, a geometric type's text follows extra_float_digits. */
bool
bf_prints_immutably(Oid type)
{
	Oid output;
	bool is_varlena;

	getTypeOutputInfo(type, &output, &is_varlena);
	return func_volatile(output) == PROVOLATILE_IMMUTABLE &&
		   TypeCategory(type) != TYPCATEGORY_GEOMETRIC;
}

void
bf_require_deterministic(Oid collation)
{
	if (!bf_is_deterministic(collation))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"nondeterministic collation \"%s\" is not supported for keys of a bloom filter",
				get_collation_name(collation)),
			errdetail(
				"Keys that it calls equal can have different bytes, so the filter would miss them."),
			errhint(
				"Use a normalized key with a deterministic collation, such as lower(key COLLATE \"default\")."));
}

/*
 * Whether equal values always have the same text.  A btree operator class promises
 * equal bytes for equal values by having btequalimage() as a support function.
 */
static bool
can_stand_as_text(Oid type)
{
	const TypeCacheEntry *entry =
		lookup_type_cache(type, TYPECACHE_EQ_OPR | TYPECACHE_BTREE_OPFAMILY);
	Oid promise;

	if (type_is_enum(type))
		return true;
	if (!bf_prints_immutably(type))
		return false;
	if (!OidIsValid(entry->eq_opr))
		return true;
	promise = get_opfamily_proc(entry->btree_opf, entry->btree_opintype,
								entry->btree_opintype, BTEQUALIMAGE_PROC);
	return promise == F_BTEQUALIMAGE;
}

/* For a type that no filter takes. */
static int
substitute_hint(Oid type)
{
	if (type == JSONBOID)
		return errhint(
			"Use a value from the document, such as key->>'name' or (key->'id')::numeric. For whole documents use jsonb_hash_extended(key, 0), if all servers that share the filter have the same byte order.");
	if (can_stand_as_text(type))
		return errhint(
			"Cast the key to a supported type, such as text, both when building and when probing.");
	return errhint(
		"Use those of its parts that are numbers, text or another key type. A cast to text might spell equal values differently.");
}

static int
key_hint(const uint8 *codes, Oid type)
{
	if (type_is_array(type))
		return errhint(
			"For an array of keys, use bloom_might_contain_each, bloom_might_contain_any, bloom_might_contain_all, bloom_add_all or unnest. An index has bloom_index_might_contain_each.");
	if (bf_is_extension_type(type, "bloomfilter", "bloom"))
		return errhint("To combine filters, use bloom_union or bloom_union_agg.");
	if (codes == NULL)
		return substitute_hint(type);
	if (codes[0] == BF_KEY_ENCODED)
		return bf_exchange_key_hint(bf_kind_by_code(codes[BF_ENCODED_KIND]), type);
	if (codes[0] == BF_KEY_ROW)
		return errhint("Write the key as a row: ROW(first, second).");
	if (type == JSONBOID || type == JSONOID)
		return errhint(
			"Take the value out as text, with ->> or with key #>> '{}'. A cast to text would keep the quotes of a string.");
	return errhint(
		"Cast the key to %s.",
		bf_key_family(bf_is_text_code(codes[0]) ? BF_KEY_TEXT : codes[0])->name);
}

void
bf_key_error(const uint8 *codes, Oid type)
{
	ereport(
		ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		codes == NULL
			? errmsg("type %s cannot be a key of a bloom filter", format_type_be(type))
			: errmsg("cannot use a key of type %s with a bloom filter of %s keys",
					 format_type_be(type), bf_key_type_name(codes)),
		key_hint(codes, type));
}

void
bf_report_key_fault(BfKeyFault fault, const BfKeyPart *culprit)
{
	switch (fault)
	{
		case BF_FAULT_TYPE:
			bf_key_error(NULL, culprit->type);
			break;
		case BF_FAULT_COLLATION:
			bf_require_deterministic(culprit->collation);
			break;
		case BF_FAULT_TOO_WIDE:
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("row has too many fields to be a key of a bloom filter"),
					errdetail("The most is %d, and fewer if some are citext or rows.",
							  BF_MAX_KEY_TYPE - 2));
			break;
		case BF_FAULT_ANONYMOUS_ROW:
			ereport(
				ERROR, errcode(ERRCODE_INDETERMINATE_DATATYPE),
				errmsg(
					"could not determine the key type from a row with a null anonymous row in it"),
				errhint(
					"Cast the inner row to a composite type, or use one flat row."));
			break;
		case BF_NO_FAULT:
			break;
	}
	elog(ERROR, "unexpected fault %d in a key", (int) fault);
}
