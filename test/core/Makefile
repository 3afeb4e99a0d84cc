# Builds each *_test.c, with the core, into $(OUT).
root := ../..
OUT ?= $(root)/build/core
CORE_CFLAGS ?= -O3 -ffp-contract=off
# Benchmarks set this to nothing.
ASSERTIONS = -DBF_ASSERTIONS
compile = $(CC) -Wall -Werror -I$(root)/src $(CORE_CFLAGS) $(ASSERTIONS) $(CFLAGS)

core_folders := $(wildcard $(root)/src/core/ $(root)/src/core/*/)
sources := check.c $(wildcard $(core_folders:=*.c))
objects := $(addprefix $(OUT)/,$(notdir $(sources:.c=.o)))
programs := $(addprefix $(OUT)/,$(basename $(wildcard *_test.c)))
vpath %.c $(core_folders)

all: $(programs)
library: $(OUT)/libcore.a

$(OUT)/libcore.a: $(objects)
	$(AR) rcs $@ $^

$(OUT)/%_test: $(OUT)/%_test.o $(objects)
	$(CC) $(CFLAGS) $^ -lm -o $@

$(OUT)/%.o: %.c $(wildcard *.h $(core_folders:=*.h)) $(OUT)/flags.txt
	$(compile) -c $< -o $@

# This file changes when the flags do, so that objects with other flags are built again.
$(OUT)/flags.txt: always
	@mkdir -p $(OUT)
	@echo '$(compile)' | cmp -s - $@ || echo '$(compile)' >$@

.PHONY: all library always
.SECONDARY:
