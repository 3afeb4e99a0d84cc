# The core without the server: the targets of these names at the top run these.
root := ../..
LIB := $(root)/build/lib
WASM := $(root)/build/wasm
NPM := $(root)/build/npm
WHEEL := $(root)/build/wheel
PREFIX ?= /usr/local
PYTHON ?= python3
CORE_CFLAGS ?= -O3 -ffp-contract=off
WASM_CC ?= clang --target=wasm32-wasi --sysroot=/usr

core_folders := $(addprefix $(root)/src/core/,. kinds kernels exchange)
version := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(root)/bloomfilter.control)
shared := libbloomfilter.so.0
sources := view.c field.c $(wildcard $(core_folders:=/*.c))
headers := bloomfilter.h field.h $(wildcard $(core_folders:=/*.h))
flags := -Wall -I$(root)/src $(CORE_CFLAGS)
vpath %.c $(core_folders)

objects := $(addprefix $(LIB)/,$(notdir $(sources:.c=.o)))
fill_in = sed 's|@VERSION@|$(version)|; s|@PREFIX@|$(PREFIX)|' $(1) >$(2)

.PHONY: lib install-lib wasm npm wheel
lib: $(addprefix $(LIB)/,libbloomfilter.a $(shared) bloomfilter.h check)
	$(call fill_in,pg-bloomfilter.pc.in,$(LIB)/pg-bloomfilter.pc)
wasm: $(addprefix $(WASM)/,bloomfilter.wasm bloomfilter.mjs blocklist.html)

install-lib: lib
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/include $(LIB)/bloomfilter.h
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib $(LIB)/libbloomfilter.a $(LIB)/$(shared)
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib/pkgconfig $(LIB)/pg-bloomfilter.pc
	ln -sf $(shared) $(DESTDIR)$(PREFIX)/lib/libbloomfilter.so

npm: wasm
	rm -rf $(NPM)
	install -D -m 644 -t $(NPM) $(WASM)/bloomfilter.wasm $(WASM)/bloomfilter.mjs npm/bloomfilter.d.mts \
		npm/README.md $(root)/LICENSE
	$(call fill_in,npm/package.json.in,$(NPM)/package.json)

# The module keeps to Python's stable interface, so one wheel serves every version from 3.10 on.
from_python = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.$(1))')
wheel: tree = $(WHEEL)/tree
wheel: about = $(tree)/pg_bloomfilter-$(version).dist-info
wheel: $(LIB)/libbloomfilter.a
	rm -rf $(WHEEL)
	install -D -m 644 -t $(tree)/pg_bloomfilter $(addprefix python/,__init__.py _core.pyi py.typed)
	install -D -m 644 -t $(about) $(root)/LICENSE
	$(CC) $(flags) -isystem $(call from_python,get_path("include")) -fPIC -shared $(CFLAGS) python/core.c \
		$< -lm -s -Wl,--exclude-libs,ALL -o $(tree)/pg_bloomfilter/_core.abi3.so
	$(call fill_in,python/METADATA.in,$(about)/METADATA)
	printf 'Wheel-Version: 1.0\nGenerator: make\nRoot-Is-Purelib: false\nTag: cp310-abi3-%s\n' \
		$(subst -,_,$(call from_python,get_platform())) >$(about)/WHEEL
	$(PYTHON) -m wheel pack -d $(WHEEL) $(tree) >/dev/null
	rm -r $(tree)

$(LIB)/%.o: %.c $(headers) | $(LIB)
	$(CC) $(flags) -fPIC -fno-semantic-interposition $(CFLAGS) -c $< -o $@

$(LIB)/libbloomfilter.a: $(objects)
	rm -f $@
	$(AR) rcs $@ $^

# Only installing adds the name without a number, so that -lbloomfilter finds the archive here.
$(LIB)/$(shared): $(objects) exports.map
	$(CC) -shared $(LDFLAGS) -Wl,-soname,$(shared),--version-script,exports.map $(objects) -lm -o $@

$(LIB)/check: examples/check.c $(LIB)/libbloomfilter.a $(LIB)/bloomfilter.h
	$(CC) -Wall -O2 $(CFLAGS) $< -L$(LIB) -lbloomfilter -lm -o $@

# The system's include directory is searched last, for xxhash.h alone.
$(WASM)/bloomfilter.wasm: wasm.c $(sources) $(headers) | $(WASM)
	$(WASM_CC) $(flags) -idirafter /usr/include -flto -fno-unroll-loops -mexec-model=reactor \
		-mbulk-memory -mnontrapping-fptoint -msign-ext -Wl,--export-dynamic,--strip-all,--stack-first \
		$(filter %.c,$^) -o $@

$(LIB)/%.h: %.h | $(LIB)
	cp $< $@
$(WASM)/bloomfilter.mjs: $(WASM)/bloomfilter.wasm bloomfilter.mjs
	{ echo "const MODULE_BASE64 = '$$(base64 <$< | tr -d '\n')';"; cat bloomfilter.mjs; } >$@
$(WASM)/%.html: examples/%.html | $(WASM)
	cp $< $@
$(LIB) $(WASM):
	mkdir -p $@
