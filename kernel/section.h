/* The [kernel] section. The kernel describes itself as a plugin does, so its settings and its
 * interfaces need no code of their own. */
#ifndef KERNEL_SECTION_H
#define KERNEL_SECTION_H

#include "config.h"

extern const orr_plugin orr_kernel_descriptor;

enum {
    ORR_ON_FAULT_ABORT,
    ORR_ON_FAULT_RECOVER
};

typedef struct orr_kernel_settings {
    int64_t interval; /* from `rate`, if that is what is set */
    int64_t rate;
    int64_t max_catch_up;
    bool enable_servicing;
    int64_t seed;
    const char *plugin_dirs;
    uint32_t guard;
    uint32_t on_fault;
    uint32_t log_level;
    uint32_t log_format;
} orr_kernel_settings;

orr_status orr_section_read(const orr_config *config, orr_kernel_settings *settings);

#endif
