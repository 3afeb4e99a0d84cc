/*
 * view.c
 *		The C interface: the core's validator, hashes and probe, and nothing else.
 */
#include "embed/field.h"

#include "core/format.h"
#include "core/kernels/kernel.h"

#include <stdlib.h>

#define ROW_HEADER 2

typedef struct FieldType
{
	BfKeyCode code;      /* all kinds of text count as text */
	size_t longest_text; /* a longer key is a maybe, as the server may have cut it */
} FieldType;

struct BfView
{
	BfFilter filter;
	bool is_row;
	size_t field_count;
	FieldType fields[BF_MAX_KEY_TYPE]; /* the code is 0 if it has never had a key */
	char type_name[BF_MAX_KEY_TYPE * sizeof("integer, ")];
};

typedef enum Reading
{
	UNREADABLE,
	HASHED,
	ALWAYS_MAYBE
} Reading;

static const char *const key_type_names[BF_KEY_CODES] = {
	[BF_KEY_NUMBER] = "integer", [BF_KEY_TEXT] = "text", [BF_KEY_BYTEA] = "bytea",
	[BF_KEY_UUID] = "uuid",      [BF_KEY_INET] = "inet",
};

/* Before main(), so that threads never race to choose. */
__attribute__((constructor)) static void
choose_kernel(void)
{
	bf_choose_kernel();
}

static char *
append(char *end, const char *text)
{
	return (char *) memcpy(end, text, strlen(text) + 1) + strlen(text);
}

/* Each type that we know takes one code, so any other is met before its operands. */
static bool
read_key_type(BfView *view, const BfKeyType *key_type)
{
	const uint8_t *codes = key_type->codes;
	char *name = view->type_name;

	view->is_row = codes[0] == BF_KEY_ROW;
	view->field_count = view->is_row ? codes[1] : 1;
	codes += view->is_row ? ROW_HEADER : 0;
	for (size_t i = 0; i < view->field_count; i++)
	{
		BfKeyCode code = bf_is_text_code(codes[i]) ? BF_KEY_TEXT : codes[i];

		if (key_type_names[code] == NULL)
			return false;
		view->fields[i] =
			(FieldType){code, code == codes[i] ? SIZE_MAX : BF_NAME_BYTES};
		name = append(name, i > 0 ? ", " : view->is_row ? "(" : "");
		name = append(name, key_type_names[code]);
	}
	append(name, view->is_row ? ")" : "");
	return view->field_count > 0;
}

static const char *
open_view(BfView *view, const void *bytes, size_t size)
{
	const BfKeyType *key_type = &view->filter.key_type;
	const char *problem = bf_open_sealed(&view->filter, bytes, size);

	if (problem != NULL)
		return problem;
	if (bf_has_encoded_keys(view->filter.kind))
		return "The filter is of another system's kind: give bloom_export(f) to that system.";
	view->field_count = 1;
	if (key_type->length > 0 && !read_key_type(view, key_type))
		return "Only filters of text, integer, uuid, inet or bytea keys, or of rows of those, can be probed outside the server.";
	return NULL;
}

BfView *
bf_view_open(const void *bytes, size_t size, const char **problem)
{
	BfView *view = calloc(1, sizeof(BfView));

	*problem = view != NULL ? open_view(view, bytes, size) : "Memory has run out.";
	if (*problem == NULL)
		return view;
	free(view);
	return NULL;
}

void
bf_view_close(BfView *view)
{
	free(view);
}

const char *
bf_view_kind(const BfView *view)
{
	return view->filter.kind->name;
}

BF_INLINE bool
has_had_a_key(const BfView *view)
{
	return view->fields[0].code != 0;
}

const char *
bf_view_key_type(const BfView *view)
{
	return has_had_a_key(view) ? view->type_name : NULL;
}

size_t
bf_view_field_count(const BfView *view)
{
	return view->field_count;
}

const char *
bf_view_field_type(const BfView *view, size_t field)
{
	return field < view->field_count ? key_type_names[view->fields[field].code] : NULL;
}

BF_INLINE Reading
read_field(const FieldType *type, const BfField *field, uint64_t *hash)
{
	if (!bf_hash_given_field(type->code, field, hash))
		return UNREADABLE;
	return field->form == BF_STRING_FIELD && field->length > type->longest_text
			   ? ALWAYS_MAYBE
			   : HASHED;
}

/* A row's hash starts as its number of fields, and takes each field in turn. */
static Reading
read_row(const BfView *view, const BfField *fields, uint64_t *hash)
{
	Reading row = HASHED;

	*hash = view->field_count;
	for (size_t i = 0; i < view->field_count; i++)
	{
		uint64_t of_field = 0;
		bool is_null = fields[i].form == BF_NULL_FIELD;
		Reading field =
			is_null ? HASHED : read_field(&view->fields[i], &fields[i], &of_field);

		if (field == UNREADABLE)
			return UNREADABLE;
		if (field == ALWAYS_MAYBE)
			row = ALWAYS_MAYBE;
		*hash = is_null ? bf_mix(*hash) : bf_hash_next(*hash, of_field);
	}
	return row;
}

BF_INLINE Reading
read_key(const BfView *view, const BfField *fields, uint64_t *hash)
{
	return view->is_row ? read_row(view, fields, hash)
						: read_field(view->fields, fields, hash);
}

BF_INLINE BfAnswer
answer(const BfView *view, Reading reading, uint64_t hash)
{
	if (reading == UNREADABLE)
		return has_had_a_key(view) ? BF_WRONG_KEY_TYPE : BF_ABSENT;
	return reading == ALWAYS_MAYBE || bf_probe_one(&view->filter, bf_one_word(hash))
			   ? BF_MAYBE
			   : BF_ABSENT;
}

BfAnswer
bf_view_key(const BfView *view, const BfField *fields, size_t count)
{
	uint64_t hash = 0;
	Reading reading =
		count == view->field_count ? read_key(view, fields, &hash) : UNREADABLE;

	return answer(view, reading, hash);
}

BF_INLINE bool
has_keys_of(const BfView *view, BfKeyCode code)
{
	return !view->is_row && view->fields[0].code == code;
}

BF_INLINE BfAnswer
probe_as(const BfView *view, BfKeyCode code, BfField field)
{
	uint64_t hash = 0;
	FieldType type = {code, view->fields[0].longest_text};
	Reading reading =
		has_keys_of(view, code) ? read_field(&type, &field, &hash) : UNREADABLE;

	return answer(view, reading, hash);
}

BfAnswer
bf_view_text(const BfView *view, const char *utf8, size_t length)
{
	return probe_as(view, BF_KEY_TEXT, (BfField){BF_STRING_FIELD, 0, utf8, length});
}

BfAnswer
bf_view_integer(const BfView *view, int64_t key)
{
	return probe_as(view, BF_KEY_NUMBER, (BfField){BF_INTEGER_FIELD, key, NULL, 0});
}

BfAnswer
bf_view_bytea(const BfView *view, const void *key, size_t length)
{
	return probe_as(view, BF_KEY_BYTEA, (BfField){BF_BYTES_FIELD, 0, key, length});
}

BfAnswer
bf_view_uuid(const BfView *view, const uint8_t key[BF_UUID_BYTES])
{
	return probe_as(view, BF_KEY_UUID,
					(BfField){BF_BYTES_FIELD, 0, key, BF_UUID_BYTES});
}

BfAnswer
bf_view_inet(const BfView *view, const void *address, size_t length,
			 unsigned prefix_bits)
{
	uint64_t hash = 0;
	bool is_read = has_keys_of(view, BF_KEY_INET) &&
				   bf_hash_given_address(address, length, prefix_bits, &hash);

	return answer(view, is_read ? HASHED : UNREADABLE, hash);
}

/* As bf_view_keys(), for at most BF_BATCH keys. */
static size_t
probe_batch(const BfView *view, const BfField *fields, size_t keys, uint8_t *answers)
{
	uint64_t hashes[BF_BATCH];
	uint8_t is_maybe[BF_BATCH];

	for (size_t i = 0; i < keys; i++)
	{
		Reading reading = read_key(view, fields + i * view->field_count, &hashes[i]);

		if (reading == UNREADABLE)
			return i;
		is_maybe[i] = reading == ALWAYS_MAYBE;
	}
	bf_probe(&view->filter, bf_hashes(hashes, keys, BF_ONE_WORD), answers);
	for (size_t i = 0; i < keys; i++)
		answers[i] |= is_maybe[i];
	return keys;
}

size_t
bf_view_keys(const BfView *view, const BfField *fields, size_t keys, uint8_t *answers)
{
	memset(answers, 0, keys);
	for (size_t done = 0; done < keys && has_had_a_key(view); done += BF_BATCH)
	{
		size_t count = BF_MIN(keys - done, BF_BATCH);
		size_t read =
			probe_batch(view, fields + done * view->field_count, count, answers + done);

		if (read < count)
		{
			memset(answers, 1, keys);
			return done + read;
		}
	}
	return keys;
}
