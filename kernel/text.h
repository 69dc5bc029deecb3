/* Text files as editors save them. */
#ifndef KERNEL_TEXT_H
#define KERNEL_TEXT_H

#include <orrery/base.h>

/* orr_assets.read_text. The caller frees `text`. */
orr_status orr_text_read(const char *path, size_t max_bytes, char **text);

/* The length of the UTF-8 character that `text` starts with, or 0 if it is malformed. */
size_t orr_text_character_bytes(const char *text);

/* The bytes of white space that `text` starts with. No-break and zero-width spaces count, because
 * text that is pasted from a web page has them. */
size_t orr_text_blanks(const char *text);

/* Cuts blanks from both ends, in place. */
char *orr_text_trim(char *text);

#endif
