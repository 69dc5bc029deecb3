# `make bench`. ROWS="frame tick" picks some of the table, and ARGS=--json prints it as JSON.

BENCH_MAP ?= ../shared/maps/Berlin_0_1024.map
BENCH_PEERS := $(addprefix $(JS)/,$(wildcard tools/bench/*.mjs))

$(BUILD)/objects/tools/bench/%.o: LOCAL := $(CLIENT_INCLUDES)

$(BUILD)/town/town.so: $(call objects,tools/bench/town.c)
	$(LINK) -shared $^

$(BUILD)/bench: $(call objects,$(filter-out %/town.c,$(wildcard tools/bench/*.c))) \
                $(BUILD)/liborrery.a $(BUILD)/liborrery-client.a
	$(LINK) $^ $(KERNEL_LIBRARIES) $(call library_flags,tools/client/,libs) -lm

# EnTT is a baseline only. It is built for this very CPU, and whatever needs it is skipped without it.
ENTT ?= $(BUILD)/entt/include
HAS_ENTT := $(wildcard $(ENTT)/entt/entt.hpp)

$(BUILD)/lint/tools/bench/entt.cpp.ok: TEST_FLAGS := -isystem $(ENTT)

$(BUILD)/bench-entt: tools/bench/entt.cpp
	$(call SAY,CXX) $(CXX) $(CPP_LANGUAGE) $(CPP_WARNINGS) -isystem $(ENTT) -O3 -march=native -DNDEBUG $< -o $@

.PHONY: bench bench-deps bench-programs

bench-deps: js-deps
	@[ -n '$(HAS_ENTT)' ] || micromamba create -q -y -p $(abspath $(BUILD))/entt --override-channels \
	    -c conda-forge --no-deps entt=3.16 || \
	    echo 'EnTT is left out; install micromamba, or name its headers with ENTT=DIR' >&2

bench-programs: all $(BUILD)/bench $(BUILD)/town/town.so $(BENCH_PEERS) $(if $(HAS_ENTT),$(BUILD)/bench-entt) \
                $(if $(filter graph views,$(or $(ROWS),graph)),$(JS)/node_modules/.package-lock.json)

bench:
	@$(MAKE) bench-programs >&2
	@$(BUILD)/bench $(BUILD)/plugins tools/bench $(BENCH_MAP) $(JS)/tools/bench $(ARGS) $(ROWS)
