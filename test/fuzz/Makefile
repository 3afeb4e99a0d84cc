# Builds each *_fuzz.c, with libFuzzer, the sanitizers and assertions, into build/fuzz.
out := ../../build/fuzz
flags := -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all

all: $(addprefix $(out)/,$(basename $(wildcard *_fuzz.c)))

$(out)/%_fuzz: %_fuzz.c exercise.c library
	clang -Wall -Werror -I../../src -DBF_ASSERTIONS $(flags) -fsanitize=fuzzer $< exercise.c $(out)/libcore.a -lm -o $@

library:
	$(MAKE) -C ../core OUT=$(out) CC=clang CFLAGS='$(flags) -fsanitize=fuzzer-no-link' library

.PHONY: all library
