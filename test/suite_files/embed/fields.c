/*
 * fields.c
 *		Reads a filter of 10.0.0.0/8 and 10.0.0.1, and prints what the C interface
 *		answers.
 */
#include "../../../src/embed/bloomfilter.h"

#include <stdio.h>

static void
print_batch(const BfView *view, const BfField keys[3])
{
	uint8_t answers[3];
	size_t read = bf_view_keys(view, keys, 3, answers);

	printf(" | %zu: %d%d%d", read, answers[0], answers[1], answers[2]);
}

int
main(void)
{
	static char bytes[1 << 20];
	const uint8_t network[] = {10, 0, 0, 0};
	const uint8_t host[] = {10, 0, 0, 1};
	BfField keys[] = {{BF_STRING_FIELD, 0, "10.0.0.0/8", 10},
					  {BF_BYTES_FIELD, 0, host, 4},
					  {BF_BYTES_FIELD, 0, network, 4}};
	const char *problem;
	BfView *view = bf_view_open(bytes, fread(bytes, 1, sizeof(bytes), stdin), &problem);

	if (view == NULL)
		return puts(problem);
	printf("%d %d %d %d %d", bf_view_inet(view, network, 4, 8),
		   bf_view_inet(view, host, 4, 32), bf_view_inet(view, network, 4, 32),
		   bf_view_inet(view, host, 4, 33), bf_view_bytea(view, host, 4));
	print_batch(view, keys);
	keys[1].form = BF_INTEGER_FIELD;
	print_batch(view, keys);
	bf_view_close(view);
	return 0;
}
