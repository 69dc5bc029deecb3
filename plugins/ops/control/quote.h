/* Writing any bytes as text that is harmless on a terminal, and valid in JSON. `orrery ctl`
 * includes this too. */
#ifndef CONTROL_QUOTE_H
#define CONTROL_QUOTE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Reads one character of UTF-8, and gives its length; 0 if it is malformed. */
static inline size_t quote_decode(const unsigned char *text, size_t bytes, uint32_t *code)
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
    const bool is_surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code >= least[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}

/* In quotes, it is a JSON string. Without them, only what cannot be shown is escaped. */
static inline void quote_bytes(FILE *out, const char *text, size_t bytes, bool in_quotes)
{
    fputs(in_quotes ? "\"" : "", out);
    for (size_t at = 0, length = 0; at < bytes; at += length ? length : 1) {
        uint32_t code = 0;
        length = quote_decode((const unsigned char *)text + at, bytes - at, &code);
        if (length == 0)
            fputs("\\ufffd", out);
        else if (code == '\n')
            fputs("\\n", out);
        else if (code < ' ' || (code >= 0x7f && code < 0xa0))
            fprintf(out, "\\u%04x", code);
        else if (in_quotes && (code == '"' || code == '\\'))
            fprintf(out, "\\%c", (char)code);
        else
            fwrite(text + at, 1, length, out);
    }
    fputs(in_quotes ? "\"" : "", out);
}

static inline void quote_json(FILE *out, const char *text)
{
    quote_bytes(out, text, strlen(text), true);
}

#endif
