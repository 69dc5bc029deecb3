/* Writing any bytes as text that is harmless on a terminal, and valid in JSON. */
#ifndef COMMON_QUOTE_H
#define COMMON_QUOTE_H

#include "utf8.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* In quotes, it is a JSON string. Without them, only what cannot be shown is escaped. */
static inline void quote_bytes(FILE *out, const char *text, size_t bytes, bool in_quotes)
{
    fputs(in_quotes ? "\"" : "", out);
    for (size_t at = 0, length = 0; at < bytes; at += length ? length : 1) {
        uint32_t code = 0;
        length = utf8_decode((const unsigned char *)text + at, bytes - at, &code);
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
