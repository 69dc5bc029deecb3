#include "value.h"

#include "quote.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

static const struct {
    const char *name;
    uint32_t bytes;
} kinds[] = {
    [ORR_I8] = {"i8", 1},
    [ORR_I16] = {"i16", 2},
    [ORR_I32] = {"i32", 4},
    [ORR_I64] = {"i64", 8},
    [ORR_U8] = {"u8", 1},
    [ORR_U16] = {"u16", 2},
    [ORR_U32] = {"u32", 4},
    [ORR_U64] = {"u64", 8},
    [ORR_F32] = {"f32", 4},
    [ORR_F64] = {"f64", 8},
    [ORR_BOOL] = {"bool", 1},
    [ORR_FIXED] = {"fixed", 4},
    [ORR_HANDLE] = {"handle", 8},
    [ORR_STRING] = {"string", sizeof(orr_list)},
    [ORR_LIST] = {"list", sizeof(orr_list)},
};

uint32_t value_bytes(const orr_field *field)
{
    return field->kind == ORR_STRUCT ? field->type->row_bytes
           : field->kind == ORR_CHAR ? field->bytes
                                     : kinds[field->kind].bytes;
}

/* Whole numbers. */

typedef union number {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    orr_fixed fixed;
    float f32;
    double f64;
} number;

static uint64_t all_ones(uint32_t bytes)
{
    return UINT64_MAX >> (64 - 8 * bytes);
}

static void format_whole(char text[MAX_NUMBER_BYTES], value shown, number n)
{
    const uint64_t ones = all_ones(shown.bytes);
    const uint64_t bits = shown.bytes == 1   ? n.u8
                          : shown.bytes == 2 ? n.u16
                          : shown.bytes == 4 ? n.u32
                                             : n.u64;
    const bool is_negative = shown.kind <= ORR_I64 && bits > ones / 2;
    snprintf(text, MAX_NUMBER_BYTES, "%s%" PRIu64, is_negative ? "-" : "",
             is_negative ? ones - bits + 1 : bits);
}

const char *value_scan_digits(const char *text, uint64_t *scanned)
{
    char *end = NULL;
    errno = 0;
    *scanned = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)text[0]) && !errno ? end : NULL;
}

static orr_status parse_whole(orr_context *orr, const char *text, value read, number *n)
{
    const bool is_signed = read.kind <= ORR_I64;
    const uint64_t most = all_ones(read.bytes) >> is_signed;
    const uint64_t most_below = is_signed ? most + 1 : 0;
    const bool is_negative = text[0] == '-';
    uint64_t size = 0;
    const char *end = value_scan_digits(text + (is_negative || text[0] == '+'), &size);
    if (!end || *end || size > (is_negative ? most_below : most))
        return orr->fail(orr, ORR_INVALID,
                         "\"%.60s\" is no %s: use a whole number from %s%" PRIu64 " to %" PRIu64,
                         text, kinds[read.kind].name, is_signed ? "-" : "", most_below, most);
    const uint64_t bits = is_negative ? -size : size;
    *n = read.bytes == 1   ? (number){.u8 = (uint8_t)bits}
         : read.bytes == 2 ? (number){.u16 = (uint16_t)bits}
         : read.bytes == 4 ? (number){.u32 = (uint32_t)bits}
                           : (number){.u64 = bits};
    return ORR_OK;
}

/* Fractions. */

static bool is_real(orr_kind kind)
{
    return kind == ORR_F32 || kind == ORR_F64 || kind == ORR_FIXED;
}

static double real_of(orr_kind kind, number n)
{
    return kind == ORR_F64   ? n.f64
           : kind == ORR_F32 ? (double)n.f32
                             : (double)n.fixed / ORR_FIXED_ONE;
}

static bool scan_real(const char *text, orr_kind kind, number *n)
{
    char *end = NULL;
    const double real = strtod(text, &end);
    const double scaled = real * ORR_FIXED_ONE + (real < 0 ? -0.5 : 0.5);
    if (end == text || *end || !isfinite(real))
        return false;
    if (kind == ORR_FIXED && (scaled <= INT32_MIN - 1.0 || scaled >= INT32_MAX + 1.0))
        return false;
    *n = kind == ORR_F64   ? (number){.f64 = real}
         : kind == ORR_F32 ? (number){.f32 = strtof(text, NULL)}
                           : (number){.fixed = (orr_fixed)scaled};
    return isfinite(real_of(kind, *n));
}

/* With no more digits than it takes to read the same value back. */
static void format_real(char text[MAX_NUMBER_BYTES], orr_kind kind, number n)
{
    const double real = real_of(kind, n);
    number again = {0};
    for (int digits = kind == ORR_F64   ? DBL_DIG
                      : kind == ORR_F32 ? FLT_DIG
                                        : 0;
         digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, MAX_NUMBER_BYTES, kind == ORR_FIXED ? "%.*f" : "%.*g", digits, real);
        if (scan_real(text, kind, &again) && real_of(kind, again) == real)
            return;
    }
}

static orr_status parse_real(orr_context *orr, const char *text, orr_kind kind, number *n)
{
    if (scan_real(text, kind, n))
        return ORR_OK;
    return orr->fail(orr, ORR_INVALID, "\"%.60s\" is no %s: use a number from %s", text,
                     kinds[kind].name,
                     kind == ORR_FIXED ? "-32768 to 32767.99998"
                     : kind == ORR_F32 ? "-3.4e38 to 3.4e38"
                                       : "-1.79e308 to 1.79e308");
}

/* The rest. */

static orr_status parse_bool(orr_context *orr, const char *text, number *n)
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
    number n = {0};
    ORR_TRY(read.kind == ORR_BOOL ? parse_bool(orr, text, &n)
            : is_real(read.kind)  ? parse_real(orr, text, read.kind, &n)
                                  : parse_whole(orr, text, read, &n));
    memcpy(read.place, &n, read.bytes);
    return ORR_OK;
}

static bool print_text(orr_context *orr, FILE *out, value shown, value_style style)
{
    const orr_list *list = shown.kind == ORR_STRING ? shown.place : NULL;
    const char *text = list ? orr->list_items(orr, *list) : shown.place;
    const size_t bytes = !text ? 0 : list ? list->bytes : strnlen(text, shown.bytes);
    quote_bytes(out, text, bytes < MAX_TEXT_BYTES ? bytes : MAX_TEXT_BYTES, style != VALUE_BARE);
    return bytes <= MAX_TEXT_BYTES;
}

bool value_print(orr_context *orr, FILE *out, value shown, value_style style)
{
    if (shown.kind == ORR_CHAR || shown.kind == ORR_STRING)
        return print_text(orr, out, shown, style);
    number n = {0};
    memcpy(&n, shown.place, shown.bytes);
    char text[MAX_NUMBER_BYTES] = "null";
    if (shown.kind == ORR_BOOL)
        snprintf(text, sizeof text, "%s", n.u8 ? "true" : "false");
    else if (shown.kind == ORR_HANDLE) /* as a JSON number, most readers would round it */
        snprintf(text, sizeof text, style == VALUE_JSON ? "\"0x%" PRIx64 "\"" : "0x%" PRIx64,
                 n.u64);
    else if (!is_real(shown.kind))
        format_whole(text, shown, n);
    else if (style != VALUE_JSON || isfinite(real_of(shown.kind, n)))
        format_real(text, shown.kind, n);
    fputs(text, out);
    return true;
}

void value_format_duration(char text[MAX_NUMBER_BYTES], int64_t duration_ns)
{
    const bool is_long = duration_ns >= ORR_SECOND;
    snprintf(text, MAX_NUMBER_BYTES, "%.13g%s",
             (double)duration_ns / (double)(is_long ? ORR_SECOND : ORR_MILLISECOND),
             is_long ? "s" : "ms");
}
