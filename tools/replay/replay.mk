# The program behind `orrery replay`. It reads a journal with the plugin's own code.

REPLAY_SOURCES := $(wildcard tools/replay/*.c) $(addprefix plugins/ops/journal/,archive.c builds.c row.c)

$(BUILD)/orrery-replay: $(call objects,$(REPLAY_SOURCES)) $(TOOLS_LIBRARY) $(BUILD)/liborrery.a
	$(LINK) $^ $(KERNEL_LIBRARIES) $(call library_flags,tools/replay/,libs)
