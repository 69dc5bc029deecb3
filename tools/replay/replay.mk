# The program behind `orrery replay`. It reads a journal with the plugin's own code.

REPLAY_SOURCES := $(wildcard tools/replay/*.c) $(HELPER_SOURCES) plugins/ops/control/value.c \
                  $(addprefix plugins/ops/journal/,archive.c builds.c row.c) \
                  $(addprefix tools/orrery/,difference.c home.c sight.c status_line.c)

$(BUILD)/orrery-replay: $(call objects,$(REPLAY_SOURCES)) $(BUILD)/liborrery.a
	$(LINK) $^ $(KERNEL_LIBRARIES) $(call library_flags,tools/replay/,libs)
