/* One value of a described field, as text. The commands and `control` all write it so. */
#ifndef COMMON_VALUE_TEXT_H
#define COMMON_VALUE_TEXT_H

#include "kind.h"
#include "quote.h"

#include <orrery/plugin.h>

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_NUMBER_BYTES = 40,
    MAX_TEXT_BYTES = 65536, /* that are shown of one string */
};

/* A number, a boolean, a handle, a string, or a whole array of char. */
typedef struct value {
    orr_kind kind;
    uint32_t bytes;
    void *place;
} value;

typedef enum value_style {
    VALUE_BARE,
    VALUE_QUOTED, /* text is in quotes */
    VALUE_JSON,
} value_style;

typedef union value_number {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    orr_fixed fixed;
    float f32;
    double f64;
} value_number;

/* The size of each of a field's values. A whole array of char is one. */
static inline uint32_t value_bytes(const orr_field *field)
{
    return field->kind == ORR_STRUCT ? field->type->row_bytes
           : field->kind == ORR_CHAR ? field->bytes
                                     : kind_bytes(field->kind);
}

static inline uint64_t value_all_ones(uint32_t bytes)
{
    return UINT64_MAX >> (64 - 8 * bytes);
}

static inline void value_format_whole(char text[MAX_NUMBER_BYTES], value shown, value_number n)
{
    const uint64_t ones = value_all_ones(shown.bytes);
    const uint64_t bits = shown.bytes == 1   ? n.u8
                          : shown.bytes == 2 ? n.u16
                          : shown.bytes == 4 ? n.u32
                                             : n.u64;
    const bool is_negative = shown.kind <= ORR_I64 && bits > ones / 2;
    snprintf(text, MAX_NUMBER_BYTES, "%s%" PRIu64, is_negative ? "-" : "",
             is_negative ? ones - bits + 1 : bits);
}

static inline bool value_is_real(orr_kind kind)
{
    return kind == ORR_F32 || kind == ORR_F64 || kind == ORR_FIXED;
}

static inline double value_real_of(orr_kind kind, value_number n)
{
    return kind == ORR_F64   ? n.f64
           : kind == ORR_F32 ? (double)n.f32
                             : (double)n.fixed / ORR_FIXED_ONE;
}

static inline bool value_scan_real(const char *text, orr_kind kind, value_number *n)
{
    char *end = NULL;
    const double real = strtod(text, &end);
    const double scaled = real * ORR_FIXED_ONE + (real < 0 ? -0.5 : 0.5);
    if (end == text || *end || !isfinite(real))
        return false;
    if (kind == ORR_FIXED && (scaled <= INT32_MIN - 1.0 || scaled >= INT32_MAX + 1.0))
        return false;
    *n = kind == ORR_F64   ? (value_number){.f64 = real}
         : kind == ORR_F32 ? (value_number){.f32 = strtof(text, NULL)}
                           : (value_number){.fixed = (orr_fixed)scaled};
    return isfinite(value_real_of(kind, *n));
}

/* With no more digits than it takes to read the same value back. */
static inline void value_format_real(char text[MAX_NUMBER_BYTES], orr_kind kind, value_number n)
{
    const double real = value_real_of(kind, n);
    value_number again = {0};
    for (int digits = kind == ORR_F64   ? DBL_DIG
                      : kind == ORR_F32 ? FLT_DIG
                                        : 0;
         digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, MAX_NUMBER_BYTES, kind == ORR_FIXED ? "%.*f" : "%.*g", digits, real);
        if (value_scan_real(text, kind, &again) && value_real_of(kind, again) == real)
            return;
    }
}

static inline bool value_print_text(orr_context *orr, FILE *out, value shown, value_style style)
{
    const orr_list *list = shown.kind == ORR_STRING ? shown.place : NULL;
    const char *text = list ? orr->list_items(orr, *list) : shown.place;
    const size_t bytes = !text ? 0 : list ? list->bytes : strnlen(text, shown.bytes);
    quote_bytes(out, text, bytes < MAX_TEXT_BYTES ? bytes : MAX_TEXT_BYTES, style != VALUE_BARE);
    return bytes <= MAX_TEXT_BYTES;
}

/* False if it is text that had to be cut. */
static inline bool value_print(orr_context *orr, FILE *out, value shown, value_style style)
{
    if (shown.kind == ORR_CHAR || shown.kind == ORR_STRING)
        return value_print_text(orr, out, shown, style);
    value_number n = {0};
    memcpy(&n, shown.place, shown.bytes);
    char text[MAX_NUMBER_BYTES] = "null";
    if (shown.kind == ORR_BOOL)
        snprintf(text, sizeof text, "%s", n.u8 ? "true" : "false");
    else if (shown.kind == ORR_HANDLE) /* as a JSON number, most readers would round it */
        snprintf(text, sizeof text, style == VALUE_JSON ? "\"0x%" PRIx64 "\"" : "0x%" PRIx64,
                 n.u64);
    else if (!value_is_real(shown.kind))
        value_format_whole(text, shown, n);
    else if (style != VALUE_JSON || isfinite(value_real_of(shown.kind, n)))
        value_format_real(text, shown.kind, n);
    fputs(text, out);
    return true;
}

#endif
