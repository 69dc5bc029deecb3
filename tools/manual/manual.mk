# The manual: every Markdown page of the tree.

PAGES = README.md $(sort $(filter-out tests/manual/%,$(shell find $(FOLDERS) -name '*.md')))

.PHONY: manual check-manual

manual: all
	@tools/manual/tables write $(BUILD)/orrery

# Most of the time goes in waiting for servers, so several pages are followed at once.
check-manual: export CHECKOUT := $(CURDIR)
check-manual: export BUILT := $(abspath $(BUILD))
check-manual: export INSTALLED_COPY := $(abspath $(BUILD))/manual/installed
check-manual: all $(JS)/node_modules/.package-lock.json
	@rm -rf $(BUILD)/manual && $(MAKE) -o all install PREFIX="$$INSTALLED_COPY" DESTDIR= >/dev/null
	@sed -n '/^.EX/,/^.EE/{s/^.EX/```sh/; s/^.EE/```/; s/\\(aq/\x27/g; s/\\-/-/g; p}' \
	    tools/orrery/orrery.1 >$(BUILD)/manual/orrery.1.md
	@printf '%s\n' $(PAGES) $(BUILD)/manual/orrery.1.md | \
	    xargs -P 4 -I PAGE tests/manual/follow PAGE $(BUILD)/manual/PAGE.reader
