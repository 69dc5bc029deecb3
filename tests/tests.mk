# NAME_test.c     Criterion tests, all linked into one runner
# NAME_main.c     a plain program, for what cannot run under Criterion; it passes by exiting with 0
# NAME_browser.mjs tests in Chromium, for `make check-browser`
# NAME_fuzz.c     a libFuzzer target; support/fuzz.h is for those that read files
# fixtures/NAME.c a plugin that the tests load, built as $(BUILD)/tests/fixtures/NAME.so
# fixtures/NAME.cpp the same in C++, and built again with -DEDITION=2 as NAME-2.so

ONLY ?= tests
only = $(sort $(shell find tests -name '$1' \( $(ONLY:%=-path '%*' -o) -false \)))

$(if $(call only,*.c)$(call only,*.mjs),,$(error no test's path starts with $(ONLY)))

TEST_FLAGS := -iquote tests/support -iquote . $(CLIENT_INCLUDES) -DSOURCE_DIR='"$(CURDIR)"' \
              -DBUILD_DIR='"$(abspath $(BUILD))"' -DCOMPILER='"$(CC) $(EXTRA)"'
TEST_PROGRAMS := $(patsubst %_main.c,$(BUILD)/%,$(call only,*_main.c))
FIXTURES := $(wildcard tests/*/fixtures/*.c)
CPP_FIXTURES := $(wildcard tests/*/fixtures/*.cpp)
CPP_OBJECTS := $(foreach end,.o -2.o,$(CPP_FIXTURES:%.cpp=$(BUILD)/objects/%$(end)))
FIXTURE_FILES := $(patsubst %.o,$(BUILD)/tests/fixtures/%.so,$(notdir $(FIXTURES:.c=.o) $(CPP_OBJECTS)))

CPP_LANGUAGE := -std=c++17 -Iabi
CPP_WARNINGS := -Wall -Wextra -Wshadow -Wconversion
COMPILE_CPP = $(call SAY,CXX) mkdir -p $(@D) && $(CXX) $(CPP_LANGUAGE) $(CODE) $(CPP_WARNINGS) \
              $(CPPFLAGS) $(CFLAGS) $(EXTRA) -MMD -MP -c $< -o $@

$(BUILD)/objects/tests/%.o: LOCAL := $(TEST_FLAGS)

# Criterion's assertions take three times as long to compile with any optimisation.
$(BUILD)/objects/tests/%_test.o: override CFLAGS += -O0 $(TEST_CFLAGS)

define fixture_rule
$(BUILD)/tests/fixtures/$(notdir $(1:.c=.so)): $(call objects,$1)
	$$(LINK) -shared $$^
endef
$(foreach fixture,$(FIXTURES),$(eval $(call fixture_rule,$(fixture))))

$(BUILD)/objects/%.o: %.cpp Makefile
	$(COMPILE_CPP)

$(BUILD)/objects/%-2.o: %.cpp Makefile
	$(COMPILE_CPP) -DEDITION=2

define cpp_fixture_rule
$(BUILD)/tests/fixtures/$(notdir $(1:.o=.so)): $1
	$$(LINK) -shared $$^ -lstdc++
endef
$(foreach object,$(CPP_OBJECTS),$(eval $(call cpp_fixture_rule,$(object))))

$(BUILD)/tests/%: $(BUILD)/objects/tests/%_main.o $(BUILD)/liborrery.a
	$(LINK) $^ $(KERNEL_LIBRARIES)

.PHONY: test test-runner programs test-programs $(BUILD)/tests/runner

SUPPORT := $(filter-out %/fuzz.c,$(wildcard tests/support/*.c))

$(BUILD)/tests/runner: $(call objects,$(call only,*_test.c) $(SUPPORT)) \
                       $(call objects,$(wildcard tools/client/udp.c tools/bots/websocket.c)) \
                       $(BUILD)/liborrery-client.a $(BUILD)/liborrery.a
	$(LINK) $^ $(KERNEL_LIBRARIES) $(call library_flags,tools/bots/,libs) -lcriterion -ljansson -lm \
	    -lsqlite3

programs: all $(TEST_PROGRAMS)

test-programs: programs
	@set -e; for program in $(TEST_PROGRAMS); do echo "  RUN  $$program"; $$program; done

# Many tests mostly wait, for a socket or a file.
test-runner: all $(BUILD)/tests/runner $(FIXTURE_FILES)
	@rm -rf $(BUILD)/tests/scratch && mkdir -p $(BUILD)/tests/scratch
	$(BUILD)/tests/runner --jobs $(shell expr 2 \* $$(nproc)) $(ARGS)

$(BUILD)/tests/limits: $(call objects,tests/limits.c tests/support/rig.c tests/support/scratch.c) \
                       $(BUILD)/liborrery.a
	$(LINK) $^ $(KERNEL_LIBRARIES) -lcriterion

.PHONY: limits
limits: all $(BUILD)/tests/limits
	@mkdir -p $(BUILD)/tests/scratch
	$(BUILD)/tests/limits --jobs 1 $(ARGS)

FUZZERS := $(patsubst %.c,$(BUILD)/%,$(call only,*_fuzz.c))
FUZZ_SECONDS ?= 1

# A short run builds only the plugins that it cannot do without.
FUZZED_PLUGINS = $(if $(filter 1,$(FUZZ_SECONDS)),world level nav jobs hob flow net replication \
                     control journal,$(PLUGINS))

# libFuzzer cannot let go of code that it measures, and these are unloaded again and again.
FUZZ_FIXTURES := $(BUILD)/tests/fixtures/abacus.so $(BUILD)/tests/fixtures/cabinet.so
ifneq ($(findstring fuzzer,$(EXTRA)),)
$(FUZZ_FIXTURES) $(call objects,$(FIXTURES)): override EXTRA :=
endif

FILE_FUZZERS := $(patsubst %.c,$(BUILD)/%,$(shell grep -l '"fuzz.h"' /dev/null $(call only,*_fuzz.c)))
$(FILE_FUZZERS): $(call objects,tests/support/fuzz.c)
$(BUILD)/tests/plugins/ops/journal_fuzz: $(call objects,$(filter-out %/main.c,$(REPLAY_SOURCES)))

$(FUZZERS): $(BUILD)/%: $(BUILD)/objects/%.o $(TOOLS_LIBRARY) $(BUILD)/liborrery-client.a \
            $(BUILD)/liborrery.a
	$(LINK) -fsanitize=fuzzer $(filter %.o,$^) $(filter %.a,$^) $(KERNEL_LIBRARIES) \
	    $(call library_flags,tools/client/,libs) $(call library_flags,tools/replay/,libs)

.PHONY: fuzz fuzzers $(FUZZERS:=.run)
fuzzers: $(FUZZERS) $(PLUGINS:%=$(BUILD)/plugins/%.so) $(FUZZ_FIXTURES)
fuzz: $(FUZZERS:=.run)

# What a run finds stays in the corpus, for the next.
$(FUZZERS:=.run): %.run: % $(PLUGINS:%=$(BUILD)/plugins/%.so) $(FUZZ_FIXTURES)
	$(call SAY,FUZZ) mkdir -p $*.corpus && $* -seed=1 -max_total_time=$(FUZZ_SECONDS) -timeout=30 \
	    -artifact_prefix=$(abspath $*). $*.corpus >$*.log 2>&1 || { tail -n 60 $*.log; exit 1; }

test:
	@$(MAKE) test-programs
	@$(MAKE) test-runner
