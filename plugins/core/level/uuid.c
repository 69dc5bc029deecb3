#include "uuid.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

bool uuid_parse(const char *text, level_uuid *uuid)
{
    if (strlen(text) != strlen(UUID_EXAMPLE))
        return false;
    *uuid = (level_uuid){0};
    for (size_t i = 0; text[i]; i++) {
        const unsigned char letter = (unsigned char)text[i];
        if (UUID_EXAMPLE[i] == '-' ? letter != '-' : !isxdigit(letter))
            return false;
        uuid->text[i] = (char)tolower(letter);
    }
    return true;
}

/* One to one, for an odd multiplier, so no difference is lost. */
static uint64_t stir(uint64_t bits, uint64_t multiplier)
{
    bits *= multiplier;
    return bits ^ bits >> 29;
}

static void absorb_word(uuid_digest *digest, uint64_t word)
{
    digest->low = stir(digest->low ^ word, UINT64_C(0x9e3779b97f4a7c15));
    digest->high = stir(digest->high + digest->low, UINT64_C(0xd6e8feb86659fd93));
}

/* The count goes first, so that no byte can pass for one of the next call's. */
void uuid_absorb(uuid_digest *digest, const void *bytes, size_t count)
{
    const char *next = bytes;
    uint64_t word = 0;
    absorb_word(digest, count);
    for (; count >= sizeof word; count -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        absorb_word(digest, word);
    }
    word = 0;
    memcpy(&word, next, count);
    absorb_word(digest, word);
}

level_uuid uuid_from_digest(uuid_digest digest)
{
    absorb_word(&digest, digest.high);
    const unsigned long long high = digest.high;
    const unsigned long long low = digest.low;
    level_uuid uuid;
    snprintf(uuid.text, sizeof uuid.text, "%08llx-%04llx-8%03llx-%04llx-%012llx", high >> 32,
             high >> 16 & 0xffff, high & 0xfff, 0x8000 | low >> 50, low & 0xffffffffffff);
    return uuid;
}
