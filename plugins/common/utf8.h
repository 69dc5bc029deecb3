/* Checking and reading UTF-8. */
#ifndef COMMON_UTF8_H
#define COMMON_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* Reads one character of UTF-8 from at least one byte, and gives its length; 0 if it is malformed,
 * or not in its shortest form. */
static inline size_t utf8_decode(const unsigned char *text, size_t bytes, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = text[0];
    if (*code < 0x80)
        return 1;
    const size_t length = *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : 2;
    if (*code < 0xc0 || *code >= 0xf8 || length > bytes)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    if (*code >= 0xd800 && *code < 0xe000) /* a surrogate */
        return 0;
    return *code >= least[length] && *code <= 0x10ffff ? length : 0;
}

#endif
