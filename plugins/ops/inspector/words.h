/* The manual's words for the ABI's numbers. A plugin cannot call the kernel's own. */
#ifndef INSPECTOR_WORDS_H
#define INSPECTOR_WORDS_H

#include <orrery/state.h>

enum {
    PHASE_COUNT = ORR_PHASE_ENDING + 1,
    NAME_BYTES = 32, /* of a plugin's, with the NUL */
};

const char *words_phase(orr_phase phase);
const char *words_scope(orr_scope scope);
const char *words_class(orr_class state_class);
const char *words_log_level(uint32_t level);
const char *words_connection(uint32_t state);
const char *words_node(uint32_t form);

#endif
