/*
 * printed_golden_test.c
 *		Integers and uuids as text, against printf.
 */
#include "check.h"

#include "core/exchange/printed.h"

#include <stdio.h>

static bool
prints_integer(uint64_t value)
{
	uint8_t text[BF_PRINTED_BYTES];
	char expected[BF_PRINTED_BYTES];
	size_t length =
		(size_t) snprintf(expected, sizeof(expected), "%lld", (long long) value);

	return bf_print_integer((int64_t) value, text) == length &&
		   memcmp(text, expected, length) == 0;
}

static bool
prints_uuid(uint64_t seed)
{
	uint8_t uuid[16];
	uint8_t text[BF_PRINTED_BYTES];
	char expected[BF_PRINTED_BYTES];
	size_t length = 0;

	for (size_t i = 0; i < sizeof(uuid); i++)
	{
		uuid[i] = (uint8_t) bf_hash_next(seed, i);
		length +=
			(size_t) snprintf(expected + length, 4, "%s%02x",
							  i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", uuid[i]);
	}
	return bf_print_uuid(uuid, text) == length && memcmp(text, expected, length) == 0;
}

int
main(void)
{
	bool integers = prints_integer(INT64_MAX) && prints_integer((uint64_t) INT64_MIN);
	bool uuids = true;

	for (uint64_t power = 1; power <= INT64_MAX; power *= 10)
		integers &= prints_integer(power) && prints_integer(power - 1) &&
					prints_integer(-power);
	/* Every group of four digits, in both halves of a word. */
	for (uint64_t i = 0; i < 10000; i++)
	{
		integers &= prints_integer(i * 10001) && prints_integer(bf_mix(i) >> i % 64) &&
					prints_integer(-(bf_mix(i) >> i % 64));
		uuids &= prints_uuid(i);
	}
	check(integers, "integers are printed as by printf");
	check(uuids, "uuids are printed as by printf");
	return 0;
}
