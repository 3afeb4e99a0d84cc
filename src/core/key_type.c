/*
 * key_type.c
 *		Walking a stored key type.
 */
#include "core/key_type.h"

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
