# `make check`. Each part is a goal of its own, and builds in a folder of its own.

SOURCES := $(sort $(shell find abi kernel plugins tests tools -name '*.[ch]' -o -name '*.cpp'))
LINTED ?= $(filter %.c %.cpp,$(SOURCES))
CHECKS := format headers abi boundaries js lint strict sanitize threads determinism

.PHONY: check check-deps format pin-abi $(CHECKS:%=check-%)

check:
	@$(if $(LEFT_OUT),echo 'libraries are missing for $(LEFT_OUT); run `make deps`' >&2; exit 1)
	@set -e; for part in $(CHECKS); do echo "== $$part"; $(MAKE) check-$$part; done

check-deps: deps js-deps
	@tools/install-packages clang clang-format clang-tidy libclang-rt-dev

format:
	@clang-format -i $(SOURCES)

check-format:
	@clang-format --dry-run -Werror $(SOURCES)

# Each header of the ABI stands alone, as C11 and as C++17.
check-headers:
	@set -e; for header in $(filter abi/%,$(SOURCES)); do \
	    $(CC) -x c -std=c11 -fsyntax-only $(WARNINGS) -Werror $$header; \
	    $(CXX) -x c++ -std=c++17 -fsyntax-only -Wall -Wextra -Wpedantic -Werror $$header; \
	done

check-abi:
	@CC='$(CC)' tools/abi/pins check abi

pin-abi:
	@CC='$(CC)' tools/abi/pins add abi

check-boundaries: all
	@tools/check-boundaries $(BUILD)

check-lint: $(LINTED:%=$(BUILD)/lint/%.ok)

# The analyzer spends its whole budget on each function that walks lists. A third of the default,
# and less for tests, keeps the check to minutes.
ANALYZER = -Xclang -analyzer-config -Xclang max-nodes=$(if $(filter tests/%,$<),15000,75000)

$(BUILD)/lint/%.cpp.ok: LANGUAGE := $(CPP_LANGUAGE)
$(BUILD)/lint/%.ok: % $(filter %.h,$(SOURCES)) .clang-tidy
	$(call SAY,TIDY) mkdir -p $(@D) && clang-tidy --quiet $< -- \
	    $(LANGUAGE) $(PLUGIN_INCLUDES) $(TEST_FLAGS) $(ANALYZER) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

.PHONY: every-object
every-object: $(call objects,$(filter %.c,$(SOURCES))) $(CPP_OBJECTS)

check-strict:
	@$(MAKE) BUILD=$(BUILD)/gcc CC=gcc CXX=g++ CFLAGS='-O3' EXTRA=-Werror every-object
	@$(MAKE) BUILD=$(BUILD)/clang CC=clang CXX=clang++ CFLAGS='-O2' EXTRA=-Werror every-object

# Criterion exits with 0 after a leak, so reports go to files, and any such file fails the run.
REPORTS := $(abspath $(BUILD))/sanitize/reports
check-sanitize:
	@rm -rf $(REPORTS) && mkdir -p $(REPORTS)
	@status=0; \
	ASAN_OPTIONS=log_path=$(REPORTS)/address UBSAN_OPTIONS=print_stacktrace=1 \
	$(MAKE) BUILD=$(BUILD)/sanitize CC=gcc CXX=g++ CFLAGS='-O1 -g -fno-omit-frame-pointer' \
	    EXTRA='-fsanitize=address,undefined -fno-sanitize-recover=all' test-runner || status=1; \
	for report in $(REPORTS)/*; do [ ! -e $$report ] || { cat $$report; status=1; }; done; \
	exit $$status

# Criterion does not start under ThreadSanitizer, so these are the plain programs.
check-threads:
	@$(MAKE) BUILD=$(BUILD)/threads CC=gcc CFLAGS='-O1 -g' EXTRA=-fsanitize=thread \
	    ONLY="$$(echo $$(find tests -name '*threads_main.c'))" test-programs

check-determinism: all
	@$(MAKE) BUILD=$(BUILD)/gcc CC=gcc CFLAGS='-O3' EXTRA=-Werror all
	@$(MAKE) BUILD=$(BUILD)/clang CC=clang CFLAGS='-O2' EXTRA=-Werror all
	@$(MAKE) BUILD=$(BUILD)/plain CC=clang CFLAGS='-O0' all
	@tools/check-determinism $(BUILD) $(BUILD)/gcc $(BUILD)/clang $(BUILD)/plain
