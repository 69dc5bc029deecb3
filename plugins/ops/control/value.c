#include "value.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

const char *value_scan_digits(const char *text, uint64_t *scanned)
{
    char *end = NULL;
    errno = 0;
    *scanned = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)text[0]) && !errno ? end : NULL;
}

static orr_status parse_whole(orr_context *orr, const char *text, value read, value_number *n)
{
    const bool is_signed = read.kind <= ORR_I64;
    const uint64_t most = value_all_ones(read.bytes) >> is_signed;
    const uint64_t most_below = is_signed ? most + 1 : 0;
    const bool is_negative = text[0] == '-';
    uint64_t size = 0;
    const char *end = value_scan_digits(text + (is_negative || text[0] == '+'), &size);
    if (!end || *end || size > (is_negative ? most_below : most))
        return orr->fail(orr, ORR_INVALID,
                         "\"%.60s\" is no %s: use a whole number from %s%" PRIu64 " to %" PRIu64,
                         text, kind_name(read.kind), is_signed ? "-" : "", most_below, most);
    const uint64_t bits = is_negative ? -size : size;
    *n = read.bytes == 1   ? (value_number){.u8 = (uint8_t)bits}
         : read.bytes == 2 ? (value_number){.u16 = (uint16_t)bits}
         : read.bytes == 4 ? (value_number){.u32 = (uint32_t)bits}
                           : (value_number){.u64 = bits};
    return ORR_OK;
}

static orr_status parse_real(orr_context *orr, const char *text, orr_kind kind, value_number *n)
{
    if (value_scan_real(text, kind, n))
        return ORR_OK;
    return orr->fail(orr, ORR_INVALID, "\"%.60s\" is no %s: use a number from %s", text,
                     kind_name(kind),
                     kind == ORR_FIXED ? "-32768 to 32767.99998"
                     : kind == ORR_F32 ? "-3.4e38 to 3.4e38"
                                       : "-1.79e308 to 1.79e308");
}

static orr_status parse_bool(orr_context *orr, const char *text, value_number *n)
{
    static const char *const words[] = {"false", "true", "off", "on", "no", "yes", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        n->u8 = (uint8_t)(i % 2);
        if (strcasecmp(text, words[i]) == 0)
            return ORR_OK;
    }
    return orr->fail(orr, ORR_INVALID, "\"%.60s\" is no bool: use true or false", text);
}

/* An array keeps room for a NUL, which its owner is likely to count on. */
static orr_status parse_chars(orr_context *orr, const char *text, value read)
{
    const uint32_t room = read.bytes - (read.bytes > 1);
    if (strlen(text) > room)
        return orr->fail(orr, ORR_INVALID, "the text has %zu bytes, and there is room for %u",
                         strlen(text), room);
    memcpy(memset(read.place, 0, read.bytes), text, strnlen(text, room));
    return ORR_OK;
}

orr_status value_parse(orr_context *orr, const char *text, value read)
{
    if (read.kind == ORR_CHAR)
        return parse_chars(orr, text, read);
    if (read.kind == ORR_STRING)
        return orr->store_list(orr, text, strlen(text), read.place);
    value_number n = {0};
    ORR_TRY(read.kind == ORR_BOOL      ? parse_bool(orr, text, &n)
            : value_is_real(read.kind) ? parse_real(orr, text, read.kind, &n)
                                       : parse_whole(orr, text, read, &n));
    memcpy(read.place, &n, read.bytes);
    return ORR_OK;
}

void value_format_duration(char text[MAX_NUMBER_BYTES], int64_t duration_ns)
{
    const bool is_long = duration_ns >= ORR_SECOND;
    snprintf(text, MAX_NUMBER_BYTES, "%.13g%s",
             (double)duration_ns / (double)(is_long ? ORR_SECOND : ORR_MILLISECOND),
             is_long ? "s" : "ms");
}
