# `make shortage` has every request for memory fail in turn. `make test` tries a sample.

SHORTAGE := $(BUILD)/tests/shortage/shortage
WRAPPED := arena_take arena_new arena_print buffer_extend buffer_append rows_resize

$(SHORTAGE): $(call objects,$(wildcard tests/shortage/*.c)) $(BUILD)/liborrery.a \
             | $(VARIANTS)/plain/pedlar.so $(call variants,reshape)
	$(LINK) $(WRAPPED:%=-Wl,--wrap=orr_%) $^ $(KERNEL_LIBRARIES)

.PHONY: shortage
shortage: all $(SHORTAGE)
	@$(SHORTAGE) all $(TRIAL)
