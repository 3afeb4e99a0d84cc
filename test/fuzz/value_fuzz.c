/*
 * value_fuzz.c
 *		The validator of values.
 *
 * Each input is sealed first, or none would get past the checksum.
 */
#include "exercise.h"

#include "core/format.h"

#include <stdlib.h>

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t *sealed = memcpy(malloc(size + BF_SEAL_BYTES), data, size);
	BfFilter filter;

	bf_seal(sealed, size);
	if (bf_open_sealed(&filter, sealed, size + BF_SEAL_BYTES) == NULL)
		exercise(&filter);
	free(sealed);
	return 0;
}
