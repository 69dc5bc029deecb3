# The client library, and the programs behind `orrery bots` and `orrery token`. Each is left out if
# a library that it needs is missing.

OBJCOPY ?= objcopy

CLIENT_SOURCES := $(wildcard tools/client/*.c)
CLIENT_INCLUDES := -Itools/client $(TOOL_INCLUDES)
CLIENT_SONAME := liborrery-client.so.1
CLIENT_HEADERS := $(patsubst tools/client/%,%,$(wildcard tools/client/orrery/*.h))

unless_left_out = $(if $(filter tools/$1/,$(LEFT_OUT)),,$2)

CLIENT_INCLUDED := $(call unless_left_out,client,$(CLIENT_HEADERS))
CLIENT_LIBRARIES := $(call unless_left_out,client,$(CLIENT_SONAME) liborrery-client.so liborrery-client.a)
CLIENT_PC := $(call unless_left_out,client,orrery-client.pc)
HELPERS := $(foreach name,bots token replay,$(call unless_left_out,$(name),orrery-$(name)))

all: $(addprefix $(BUILD)/,$(CLIENT_INCLUDED:%=include/%) $(CLIENT_LIBRARIES) $(CLIENT_PC) $(HELPERS))

$(foreach name,client bots,$(BUILD)/objects/tools/$(name)/%.o): LOCAL := $(CLIENT_INCLUDES)

$(CLIENT_HEADERS:%=$(BUILD)/include/%): $(BUILD)/include/%: tools/client/%
	@mkdir -p $(@D) && cp $< $@

# One object, in which all but the interface is local, so that no name clashes with a game's.
$(BUILD)/objects/orrery-client.o: $(call objects,$(CLIENT_SOURCES))
	$(call SAY,LD) $(LD) -r $^ -o $@ && $(OBJCOPY) --localize-hidden $@

$(BUILD)/liborrery-client.a: $(BUILD)/objects/orrery-client.o
	$(call SAY,AR) rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/$(CLIENT_SONAME): $(call objects,$(CLIENT_SOURCES))
	$(LINK) -shared -Wl,-soname,$(CLIENT_SONAME) $^ $(call library_flags,tools/client/,libs)

$(BUILD)/liborrery-client.so: $(BUILD)/$(CLIENT_SONAME)
	@ln -sf $(CLIENT_SONAME) $@

$(BUILD)/orrery-client.pc: tools/client/orrery-client.pc.in abi/orrery/host.h Makefile
	$(call SAY,GEN) mkdir -p $(@D) && sed 's/@VERSION@/$(call defined,ORR_VERSION,host.h)/' $< >$@

$(BUILD)/orrery-bots: $(call objects,$(wildcard tools/bots/*.c)) $(TOOLS_LIBRARY) \
                      $(BUILD)/liborrery-client.a
	$(LINK) $^ $(call library_flags,tools/bots/,libs)

$(BUILD)/orrery-token: $(call objects,$(wildcard tools/token/*.c)) $(TOOLS_LIBRARY)
	$(LINK) $^ $(call library_flags,tools/token/,libs)
