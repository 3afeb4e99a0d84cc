/*
 * format_test.c
 *		The validator, on every truncation and every changed bit of a filter.
 */
#include "check.h"

#include "core/format.h"

#include <stdlib.h>

/* On a copy of exactly this size, so that a sanitizer sees any read past it. */
static bool
is_accepted(const uint8_t *bytes, size_t size)
{
	uint8_t *copy = memcpy(test_host.alloc(NULL, size), bytes, size);
	BfFilter filter;
	bool accepted = bf_open_sealed(&filter, copy, size) == NULL;

	if (accepted)
	{
		count_matches(&filter, (Keys){0, 1, 100});
		bf_measure(&filter);
	}
	free(copy);
	return accepted;
}

static void
check_kind(const BfKind *kind)
{
	Keys keys = {0, 1, 300};
	BfFilter filter;
	BfFilter opened;
	uint8_t *bytes;
	size_t size;
	size_t accepted = 0;

	create_filter(&filter, kind, 0.01, 10);
	add_keys(&filter, keys);
	size = bf_image_size(&filter) + BF_SEAL_BYTES;
	bytes = test_host.alloc(NULL, size + 1);
	bf_write_image(&filter, bytes);
	bf_seal(bytes, size - BF_SEAL_BYTES);
	check(filter.layer_count > 1 && bf_open_sealed(&opened, bytes, size) == NULL &&
			  image_digest(&opened) == image_digest(&filter) &&
			  count_matches(&opened, keys) == keys.count,
		  "a grown %s filter opens as it was written", kind->name);

	for (size_t length = 0; length <= size + 1; length++)
		accepted += is_accepted(bytes, length);
	check(accepted == 1, "a %s filter is refused at every other length", kind->name);

	accepted = 0;
	for (size_t bit = 0; bit < 8 * size; bit++)
	{
		bytes[bit / 8] ^= 1 << (bit % 8);
		accepted += is_accepted(bytes, size);
		bytes[bit / 8] ^= 1 << (bit % 8);
	}
	check(accepted == 0, "a %s filter is refused with any bit changed", kind->name);

	/* With a right checksum, a wrong size must still be seen. */
	accepted = 0;
	for (size_t bit = 0; bit < 8 * bf_head_size(&filter); bit++)
	{
		size_t byte = bit / 8;
		bool in_size = byte >= BF_HEADER_BYTES && byte < bf_head_size(&filter) - 1 &&
					   (byte - BF_HEADER_BYTES) % BF_ENTRY_BYTES < 8;

		bytes[byte] ^= 1 << (bit % 8);
		bf_seal(bytes, size - BF_SEAL_BYTES);
		accepted += is_accepted(bytes, size) && in_size;
		bytes[byte] ^= 1 << (bit % 8);
	}
	check(accepted == 0, "a resealed %s filter is refused with a wrong layer size",
		  kind->name);
	free(bytes);
	bf_release(&filter, &test_host);
}

int
main(void)
{
	check_kind(&bf_blocked_kind);
	check_kind(&bf_classic_kind);
	return 0;
}
