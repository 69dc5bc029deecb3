# `make bench`. ROWS=frame picks some of: frame, columns, tick, crowd, swap, migrate, recover.

BENCH_MAP ?= ../shared/maps/Berlin_0_1024.map

$(BUILD)/bench: $(call objects,$(wildcard tools/bench/*.c)) $(BUILD)/liborrery.a
	$(LINK) $^ $(KERNEL_LIBRARIES)

.PHONY: bench
bench: all $(BUILD)/bench
	@$(BUILD)/bench $(BUILD)/plugins tools/bench/tick.ini $(BENCH_MAP) $(ROWS)
