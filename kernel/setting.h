/* Checks a plugin's section against its declared settings, and gives it the values. */
#ifndef KERNEL_SETTING_H
#define KERNEL_SETTING_H

#include "instance.h"

/* Checks the declaration itself: its name, its member, its default and its bounds. */
orr_status orr_setting_check(const orr_setting *setting);

/* The one that takes this key, or null. */
const orr_setting *orr_setting_find(const orr_setting *settings, const char *key);

/* Writes the values into `self`, and `priority`, `every` and `budget` into `plugin`. Their text
 * goes in `arena`. Any thread. */
orr_status orr_setting_apply(const orr_config *config, orr_arena *arena, orr_plugin *plugin,
                             void *self);

/* orr_reflect.settings */
void orr_setting_show(const orr_config *config, const orr_plugin *plugin,
                      orr_setting_visitor *visit, void *user);

/* orr_context.reject */
orr_status orr_setting_reject(orr_context *orr, const char *key, const char *format, ...)
    ORR_PRINTF(3);

#endif
