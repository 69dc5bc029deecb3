# `make install` and `make uninstall`. tools/common/home.c knows this layout too.

PREFIX ?= /usr/local

# Through the environment, so that the shell takes any character in them as it is.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

CONFIGS := $(sort $(shell find conf -name '*.ini' -o -name '*.map'))
JS_CLIENT := $(wildcard tools/client/js/*.js) tools/client/js/package.json

# SOURCE=PLACE for each file. The command is last, so that it never lacks what it needs.
INSTALLED := $(foreach file,$(HEADERS) $(CLIENT_INCLUDED),$(BUILD)/include/$(file)=include/$(file)) \
             $(foreach file,$(CLIENT_LIBRARIES),$(BUILD)/$(file)=lib/$(file)) \
             $(foreach file,$(SONAME) liborrery.so liborrery.a,$(BUILD)/$(file)=lib/$(file)) \
             $(foreach file,$(PLUGINS:%=plugins/%.so),$(BUILD)/$(file)=lib/orrery/$(file)) \
             $(foreach file,$(CONFIGS),$(file)=share/orrery/$(file)) \
             $(foreach file,$(JS_CLIENT),$(file)=share/orrery/js/$(notdir $(file))) \
             $(foreach file,orrery.pc $(CLIENT_PC),$(BUILD)/$(file)=lib/pkgconfig/$(file)) \
             $(foreach file,$(HELPERS) orrery,$(BUILD)/$(file)=bin/$(file))

.PHONY: install uninstall

# Made with the rest, so that `sudo make install` writes nothing in the build folder.
all: $(BUILD)/orrery.pc

$(BUILD)/orrery.pc: tools/orrery.pc.in abi/orrery/host.h Makefile
	$(call SAY,GEN) mkdir -p $(@D) && sed -e 's/@VERSION@/$(call defined,ORR_VERSION,host.h)/' \
	    -e 's/@LIBRARIES@/$(KERNEL_LIBRARIES)/' $< >$@

install: all
	@tools/install-files add $(INSTALLED)

uninstall:
	@tools/install-files remove
