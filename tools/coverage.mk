# `make coverage`: runs the tests on a build of its own, in which gcov counts the product's lines.

COVERED := $(BUILD)/coverage
LEAST_PERCENT := 90
GCOV ?= gcov

# gcov counts only some branches, and works out the rest. So an optimiser that merges lines, or a
# count that two threads race for, would show a line as run that never was.
COUNTING := --coverage -fprofile-update=atomic -O0

# A process saves its counts before it becomes another, and no library exports gcov's names.
COUNTING += -Dexecv=__gcov_execv -Wl,--exclude-libs,libgcov.a

$(BUILD)/objects/tests/%.o: override EXTRA := $(filter-out $(COUNTING),$(EXTRA))

# Each source that has been built, whether or not it has run. A deleted one leaves its notes behind.
COUNTED = $(wildcard $(patsubst %.c,$(COVERED)/objects/%.gcno, \
                         $(wildcard kernel/*.c plugins/*/*.c plugins/*/*/*.c tools/*/*.c)))

.PHONY: coverage coverage-table

coverage:
	@$(if $(LEFT_OUT),echo 'libraries are missing for $(LEFT_OUT); run `make deps`' >&2; exit 1)
	@[ ! -d $(COVERED) ] || find $(COVERED) -name '*.gcda' -delete
	@$(MAKE) BUILD=$(COVERED) CC=gcc CXX=g++ EXTRA='$(COUNTING)' TEST_CFLAGS=-DCOVERAGE test
	@$(MAKE) coverage-table

coverage-table:
	@$(GCOV) --stdout $(COUNTED) >$(COVERED)/lines.txt
	@awk -v least=$(LEAST_PERCENT) -v listing=$(COVERED)/not-run.txt -f tools/coverage.awk \
	    $(COVERED)/lines.txt
