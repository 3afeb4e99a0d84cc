/*
 * key_type.c
 *		Walking and comparing stored key types.
 */
#include "core/key_type.h"

#include "core/exchange/exchange.h"

size_t
bf_key_type_span(const uint8_t *codes, size_t available)
{
	size_t at = 0;

	for (size_t pending = 1; pending > 0; pending--)
	{
		uint8_t code;

		if (at >= available)
			return 0;
		code = codes[at++];
		if (code == 0 || code >= BF_KEY_CODES)
			return 0;
		if (code == BF_KEY_CITEXT)
			at += BF_FOLDING_BYTES;
		else if (code == BF_KEY_ROW)
		{
			if (at >= available)
				return 0;
			pending += codes[at++];
		}
	}
	return at <= available ? at : 0;
}

void
bf_forget_names(BfKeyType *key_type)
{
	uint8_t *codes = key_type->codes;

	if (key_type->length > 0 && codes[0] == BF_KEY_ENCODED)
	{
		if (BF_TEXT_ENCODINGS >> codes[BF_ENCODED_AS] & 1)
			codes[BF_ENCODED_AS] = BF_AS_UTF8;
		return;
	}
	for (size_t at = 0; at < key_type->length; at++)
		if (bf_is_text_code(codes[at]))
			codes[at] = BF_KEY_TEXT;
		else if (codes[at] == BF_KEY_CITEXT)
			at += BF_FOLDING_BYTES;
		else if (codes[at] == BF_KEY_ROW)
			at++;
}

bool
bf_join_key_types(BfKeyType *into, const BfKeyType *from)
{
	BfKeyType a;
	BfKeyType b;

	if (bf_key_type_equal(into, from))
		return true;
	a = *into;
	b = *from;
	bf_forget_names(&a);
	bf_forget_names(&b);
	if (!bf_key_type_equal(&a, &b))
		return false;
	for (size_t at = 0; at < into->length; at++)
		if (into->codes[at] != from->codes[at])
			into->codes[at] = from->codes[0] == BF_KEY_ENCODED ? BF_AS_TEXT_OR_NAME
															   : BF_KEY_TEXT_OR_NAME;
	return true;
}
