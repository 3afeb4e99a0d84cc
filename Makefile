EXTENSION = bloomfilter
MODULE_big = bloomfilter
install_script = bloomfilter--0.2.0.sql
update_script = bloomfilter--0.1.0--0.2.0.sql
DATA_built = $(install_script) $(update_script)

# Also right in a VPATH build.
root := $(patsubst %/,%,$(dir $(firstword $(MAKEFILE_LIST))))

source_folders := $(root)/src $(root)/src/* $(root)/src/*/*
OBJS := $(patsubst $(root)/%.c,%.o,$(sort $(wildcard $(source_folders:=/*.c))))
OBJS := $(filter-out src/embed/%,$(OBJS))
REGRESS := $(basename $(notdir $(sort $(wildcard $(root)/sql/*.sql))))
REGRESS_OPTS = --load-extension=bloomfilter --encoding=UTF8 --no-locale
ISOLATION := $(basename $(notdir $(sort $(wildcard $(root)/test/isolation/specs/*.spec))))
ISOLATION_OPTS = --inputdir=$(root)/test/isolation --load-extension=bloomfilter
EXTRA_CLEAN = build

# -O3 vectorises the kernels' loops.  Fused multiply-add would make sizes vary by processor.
CORE_CFLAGS = -O3 -ffp-contract=off

# These add to what the command line gives.
override PG_CPPFLAGS += -I$(root)/src
override PG_CFLAGS += $(CORE_CFLAGS) -fvisibility=hidden
override SHLIB_LINK += -lm

# The JIT compiler cannot inline functions that call hidden ones.
override with_llvm = no

# These install what is missing, PGXS too, so they must work without it.
STANDALONE = dist demo test psql bench lint lib install-lib wasm npm wheel interop

ifneq ($(filter $(STANDALONE),$(MAKECMDGOALS)),)

release := $(EXTENSION)-$(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(root)/$(EXTENSION).control)
export CORE_CFLAGS
.PHONY: $(STANDALONE)

with_join_filters = $(root)/test/with-cluster \
	env PGOPTIONS='-c session_preload_libraries=bloomfilter -c bloomfilter.enable_join_filters=on'

dist:
	mkdir -p $(root)/build
	git -C $(root) archive --prefix=$(release)/ -o build/$(release).zip HEAD
demo:
	@$(with_join_filters) psql -X -q -f $(root)/test/demo.sql
psql:
	@$(with_join_filters) psql
test:
	@$(root)/test/run $(SUITES)
bench:
	@$(root)/test/bench/run $(CASES)
lint:
	@$(root)/.ci/lint
lib install-lib wasm npm wheel:
	@$(root)/src/embed/build $@
interop:
	@$(root)/test/with-cluster $(root)/test/interop/run $(SYSTEMS)

else

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(install_script): $(sort $(wildcard $(root)/sql/install/*.sql))
$(update_script): $(sort $(wildcard $(root)/sql/update/*.sql)) \
	$(root)/sql/install/85-map.sql $(root)/sql/install/90-table.sql
$(DATA_built):
	cat $^ >$@

$(OBJS): $(wildcard $(source_folders:=/*.h))
$(shell mkdir -p $(sort $(dir $(OBJS))))

endif
