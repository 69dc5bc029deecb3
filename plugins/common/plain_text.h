/* What a player may be called. */
#ifndef COMMON_PLAIN_TEXT_H
#define COMMON_PLAIN_TEXT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether it is UTF-8, in its shortest form, with no control character. */
static inline bool plain_text_is_sound(const char *text)
{
    static const uint32_t least[] = {0x20, 0xa0, 0x800, 0x10000};
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const unsigned lead = *at++;
        const unsigned more = (unsigned)(lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        uint32_t point = more ? lead & 0x3fU >> more : lead;
        for (unsigned i = 0; i < more; i++, at++) {
            if ((*at & 0xc0) != 0x80)
                return false;
            point = point << 6 | (*at & 0x3fU);
        }
        if (point < least[more] || (!more && point >= 0x7f) || lead >= 0xf8 || point > 0x10ffff ||
            (point >= 0xd800 && point < 0xe000))
            return false;
    }
    return true;
}

#endif
