/* Checks a plugin's section against its declared settings, and gives it the values. */
#ifndef KERNEL_SETTING_H
#define KERNEL_SETTING_H

#include "instance.h"

/* Checks the declaration itself: its name, its member, its default and its bounds. */
orr_status orr_setting_check(const orr_setting *setting);

orr_status orr_setting_apply(orr_instance *instance);

/* orr_context.reject */
orr_status orr_setting_reject(orr_context *orr, const char *key, const char *format, ...)
    ORR_PRINTF(3);

#endif
