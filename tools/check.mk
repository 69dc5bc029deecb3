# `make check`. Each part is a goal of its own, and builds in a folder of its own.

SOURCES := $(sort $(shell find abi kernel plugins tests tools -name '*.[ch]' -o -name '*.cpp'))
LINTED ?= $(filter-out $(if $(HAS_ENTT),,tools/bench/entt.cpp),$(filter %.c %.cpp,$(SOURCES)))
CHECKS := format headers abi names boundaries js browser manual sanitize
LATE_CHECKS := threads fuzz determinism

.PHONY: check check-deps format pin-abi pin-names check-lint check-strict check-builds \
        $(addprefix check-,$(CHECKS) $(LATE_CHECKS))

run_checks = for part in $1; do echo "== $$part"; $(MAKE) check-$$part || { status=1; break; }; done

# What only needs the processor runs behind the tests, in the time that they spend waiting.
check:
	@$(if $(LEFT_OUT),echo 'libraries are missing for $(LEFT_OUT); run `make deps`' >&2; exit 1)
	+@mkdir -p $(BUILD); status=0; \
	(for goal in check-lint check-strict check-builds; do \
	    MAKEFLAGS= nice -n 19 make -s -k -j$$(nproc) BUILD=$(BUILD) $$goal || exit; \
	done) >$(BUILD)/behind.log 2>&1 & \
	$(call run_checks,$(CHECKS)); \
	echo "== lint, strict"; wait $$! || status=1; grep -v '^  [A-Z]* *$(BUILD)/' $(BUILD)/behind.log; \
	[ $$status != 0 ] || $(call run_checks,$(LATE_CHECKS)); exit $$status

check-deps: deps bench-deps
	@tools/install-packages clang clang-format clang-tidy libclang-rt-dev chromium curl jq
	@command -v promtool >/dev/null || tools/install-packages --no-service prometheus

format:
	@clang-format -i $(SOURCES)

check-format:
	@clang-format --dry-run -Werror $(SOURCES)

# Each header that is installed stands alone, as C11 and as C++17.
check-headers:
	@set -e; for header in $(filter abi/% tools/client/orrery/%,$(SOURCES)); do \
	    $(CC) -x c -std=c11 -Iabi -fsyntax-only $(WARNINGS) -Werror $$header; \
	    $(CXX) -x c++ -std=c++17 -Iabi -fsyntax-only -Wall -Wextra -Wpedantic -Werror $$header; \
	done

check-abi:
	@CC='$(CC)' tools/abi/pins check abi
	@CC='$(CC)' tools/abi/pins check tools/client abi

pin-abi:
	@CC='$(CC)' tools/abi/pins add abi
	@CC='$(CC)' tools/abi/pins add tools/client abi

check-names: all
	@tools/abi/names check $(BUILD)

pin-names: all
	@tools/abi/names add $(BUILD)

check-boundaries: all
	@tools/check-boundaries $(BUILD)

check-lint: $(LINTED:%=$(BUILD)/lint/%.ok)

# The analyzer spends its whole budget on each function that walks lists. A small part of the default,
# and less for tests, keeps the check to minutes. `make check-lint NODES=225000` looks deeper.
NODES ?= $(if $(filter tests/%,$<),1500,10000)
ANALYZER = -Xclang -analyzer-config -Xclang max-nodes=$(NODES)

# The tutorial has a Makefile of its own, with these.
$(BUILD)/lint/tools/tutorial/% $(BUILD)/objects/tools/tutorial/%: WARNINGS += -Wno-unused-parameter
$(BUILD)/objects/tools/tutorial/%: LOCAL := $(CLIENT_INCLUDES)

$(BUILD)/lint/%.cpp.ok: LANGUAGE := $(CPP_LANGUAGE)
$(BUILD)/lint/%.cpp.ok: WARNINGS := $(CPP_WARNINGS)
$(BUILD)/lint/%.ok: % $(filter %.h,$(SOURCES)) .clang-tidy
	$(call SAY,TIDY) mkdir -p $(@D) && clang-tidy --quiet $< -- \
	    $(LANGUAGE) $(WARNINGS) $(PLUGIN_INCLUDES) $(TEST_FLAGS) $(ANALYZER) >$@.log 2>&1 || \
	    { cat $@.log; exit 1; }
	@touch $@

# These test scripts and pages, in which a sanitizer sees nothing.
SCRIPT_TESTS := %/manual_test.c %/package_test.c %install_test.c
SANITIZED_TESTS := $(filter-out $(SCRIPT_TESTS),$(call only,*_test.c))
sanitized_in = $(foreach test,$(SANITIZED_TESTS),$(if $(filter $1,$(dir $(test))),$(test)))

# Lint gives clang's warnings, on everything. The sanitizers' build gives gcc's on the tests, and those
# that take an optimiser to find.
.PHONY: every-object
every-object: $(call objects,$(filter-out $(SANITIZED_TESTS),$(filter %.c,$(SOURCES)))) $(CPP_OBJECTS)

check-strict:
	@$(MAKE) BUILD=$(BUILD)/plain CC=gcc CXX=g++ CFLAGS=-O0 EXTRA=-Werror every-object

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

# Criterion exits with 0 after a leak, so reports go to files, and any such file fails the run. Each
# test is a process, which starts by registering all the others, so each folder gets its own runner.
REPORTS := $(abspath $(BUILD))/sanitize/reports
check-sanitize:
	@rm -rf $(REPORTS) && mkdir -p $(REPORTS)
	@status=0; \
	export ASAN_OPTIONS=log_path=$(REPORTS)/address UBSAN_OPTIONS=print_stacktrace=1; \
	for tests in $(foreach folder,$(sort $(dir $(SANITIZED_TESTS))),'$(strip $(call sanitized_in,$(folder)))'); do \
	    $(MAKE) BUILD=$(BUILD)/sanitize CC=gcc CXX=g++ CFLAGS='-O1 -g -fno-var-tracking -fno-omit-frame-pointer' \
	        EXTRA='$(SANITIZERS)' WARNINGS='$(WARNINGS) -Werror' ONLY="$$tests" \
	        TEST_CFLAGS='-g1 --param asan-globals=0' test-runner || status=1; \
	done; \
	for report in $(REPORTS)/*; do [ ! -e $$report ] || { cat $$report; status=1; }; done; \
	exit $$status

# Criterion does not start under ThreadSanitizer, so these are the plain programs.
FOR_THREADS = BUILD=$(BUILD)/threads CC=gcc CFLAGS='-O1 -g1' EXTRA=-fsanitize=thread \
              ONLY="$$(echo $$(find tests -name '*threads_main.c'))"
check-threads:
	@$(MAKE) $(FOR_THREADS) test-programs

# Of the plugins, it builds only those that the fuzzers load.
FOR_FUZZ = BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g1' PLUGINS='$(FUZZED_PLUGINS)' \
           EXTRA='$(SANITIZERS) -fsanitize=fuzzer-no-link'
check-fuzz:
	@$(MAKE) $(FOR_FUZZ) fuzz

SIMULATING := $(notdir $(wildcard $(addsuffix /*,$(addprefix plugins/,core services game adaptive))))

.PHONY: simulation simulations
simulation: $(BUILD)/orrery $(SIMULATING:%=$(BUILD)/plugins/%.so)

simulations:
	@$(MAKE) BUILD=$(BUILD)/gcc CC=gcc CFLAGS=-O3 EXTRA=-Werror simulation
	@$(MAKE) BUILD=$(BUILD)/clang CC=clang CFLAGS=-O2 EXTRA=-Werror simulation
	@$(MAKE) BUILD=$(BUILD)/plain CC=gcc CFLAGS=-O0 EXTRA=-Werror simulation

check-determinism: all simulations
	@tools/check-determinism $(BUILD) $(BUILD)/gcc $(BUILD)/clang $(BUILD)/plain

# All that the late checks run.
check-builds: simulations
	@$(MAKE) $(FOR_THREADS) programs
	@$(MAKE) $(FOR_FUZZ) fuzzers
