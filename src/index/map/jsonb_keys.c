/*
 * jsonb_keys.c
 *		The keys of a jsonb value.
 */
#include "postgres.h"

#include "core/hash.h"
#include "index/map/jsonb_keys.h"
#include "pg/compat.h"

#include "miscadmin.h"
#include "utils/builtins.h"

/* These keep apart a name that ? finds, and the scalars of each type. */
enum
{
	TOP_KEY = 1,
	STRING = 2,
	NUMBER = 3,
	CONSTANT = 4
};

static uint64
hash_string(const JsonbValue *string)
{
	return bf_hash_bytes(string->val.string.val, string->val.string.len);
}

static void
add_scalar(BfKeyList *list, uint64 path, const JsonbValue *scalar)
{
	if (scalar->type == jbvString)
		bf_add_key(list, path + STRING, hash_string(scalar));
	else if (scalar->type == jbvNumeric)
		bf_add_key(list, path + NUMBER,
				   DatumGetUInt32(DirectFunctionCall1(
					   hash_numeric, NumericGetDatum(scalar->val.numeric))));
	else
		bf_add_key(list, path + CONSTANT,
				   scalar->type == jbvBool ? 1 + scalar->val.boolean : 0);
}

static void
add_container(BfKeyList *list, uint64 path, JsonbContainer *container)
{
	JsonbIterator *members = JsonbIteratorInit(container);
	uint64 member_path = path;
	JsonbIteratorToken token;
	JsonbValue member;

	check_stack_depth();
	while ((token = JsonbIteratorNext(&members, &member, true)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		if (token == WJB_KEY)
			member_path = bf_hash_next(path, hash_string(&member));
		else if (token != WJB_VALUE && token != WJB_ELEM)
			continue;
		else if (member.type == jbvBinary)
			add_container(list, member_path, member.val.binary.data);
		else
			add_scalar(list, member_path, &member);
	}
}

void
bf_add_jsonb_paths(BfKeyList *list, uint64 place, Jsonb *value)
{
	add_container(list, place, &value->root);
}

void
bf_add_jsonb_top_keys(BfKeyList *list, uint64 place, Jsonb *value)
{
	JsonbIterator *members = JsonbIteratorInit(&value->root);
	JsonbIteratorToken token;
	JsonbValue member;

	while ((token = JsonbIteratorNext(&members, &member, true)) != WJB_DONE)
		if (token == WJB_KEY || (token == WJB_ELEM && member.type == jbvString))
			bf_add_key(list, place + TOP_KEY, hash_string(&member));
}

void
bf_add_jsonb_top_key(BfKeyList *list, uint64 place, const text *name)
{
	bf_add_key(list, place + TOP_KEY,
			   bf_hash_bytes(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name)));
}
