/* Writing JSON. Commas come by themselves. A `key` needs no escapes, and is null within an array.
 * Only a fraction goes through printf, so the rest costs little more than a copy. */
#ifndef INSPECTOR_JSON_H
#define INSPECTOR_JSON_H

#include "wire.h"

/* Opens the outermost object, whatever comes before it. */
void json_begin(wire_writer *out);

/* `bracket` is '{' or '[', and then its mate. */
void json_open(wire_writer *out, const char *key, char bracket);
void json_close(wire_writer *out, char bracket);

void json_null(wire_writer *out, const char *key);
void json_bool(wire_writer *out, const char *key, bool value);
void json_count(wire_writer *out, const char *key, uint64_t value);
void json_integer(wire_writer *out, const char *key, int64_t value);
void json_real(wire_writer *out, const char *key, double value);

/* Any bytes at all, or null. What is not UTF-8 becomes U+FFFD. */
void json_text(wire_writer *out, const char *key, const char *text);

/* Strings, since JavaScript's numbers have 53 bits. A handle of 0 is null. */
void json_handle(wire_writer *out, const char *key, uint64_t handle);
void json_digits(wire_writer *out, const char *key, uint64_t value);

#endif
