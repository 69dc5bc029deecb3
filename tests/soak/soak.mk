# `make soak`, and the builds of each plugin that it swaps in; see variant.c.

SOAK_SECONDS ?= 1200
SOAK_SEED ?= 1

VARIANTS := $(BUILD)/tests/variants
SWAPPABLE_DIRS := $(filter-out $(addprefix plugins/,ops/% net/net/ net/enet/ net/websocket/),$(PLUGIN_DIRS))
variants = $(patsubst %,$(VARIANTS)/$1/%.so,$(notdir $(SWAPPABLE_DIRS:/=)) pedlar)

$(VARIANTS)/%.o: tests/soak/variant.c $(HEADERS:%=abi/%)
	@mkdir -p $(@D)
	$(COMPILE) -DVARIANT=$* -c $< -o $@

$(BUILD)/objects/tests/soak/pedlar-2.o: tests/soak/pedlar.c $(HEADERS:%=abi/%)
	@mkdir -p $(@D)
	$(COMPILE) -DRESHAPED -c $< -o $@

$(VARIANTS)/plain/pedlar.so: $(BUILD)/objects/tests/soak/pedlar.o
	$(LINK) -shared $^

# $(call variant_rule,NAME,OBJECTS)
define variant_rule
$(VARIANTS)/originals/$1.o: $2
	@mkdir -p $$(@D) && $(LD) -r $$^ -o $$@ && $(OBJCOPY) --redefine-sym orrery_plugin=original_plugin $$@

$(VARIANTS)/%/$1.so: $(VARIANTS)/%.o $(VARIANTS)/originals/$1.o
	$$(LINK) -shared -Wl,-Bsymbolic $$^
endef
$(foreach dir,$(SWAPPABLE_DIRS), \
    $(eval $(call variant_rule,$(notdir $(dir:/=)),$(call objects,$(wildcard $(dir)*.c)))))
$(eval $(call variant_rule,pedlar,$(BUILD)/objects/tests/soak/pedlar-2.o))

.PHONY: soak soak-builds
soak-builds: all $(VARIANTS)/plain/pedlar.so $(foreach kind,reshape crash balk,$(call variants,$(kind)))

soak: soak-builds
	@tests/soak/soak $(BUILD) $(SOAK_SECONDS) $(SOAK_SEED)
