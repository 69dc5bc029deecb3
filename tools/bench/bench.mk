# `make bench`. ROWS=frame picks some of: frame, columns, tick, crowd, swap, migrate, recover, graph,
# sizes, physics.

BENCH_MAP ?= ../shared/maps/Berlin_0_1024.map
BENCH_PEERS := $(JS)/tools/bench/peers.mjs

$(BUILD)/bench: $(call objects,$(wildcard tools/bench/*.c)) $(BUILD)/liborrery.a
	$(LINK) $^ $(KERNEL_LIBRARIES) -lm

.PHONY: bench
bench: all $(BUILD)/bench $(BENCH_PEERS) \
       $(if $(filter graph,$(or $(ROWS),graph)),$(JS)/node_modules/.package-lock.json)
	@$(BUILD)/bench $(BUILD)/plugins tools/bench/tick.ini $(BENCH_MAP) $(BENCH_PEERS) $(ROWS)
