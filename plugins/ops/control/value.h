/* One value of a described field, to text and back. */
#ifndef CONTROL_VALUE_H
#define CONTROL_VALUE_H

#include <orrery/plugin.h>

#include <stdio.h>

enum {
    MAX_NUMBER_BYTES = 40,
    MAX_TEXT_BYTES = 65536, /* that are shown of one string */
};

/* A number, a boolean, a handle, a string, or a whole array of char. */
typedef struct value {
    orr_kind kind;
    uint32_t bytes;
    void *place;
} value;

typedef enum value_style {
    VALUE_BARE,
    VALUE_QUOTED, /* text is in quotes */
    VALUE_JSON,
} value_style;

/* The size of each of a field's values. */
uint32_t value_bytes(const orr_field *field);

/* False if it is text that had to be cut. */
bool value_print(orr_context *orr, FILE *out, value shown, value_style style);

/* Fills in the place of `read`, or says why `text` is no value of its kind. */
orr_status value_parse(orr_context *orr, const char *text, value read);

/* Decimal or 0x digits, and no sign. Gives what follows them; null for none, or too many. */
const char *value_scan_digits(const char *text, uint64_t *scanned);

void value_format_duration(char text[MAX_NUMBER_BYTES], int64_t duration_ns);

#endif
