/*
 * view.c
 *		The C interface: the core's validator, hashes and probe, and nothing else.
 */
#include "embed/bloomfilter.h"

#include "core/format.h"
#include "core/hash.h"
#include "core/kernels/kernel.h"

#include <stdlib.h>

#define UUID_BYTES 16

struct BfView
{
	uint8_t key_code;    /* 0 if the filter has never had a key */
	size_t longest_text; /* a longer key is a maybe, as the server may have cut it */
	BfFilter filter;
};

static const char *const key_type_names[BF_KEY_CODES] = {
	[BF_KEY_NUMBER] = "integer",
	[BF_KEY_TEXT] = "text",
	[BF_KEY_BYTEA] = "bytea",
	[BF_KEY_UUID] = "uuid",
};

/* Before main(), so that threads never race to choose. */
__attribute__((constructor)) static void
choose_kernel(void)
{
	bf_choose_kernel();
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
	view->key_code = key_type->length > 0 ? key_type->codes[0] : 0;
	view->longest_text = SIZE_MAX;
	if (view->key_code != BF_KEY_TEXT && bf_is_text_code(view->key_code))
	{
		view->key_code = BF_KEY_TEXT;
		view->longest_text = BF_NAME_BYTES;
	}
	if (view->key_code != 0 && key_type_names[view->key_code] == NULL)
		return "Only filters of text, integer, uuid or bytea keys can be probed outside the server.";
	return NULL;
}

BfView *
bf_view_open(const void *bytes, size_t size, const char **problem)
{
	BfView *view = malloc(sizeof(BfView));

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

const char *
bf_view_key_type(const BfView *view)
{
	return key_type_names[view->key_code];
}

BF_INLINE BfAnswer
probe(const BfView *view, BfKeyCode code, uint64_t hash)
{
	if (view->key_code != code)
		return view->key_code == 0 ? BF_ABSENT : BF_WRONG_KEY_TYPE;
	return bf_probe_one(&view->filter, bf_one_word(hash)) ? BF_MAYBE : BF_ABSENT;
}

BfAnswer
bf_view_text(const BfView *view, const char *utf8, size_t length)
{
	if (length > view->longest_text)
		return BF_MAYBE;
	return probe(view, BF_KEY_TEXT, bf_hash_text(utf8, length));
}

BfAnswer
bf_view_integer(const BfView *view, int64_t key)
{
	return probe(view, BF_KEY_NUMBER, bf_mix((uint64_t) key));
}

BfAnswer
bf_view_bytea(const BfView *view, const void *key, size_t length)
{
	return probe(view, BF_KEY_BYTEA, bf_hash_bytes(key, length));
}

BfAnswer
bf_view_uuid(const BfView *view, const uint8_t key[UUID_BYTES])
{
	return probe(view, BF_KEY_UUID, bf_hash_bytes(key, UUID_BYTES));
}
