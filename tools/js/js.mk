# JavaScript is checked and run from copies in $(JS), beside its packages, so that the checkout needs
# no node_modules. The copies have the paths of their originals.

JS := $(BUILD)/js
JS_SOURCES := $(sort $(shell find plugins tests tools -name '*.js' -o -name '*.mjs'))

BROWSER_TESTS = $(call only,*_browser.mjs)

.PHONY: js-deps js-copies check-js check-browser bench-drawing

js-deps:
	@command -v npm >/dev/null || tools/install-packages nodejs npm

$(JS)/node_modules/.package-lock.json: tools/js/package.json tools/js/package-lock.json
	@command -v npm >/dev/null || { echo 'npm is missing; `make js-deps` installs it' >&2; exit 1; }
	$(call SAY,NPM) mkdir -p $(JS) && cp $^ $(JS) && cd $(JS) && npm ci --ignore-scripts --loglevel=error >/dev/null

$(JS)/%js: %js
	@mkdir -p $(@D) && cp $< $@

js-copies: $(JS)/node_modules/.package-lock.json
	@rm -rf $(addprefix $(JS)/,plugins tests tools) && cp --parents $(JS_SOURCES) $(JS)

check-js: js-copies
	@cp tools/js/eslint.config.mjs tools/js/tsconfig.json $(JS)
	@cd $(JS) && node_modules/.bin/eslint --max-warnings 0 $(JS_SOURCES) && node_modules/.bin/tsc

check-browser: all js-copies
	@BUILD_DIR=$(abspath $(BUILD)) SOURCE_DIR=$(CURDIR) CC='$(CC)' node --test $(BROWSER_TESTS:%=$(JS)/%)

bench-drawing: all js-copies
	@BUILD_DIR=$(abspath $(BUILD)) SOURCE_DIR=$(CURDIR) node $(JS)/tools/bench/drawing.mjs $(BENCH_MAP)
