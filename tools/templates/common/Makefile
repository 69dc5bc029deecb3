# make                          build @NAME@.so from the C files in this folder
# make test                     run its test
# make ORRERY=/path/to/orrery   build against another Orrery

NAME := @NAME@
CFLAGS ?= -O2
LDLIBS ?= -lm

# The command that wrote this file or, if that has gone, the one on PATH.
ORRERY ?= $(shell command -v @ORRERY@ || echo orrery)

quote = '$(subst ','\'',$1)'
path = $(call quote,$(or $(shell $(call quote,$(ORRERY)) path $1),$(error \
    cannot run $(ORRERY); put orrery on PATH, or use make ORRERY=/path/to/orrery)))

# Fused multiply-adds would make floats, and so the state hash, depend on the machine.
COMPILE = $(CC) -std=gnu17 -g -Wall -Wextra -Wshadow -fPIC -fvisibility=hidden -ffp-contract=off \
    -I$(call path,headers) $(CPPFLAGS) $(CFLAGS)
OBJECTS := $(patsubst %.c,.build/%.o,$(filter-out $(NAME)_test.c,$(wildcard *.c)))

.PHONY: test clean always

# Renamed into place, so a server sees the whole file, and keeps the last one if the link fails.
$(NAME).so: $(OBJECTS) .build/options
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--no-undefined $(OBJECTS) $(LDLIBS) -o .build/linking
	@mv -f .build/linking $@

test: $(NAME).so .build/test
	@.build/test $(call path,plugins)

clean:
	rm -rf .build $(NAME).so

.build/%.o: %.c .build/options Makefile
	$(COMPILE) -MMD -MP -c $< -o $@

.build/test: .build/$(NAME)_test.o
	$(CC) $(CFLAGS) $(LDFLAGS) $< -L$(call path,library) -lorrery \
	    -Xlinker -rpath -Xlinker $(call path,library) -o $@

# Rewritten only when it would differ, so another Orrery or another flag rebuilds everything.
.build/options: always
	@mkdir -p .build
	@printf '%s\n' $(COMPILE) $(LDFLAGS) $(LDLIBS) $(OBJECTS) >$@.new
	@cmp -s $@.new $@ || mv $@.new $@

-include $(wildcard .build/*.d)
