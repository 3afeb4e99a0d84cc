# The core without the server: `make lib` and `make wasm` at the top run these.
root := ../..
LIB := $(root)/build/lib
WASM := $(root)/build/wasm
CORE_CFLAGS ?= -O3 -ffp-contract=off
WASM_CC ?= clang --target=wasm32-wasi --sysroot=/usr

core_folders := $(addprefix $(root)/src/core/,. kinds kernels exchange)
sources := view.c $(wildcard $(core_folders:=/*.c))
headers := bloomfilter.h $(wildcard $(core_folders:=/*.h))
flags := -Wall -I$(root)/src $(CORE_CFLAGS)
vpath %.c $(core_folders)

.PHONY: lib wasm
lib: $(addprefix $(LIB)/,libbloomfilter.a bloomfilter.h check)
wasm: $(addprefix $(WASM)/,bloomfilter.wasm bloomfilter.mjs blocklist.html)

$(LIB)/%.o: %.c $(headers) | $(LIB)
	$(CC) $(flags) -fPIC $(CFLAGS) -c $< -o $@

$(LIB)/libbloomfilter.a: $(addprefix $(LIB)/,$(notdir $(sources:.c=.o)))
	rm -f $@
	$(AR) rcs $@ $^

$(LIB)/check: examples/check.c $(LIB)/libbloomfilter.a $(LIB)/bloomfilter.h
	$(CC) -Wall -O2 $(CFLAGS) $< -L$(LIB) -lbloomfilter -lm -o $@

# The system's include directory is searched last, for xxhash.h alone.
$(WASM)/bloomfilter.wasm: wasm.c $(sources) $(headers) | $(WASM)
	$(WASM_CC) $(flags) -idirafter /usr/include -flto -fno-unroll-loops -mexec-model=reactor \
		-mbulk-memory -mnontrapping-fptoint -msign-ext -Wl,--export-dynamic,--strip-all,--stack-first \
		$(filter %.c,$^) -o $@

$(LIB)/%.h: %.h | $(LIB)
	cp $< $@
$(WASM)/%.mjs: %.mjs | $(WASM)
	cp $< $@
$(WASM)/%.html: examples/%.html | $(WASM)
	cp $< $@
$(LIB) $(WASM):
	mkdir -p $@
