# Builds each NAME.c into the plugin NAME.so, and client/ into the program `delve`.

CFLAGS ?= -O2 -g -Wall -Wextra -Wno-unused-parameter
PLUGINS := $(patsubst %.c,%.so,$(wildcard *.c))

all: $(PLUGINS) delve

# Renamed into place, so that a server keeps the last build if this one fails.
%.so: %.c $(wildcard *.h)
	$(CC) $(CFLAGS) $(shell pkg-config --cflags orrery) -shared -fPIC $< -o $@.new
	@mv $@.new $@

delve: $(wildcard client/*.[ch]) protocol.h
	$(CC) $(CFLAGS) $(filter %.c,$^) $(shell pkg-config --cflags --libs orrery-client) \
	    -Wl,-rpath,$(shell pkg-config --variable=libdir orrery-client) -o $@

clean:
	rm -f $(PLUGINS) delve

.PHONY: all clean
