/*
 * key.c
 *		Choosing the reader for a key.
 */
#include "postgres.h"

#include "core/exchange/exchange.h"
#include "key/private.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

static BfKeyReader *
citext_reader(const uint8 *codes, Oid type)
{
	Assert(codes[0] == BF_KEY_CITEXT);
	if (bf_load(codes + 1, BF_FOLDING_BYTES) != bf_case_folding())
		ereport(
			ERROR, errcode(ERRCODE_COLLATION_MISMATCH),
			errmsg("bloom filter of citext keys was built under another case folding"),
			errdetail(
				"This database's locale or encoding lowers some letters differently, so the filter could miss keys."),
			errhint("Build the filter again in this database."));
	return bf_text_reader(BF_KEY_CITEXT, type);
}

/*
 * The reader that a filter of our own would have for `codes`.  `described` is the key
 * type to name in an error, which differs for another system's filter.
 */
static BfKeyReader *
native_reader(const uint8 *codes, const uint8 *described, Oid base_type, Oid collation,
			  BfKeyUse use)
{
	int given = bf_key_code(base_type);
	bool holds_text = bf_is_text_code(codes[0]);
	BfKeyReader *reader;

	/*
	 * A citext key may probe a filter of text, since SQL compares the two as text.  It
	 * may not go into one: a later probe with other letter case would miss it.
	 */
	if (given == BF_KEY_TEXT ||
		(given == BF_KEY_CITEXT &&
		 (codes[0] == BF_KEY_CITEXT || (holds_text && use == BF_TO_PROBE))))
	{
		if (!bf_is_string_code(codes[0]))
			return bf_parsing_reader(codes, bf_is_cstring_type(base_type));
		bf_require_deterministic(collation);
		return holds_text ? bf_text_reader(codes[0], base_type)
						  : citext_reader(codes, base_type);
	}
	if (given == BF_KEY_ROW && codes[0] == BF_KEY_ROW)
		return bf_row_reader(codes, use);

	reader = palloc(sizeof(BfKeyReader));
	reader->hash = bf_scalar_hash(codes[0], base_type);
	reader->never_fails = given == codes[0];
	if (reader->hash == NULL)
		bf_key_error(described, base_type);
	return reader;
}

BfKeyReader *
bf_key_reader(const uint8 *codes, Oid type, Oid collation, BfKeyUse use)
{
	Oid base_type = getBaseType(type);
	uint8 native = bf_described_code(codes);

	if (codes[0] != BF_KEY_ENCODED)
		return native_reader(codes, codes, base_type, collation, use);
	if (!bf_is_text_code(native) && bf_key_code(base_type) == BF_KEY_TEXT)
		return bf_parsing_reader(codes, bf_is_cstring_type(base_type));
	return bf_encoded_reader(codes, base_type,
							 native_reader(&native, codes, base_type, collation, use));
}

bool
bf_key_surely_fits(const BfKeyType *key_type, Oid type, Oid collation)
{
	BfKeyType own = {0};
	BfKeyPart part;

	if (bf_try_describe_key(&own, type, collation, (NullableDatum){.isnull = true},
							&part) != BF_NO_FAULT)
		return false;
	if (key_type->length == 0 || bf_key_type_equal(&own, key_type))
		return true;
	return key_type->codes[0] == BF_KEY_ENCODED && bf_key_type_is_known(key_type) &&
		   bf_described_code(key_type->codes) == own.codes[0] && part.type != BPCHAROID;
}

void
bf_describe_named_type(BfKeyType *key_type, Oid type)
{
	if (!get_typisdefined(type))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("type with OID %u does not exist", type));
	if (key_type->length > 0)
		bf_describe_encoded_key(key_type, type, get_typcollation(type));
	else
		bf_describe_key(key_type, type, get_typcollation(type),
						(NullableDatum){.isnull = true});
}

void
bf_key_argument_init(BfKeyArgument *argument, FunctionCallInfo fcinfo, int position,
					 bool is_array)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, position);

	if (is_array && OidIsValid(type))
		type = get_base_element_type(type);
	if (!OidIsValid(type))
		elog(ERROR, "could not determine the type of a bloom filter's key");
	*argument = (BfKeyArgument){.type = type,
								.collation = PG_GET_COLLATION(),
								.context = fcinfo->flinfo->fn_mcxt};
}

const BfBoundKey *
bf_bind_key(BfKeyArgument *argument, const BfKeyType *key_type, Datum key)
{
	BfKeyType own;
	BfBoundKey *bound;
	MemoryContext caller;
	ListCell *cell;

	if (key_type == NULL || key_type->length == 0)
	{
		BfKeyPart culprit;
		BfKeyFault fault;

		own.length = 0;
		fault = bf_try_describe_key(&own, argument->type, argument->collation,
									(NullableDatum){.value = key}, &culprit);
		if (fault != BF_NO_FAULT)
			bf_report_key_fault(fault, &culprit);
		key_type = &own;
	}
	else if (!bf_key_type_is_known(key_type))
	{
		own = *key_type;
		bf_describe_encoded_key(&own, argument->type, argument->collation);
		key_type = &own;
	}
	foreach(cell, argument->bound)
	{
		bound = lfirst(cell);
		if (bf_key_type_equal(&bound->key_type, key_type))
			return bound;
	}

	caller = MemoryContextSwitchTo(argument->context);
	bound = palloc(sizeof(BfBoundKey));
	bound->key_type = *key_type;
	bound->reader = bf_key_reader(bound->key_type.codes, argument->type,
								  argument->collation, argument->use);
	argument->bound = lappend(argument->bound, bound);
	MemoryContextSwitchTo(caller);
	return bound;
}
