# Builds each NAME.c into the plugin NAME.so, and client/ into the program `delve`.

CFLAGS ?= -O2 -g -Wall -Wextra -Wno-unused-parameter
PLUGINS := $(patsubst %.c,%.so,$(wildcard *.c))

# $(call package,--cflags orrery) asks pkg-config, and stops if it has no answer.
package = $(shell pkg-config $1 2>/dev/null)$(if $(filter 0,$(.SHELLSTATUS)),,$(error \
          pkg-config cannot find Orrery; install it, or set PKG_CONFIG_PATH to PREFIX/lib/pkgconfig))

all: $(PLUGINS) delve

# Renamed into place, so that a server keeps the last build if this one fails.
%.so: %.c $(wildcard *.h)
	$(CC) $(CFLAGS) $(call package,--cflags orrery) -shared -fPIC $< -o $@.new
	@mv $@.new $@

delve: $(wildcard client/*.[ch]) protocol.h
	$(CC) $(CFLAGS) $(filter %.c,$^) $(call package,--cflags --libs orrery-client) \
	    -Wl,-rpath,$(call package,--variable=libdir orrery-client) -o $@

clean:
	rm -f $(PLUGINS) delve

.PHONY: all clean
