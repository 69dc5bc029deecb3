# `make install` and `make uninstall`. tools/common/home.c knows this layout too.

PREFIX ?= /usr/local

# Through the environment, so that the shell takes any character in them as it is.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

# Without what is left by building or playing the tutorial in place.
files_in = $(filter-out %~ %.so %/delve %.secret tools/tutorial/dungeon.journal%, \
               $(sort $(shell find $1 -name '.?*' -prune -o -type f -print)))
CONFIGS = $(filter-out %.md,$(call files_in,conf))

# The manual keeps the layout of the source, and comes with all that it links to and copies from.
LINKED = $(shell awk -f tools/manual/links.awk $(PAGES) | awk '$$3 ~ /^[a-z]/ { print $$3 }')
MANUAL = $(call files_in,$(wildcard $(PAGES) $(LINKED) conf plugins/game/arena tools/tutorial))

# $(call into,FOLDER,FILES) puts them side by side; $(call under,FOLDER,FILES,ROOT) keeps their paths.
into = $(addsuffix =$1,$2)
under = $(foreach file,$2,$3$(file)=$(patsubst %/,%,$(dir $1/$(file))))

# The command is last, so that it never lacks what it needs.
INSTALLED = $(call under,include,$(HEADERS) $(CLIENT_INCLUDED),$(BUILD)/include/) \
            $(call into,lib,$(addprefix $(BUILD)/,$(CLIENT_LIBRARIES) $(SONAME) liborrery.so liborrery.a)) \
            $(call into,lib/orrery/plugins,$(PLUGINS:%=$(BUILD)/plugins/%.so)) \
            $(call into,lib/pkgconfig,$(addprefix $(BUILD)/,orrery.pc $(CLIENT_PC))) \
            $(call under,share/orrery,$(CONFIGS)) \
            $(call into,share/orrery/js,$(wildcard tools/client/js/*.js) tools/client/js/package.json) \
            $(call under,share/doc/orrery,$(MANUAL)) \
            $(call into,share/man/man1,tools/orrery/orrery.1) \
            $(call into,share/bash-completion/completions,tools/orrery/completions/orrery) \
            $(call into,bin,$(addprefix $(BUILD)/,$(HELPERS) orrery))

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
