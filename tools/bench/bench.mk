# `make bench`. ROWS=frame picks some of: frame, columns, tick, crowd, swap, migrate, recover, graph,
# sizes, physics, views, bots, journal, inspector.

BENCH_MAP ?= ../shared/maps/Berlin_0_1024.map
BENCH_PEERS := $(addprefix $(JS)/,$(wildcard tools/bench/*.mjs))

$(BUILD)/objects/tools/bench/%.o: LOCAL := $(CLIENT_INCLUDES)

$(BUILD)/town/town.so: $(call objects,tools/bench/town.c)
	$(LINK) -shared $^

$(BUILD)/bench: $(call objects,$(filter-out %/town.c,$(wildcard tools/bench/*.c))) \
                $(BUILD)/liborrery.a $(BUILD)/liborrery-client.a
	$(LINK) $^ $(KERNEL_LIBRARIES) $(call library_flags,tools/client/,libs) -lm

.PHONY: bench
bench: all $(BUILD)/bench $(BUILD)/town/town.so $(BENCH_PEERS) \
       $(if $(filter graph views,$(or $(ROWS),graph)),$(JS)/node_modules/.package-lock.json)
	@$(BUILD)/bench $(BUILD)/plugins tools/bench $(BENCH_MAP) $(JS)/tools/bench $(ROWS)
