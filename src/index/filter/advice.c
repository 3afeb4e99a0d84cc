/*
 * advice.c
 *		Refusing a column that cannot be a key, with an expression that can.
 *
 * The hints for a bloom value do not suit an index, whose expression must be immutable
 * and give one key for a row.  A cast to text is not immutable for an enum or an array,
 * and for jsonb it would tell 1.0 from 1, which are equal.  The type's own hash
 * function has neither fault, and an index never leaves its server.
 */
#include "postgres.h"

#include "index/filter/advice.h"

#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* Whether an index's expression may call the function with a value of this type. */
static bool
can_call(Oid function, Oid type)
{
	Oid *parameters;
	int count;

	if (!OidIsValid(function) || func_volatile(function) != PROVOLATILE_IMMUTABLE)
		return false;
	get_func_signature(function, &parameters, &count);
	return can_coerce_type(1, &type, parameters, COERCION_IMPLICIT);
}

static char *
function_name(Oid function)
{
	return DatumGetCString(DirectFunctionCall1(regprocout, ObjectIdGetDatum(function)));
}

static Oid
send_function(Oid type)
{
	int16 length;
	bool by_value;
	char alignment;
	char delimiter;
	Oid parameter;
	Oid function;

	get_type_io_data(type, IOFunc_send, &length, &by_value, &alignment, &delimiter,
					 &parameter, &function);
	return function;
}

/* An immutable expression of "key" that can be indexed, or NULL if none is known. */
static char *
indexable_expression(Oid type)
{
	Oid base = getBaseType(type);
	const char *key = base == type ? "key" : psprintf("key::%s", format_type_be(base));
	Oid hash =
		lookup_type_cache(base, TYPECACHE_HASH_EXTENDED_PROC)->hash_extended_proc;
	Oid send = send_function(base);

	if (can_call(hash, base))
		return psprintf("%s(%s, 0)", function_name(hash), key);
	if (bf_prints_immutably(base))
		return pstrdup("(key::text)");
	if (can_call(send, base))
		return psprintf("%s(%s)", function_name(send), key);
	return NULL;
}

static int
advise(Oid type)
{
	char *expression = indexable_expression(type);

	if (type_is_array_domain(type))
		return expression == NULL
				   ? errhint(
						 "The elements of an array cannot be indexed. Keep them in a table of their own, one in each row.")
				   : errhint(
						 "The elements of an array cannot be indexed. To look for whole arrays, index %s, and probe with that expression of an array of the same type.",
						 expression);
	if (expression != NULL)
		return errhint(
			"Index %s instead, and probe with that expression of a key of the same type.",
			expression);
	return errhint(
		"Index those of its parts that are numbers, text or another key type.");
}

static void
refuse_type(Oid type, int sqlstate, const char *detail)
{
	ereport(
		ERROR, errcode(sqlstate),
		errmsg("type %s cannot be a key of a bloomfilter index", format_type_be(type)),
		detail ? errdetail("%s", detail) : 0, advise(type));
}

/* The advice is for the whole column, since that is what the user has written. */
void
bf_refuse_column(Oid type, BfKeyFault fault, const BfKeyPart *culprit)
{
	if (fault == BF_FAULT_TYPE && culprit->field == NULL)
		refuse_type(type, ERRCODE_DATATYPE_MISMATCH, NULL);
	else if (fault == BF_FAULT_TYPE)
		refuse_type(type, ERRCODE_DATATYPE_MISMATCH,
					psprintf("Field \"%s\" is of type %s.", culprit->field,
							 format_type_be(culprit->type)));
	else if (fault == BF_FAULT_COLLATION && culprit->field != NULL)
		refuse_type(
			type, ERRCODE_FEATURE_NOT_SUPPORTED,
			psprintf("Field \"%s\" has a nondeterministic collation.", culprit->field));
	else
		bf_report_key_fault(fault, culprit);
}
