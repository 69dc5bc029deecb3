/* Reading the values that an operator types. */
#ifndef CONTROL_VALUE_H
#define CONTROL_VALUE_H

#include "value_text.h"

/* Fills in the place of `read`, or says why `text` is no value of its kind. */
orr_status value_parse(orr_context *orr, const char *text, value read);

/* Decimal or 0x digits, and no sign. Gives what follows them; null for none, or too many. */
const char *value_scan_digits(const char *text, uint64_t *scanned);

void value_format_duration(char text[MAX_NUMBER_BYTES], int64_t duration_ns);

#endif
