/* A plugin's descriptor, whichever release it was built against. */
#ifndef KERNEL_DESCRIPTOR_H
#define KERNEL_DESCRIPTOR_H

#include "arena.h"

#include <orrery/plugin.h>

/* Checks the ABI version and the name, which is all that is safe to read until then. */
orr_status orr_descriptor_check_head(const orr_plugin *given);

/* Makes a checked copy in this release's layout, with its defaults filled in and no null table. */
orr_status orr_descriptor_copy(orr_arena *arena, const orr_plugin *given, orr_plugin *copy);

/* What a checked descriptor provides under that id, or null. */
const orr_provide *orr_descriptor_provided(const orr_plugin *plugin, const char *id);

#endif
