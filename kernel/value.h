/* The value of a setting, from its text. */
#ifndef KERNEL_VALUE_H
#define KERNEL_VALUE_H

#include <orrery/setting.h>

/* Reads `text` as the setting's kind and checks its range. Text and paths give 0. The message says
 * what is wrong with the value, and the caller adds where it stands. */
orr_status orr_value_parse(const orr_setting *setting, const char *text, int64_t *number);

/* The size of the member that holds a setting of this kind; 0 for a kind that there is not. */
size_t orr_value_bytes(orr_setting_kind kind);

#endif
