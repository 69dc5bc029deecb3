# `make dist` and `make deb`, and `make check-packages`, which tries both as a user would.

VERSION = $(call defined,ORR_VERSION,host.h)

# The time of every file in a package: the last commit's, which a tarball keeps on its Makefile.
dist deb: export SOURCE_DATE_EPOCH ?= \
    $(shell [ -e .git ] && git log -1 --format=%ct 2>/dev/null || stat -c %Y Makefile)

.PHONY: dist deb check-packages

dist:
	@tools/package/dist orrery-$(VERSION) $(BUILD)

deb: all
	@$(if $(LEFT_OUT),echo 'libraries are missing for $(LEFT_OUT); run `make deps`' >&2; exit 1)
	@rm -rf $(BUILD)/deb
	@$(MAKE) -o all install DESTDIR=$(abspath $(BUILD))/deb/debian/orrery PREFIX=/usr >/dev/null
	@tools/package/deb $(VERSION) $(BUILD)/deb $(BUILD)

check-packages: all js-deps
	@tools/install-packages git man-db curl jq
	@tests/package/check $(abspath $(BUILD))
