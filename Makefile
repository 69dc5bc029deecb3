# make            the command, the library and the plugins, in build/
# make deps       install the packages that building and testing need
# make run        run conf/demo.ini, and print the address at which to see it and play it
# make install    install in PREFIX (/usr/local), under any DESTDIR; `make uninstall` undoes it
# make dist       a source tarball, and `make deb` a Debian package, in build/
# make test       run the tests; ONLY=tests/kernel picks some by their path
# make check      format, lint, strict warnings, sanitizers; `make check-deps` installs its tools
# make coverage   run the tests, and count the lines that they run
# make soak       torment a real server for 20 minutes
# make shortage   have each request for memory fail in turn
# make limits     reach the limits that take gigabytes
# make bench      measure, beside baselines
# make manual     rewrite the tables of settings in the manual, from the descriptors
# make format     reformat the source

BUILD ?= build
CFLAGS ?= -O2 -g

# Several goals are made one after another, so that `make deps run` installs before it builds.
MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL)$(word 2,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
else ifneq ($(word 2,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wdouble-promotion
LANGUAGE := -std=c17 -D_GNU_SOURCE -Iabi
# Fused multiply-adds would make a plugin's floats depend on the compiler and the machine.
CODE := -pthread -fPIC -fvisibility=hidden -ffp-contract=off
PLUGIN_INCLUDES := -iquote plugins/common

SAY = $(if $(V),,@printf '  %-4s %s\n' $1 $@;)
COMPILE = $(call SAY,CC) $(CC) $(LANGUAGE) $(CODE) $(WARNINGS) $(LOCAL) $(CPPFLAGS) $(CFLAGS) $(EXTRA)
LINK = $(call SAY,LD) mkdir -p $(@D) && $(CC) -pthread $(CFLAGS) $(EXTRA) $(LDFLAGS) -o $@
KERNEL_LIBRARIES := -linih -ldl

defined = $(shell sed -n 's/^.define $1 "*\([^"]*\).*/\1/p' abi/orrery/$2)
SONAME := liborrery.so.$(call defined,ORR_ABI_MAJOR,base.h)
HEADERS := $(patsubst abi/%,%,$(wildcard abi/orrery/*.h abi/orrery/api/*.h))

FOLDERS := abi conf kernel plugins tests tools

objects = $(patsubst %.c,$(BUILD)/objects/%.o,$1)

# A folder that needs libraries lists them in its file `libraries`: on each line a name for
# pkg-config, and the Debian package. If one is missing, the folder is left out.
NEEDY_DIRS := $(dir $(wildcard plugins/*/*/libraries tools/*/libraries))
libraries = $(if $(filter $1,$(NEEDY_DIRS)),$(shell cut -d' ' -f1 $1libraries))
library_flags = $(if $(call libraries,$1),$(shell pkg-config --$2 $(call libraries,$1)))
missing = $(shell while read -r name package; do \
              pkg-config --exists $$name 2>/dev/null || echo $$package; done <$1libraries)
LEFT_OUT := $(strip $(foreach dir,$(NEEDY_DIRS),$(if $(call missing,$(dir)),$(dir))))
LIBRARY_PACKAGES := $(sort $(shell cut -d' ' -f2 /dev/null $(NEEDY_DIRS:=libraries)))

PLUGIN_DIRS := $(filter-out plugins/common/% $(LEFT_OUT),$(sort $(dir $(wildcard plugins/*/*/*.c))))
PLUGINS ?= $(notdir $(PLUGIN_DIRS:/=))

.PHONY: all run deps clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/orrery $(BUILD)/liborrery.a $(BUILD)/liborrery.so $(HEADERS:%=$(BUILD)/include/%) \
     $(PLUGINS:%=$(BUILD)/plugins/%.so)
	@$(foreach dir,$(LEFT_OUT),echo '$(notdir $(dir:/=)) is left out; it needs the package' \
	    '$(call missing,$(dir)), which `make deps` installs' >&2;) true

run: all
	$(BUILD)/orrery run conf/demo.ini --dev

clean:
	rm -rf $(BUILD)

deps:
	@tools/install-packages build-essential libinih-dev libcriterion-dev libjansson-dev pkgconf gdb \
	    openssl $(LIBRARY_PACKAGES)

$(BUILD)/objects/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

KERNEL_OBJECTS := $(call objects,$(wildcard kernel/*.c))
$(call objects,kernel/name.c): LOCAL := $(PLUGIN_INCLUDES) # for spelling.h

$(BUILD)/liborrery.a: $(KERNEL_OBJECTS)
	$(call SAY,AR) rm -f $@ && $(AR) rcs $@ $^

# The guard's signal handler stays installed, so the library is never unloaded.
$(BUILD)/$(SONAME): $(KERNEL_OBJECTS)
	$(LINK) -shared -Wl,-z,nodelete -Wl,-soname,$(SONAME) $^ $(KERNEL_LIBRARIES)

$(BUILD)/liborrery.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# Copies, so that plugins can be built against the build folder, wherever that is.
$(BUILD)/include/%.h: abi/%.h
	@mkdir -p $(@D) && cp $< $@

# $(call embed,TABLE,ROOT,PATTERNS) makes TABLE.o, of the files under ROOT whose names match. The
# folders are prerequisites too, so that a removed file is noticed.
define embed
$1_PATHS := $(sort $(filter-out %~,$(filter $3,$(shell find $2 -type f 2>/dev/null))))
$(BUILD)/objects/$1.o: $$($1_PATHS) $$(dir $$($1_PATHS)) tools/embed-files \
                       plugins/common/embedded.h Makefile
	@mkdir -p $$(@D) && tools/embed-files $1 $2 $$($1_PATHS) >$$(@:.o=.c)
	$$(COMPILE) $(PLUGIN_INCLUDES) -c $$(@:.o=.c) -o $$@
endef
$(eval $(call embed,template_files,tools/templates,%))
$(eval $(call embed,page_files,plugins/ops/inspector/page,%.html %.js %.css %.svg))
$(eval $(call embed,client_files,tools/client/js,%.js))
$(BUILD)/plugins/inspector.so: $(BUILD)/objects/page_files.o $(BUILD)/objects/client_files.o

# What the commands share. Each takes from it only the files that it uses.
TOOLS_LIBRARY := $(BUILD)/objects/libtools.a
TOOL_INCLUDES := -iquote tools/common $(PLUGIN_INCLUDES)
$(foreach name,common orrery replay token,$(BUILD)/objects/tools/$(name)/%.o): LOCAL := $(TOOL_INCLUDES)

$(TOOLS_LIBRARY): $(call objects,$(wildcard tools/common/*.c))
	$(call SAY,AR) rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/orrery: $(call objects,$(wildcard tools/orrery/*.c)) $(BUILD)/objects/template_files.o \
                 $(TOOLS_LIBRARY) $(BUILD)/liborrery.a
	@mkdir -p $(BUILD)/plugins
	$(LINK) $^ $(KERNEL_LIBRARIES)

# Every folder plugins/GROUP/NAME/ with C files in it becomes NAME.so.
$(BUILD)/objects/plugins/%.o: LOCAL := $(PLUGIN_INCLUDES)
define plugin_rule
$(BUILD)/plugins/$(notdir $(1:/=)).so: $(call objects,$(wildcard $1*.c))
	$$(LINK) -shared $$^ $$(call library_flags,$1,libs)
endef
$(foreach dir,$(PLUGIN_DIRS),$(eval $(call plugin_rule,$(dir))))

include tools/client/client.mk
include tools/replay/replay.mk
include tests/soak/soak.mk
include tests/shortage/shortage.mk
include tests/tests.mk
include tools/js/js.mk
include tools/bench/bench.mk
include tools/check.mk
include tools/manual/manual.mk
include tools/coverage.mk
include tools/install.mk
include tools/package/package.mk

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
