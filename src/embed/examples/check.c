/*
 * check.c
 *		check FILE: prints the lines of its input that the filter may contain.
 *		The file holds the bytes of f::bytea, for a filter of text keys.
 */
#include "../bloomfilter.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

static int
fail(const char *subject, const char *problem)
{
	fprintf(stderr, "%s: %s\n", subject, problem);
	return EXIT_FAILURE;
}

static int
print_matches(const BfView *view)
{
	BfAnswer answer = BF_ABSENT;
	char *line = NULL;
	size_t room = 0;
	ssize_t length;

	while (answer != BF_WRONG_KEY_TYPE && (length = getline(&line, &room, stdin)) > 0)
	{
		length -= line[length - 1] == '\n';
		length -= length > 0 && line[length - 1] == '\r';
		answer = bf_view_text(view, line, (size_t) length);
		if (answer == BF_MAYBE)
			printf("%.*s\n", (int) length, line);
	}
	free(line);
	return answer == BF_WRONG_KEY_TYPE
			   ? fail("check", "The filter's keys are not text.")
			   : EXIT_SUCCESS;
}

int
main(int argc, char **argv)
{
	struct stat status;
	const char *problem;
	const void *bytes;
	BfView *view;
	int file;
	int result;

	if (argc != 2)
		return fail("usage", "check FILE <keys");
	if ((file = open(argv[1], O_RDONLY)) < 0 || fstat(file, &status) < 0 ||
		(bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)) ==
			MAP_FAILED)
	{
		perror(argv[1]);
		return EXIT_FAILURE;
	}

	view = bf_view_open(bytes, status.st_size, &problem);
	if (view == NULL)
		return fail(argv[1], problem);
	result = print_matches(view);
	bf_view_close(view);
	return result;
}
