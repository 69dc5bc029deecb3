/* What a player and a room may be called. */
#ifndef COMMON_PLAIN_TEXT_H
#define COMMON_PLAIN_TEXT_H

#include "utf8.h"
#include "wire.h"

/* Whether it is UTF-8, with no control character. */
static inline bool plain_text_is_sound(const char *text)
{
    for (size_t left = strlen(text), length = 0; left; left -= length, text += length) {
        uint32_t code = 0;
        length = utf8_decode((const unsigned char *)text, left, &code);
        if (!length || code < ' ' || (code >= 0x7f && code < 0xa0))
            return false;
    }
    return true;
}

static inline bool plain_text_is_room(const char *text)
{
    const size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return length && length <= WIRE_MAX_NAME && !text[length];
}

#endif
