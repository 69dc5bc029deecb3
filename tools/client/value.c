#include "value.h"

#include <math.h>
#include <string.h>

uint32_t value_width(orr_kind kind)
{
    static const uint8_t widths[] = {
        [ORR_I8] = 1,   [ORR_I16] = 2,   [ORR_I32] = 4,    [ORR_I64] = 8,  [ORR_U8] = 1,
        [ORR_U16] = 2,  [ORR_U32] = 4,   [ORR_U64] = 8,    [ORR_F32] = 4,  [ORR_F64] = 8,
        [ORR_BOOL] = 1, [ORR_FIXED] = 4, [ORR_HANDLE] = 8, [ORR_CHAR] = 1,
    };
    return kind < sizeof widths ? widths[kind] : 0;
}

bool value_is_signed(orr_kind kind)
{
    return kind <= ORR_I64 || kind == ORR_FIXED;
}

bool value_is_float(orr_kind kind)
{
    return kind == ORR_F32 || kind == ORR_F64;
}

static double number_of(orr_client_value value)
{
    if (value_is_float(value.kind))
        return value.number;
    if (value.kind == ORR_FIXED)
        return (double)value.integer / ORR_FIXED_ONE;
    return value_is_signed(value.kind) ? (double)value.integer : (double)(uint64_t)value.integer;
}

static int64_t rounded(double number)
{
    if (isnan(number))
        return 0;
    if (number <= -0x1p63 || number >= 0x1p63)
        return number < 0 ? INT64_MIN : INT64_MAX;
    return (int64_t)(number < 0 ? number - 0.5 : number + 0.5);
}

orr_client_value value_load(orr_kind kind, const uint8_t *at)
{
    const uint32_t width = value_width(kind);
    uint64_t bits = width && value_is_signed(kind) && at[width - 1] & 0x80 ? UINT64_MAX : 0;
    for (uint32_t i = width; i--;)
        bits = bits << 8 | at[i];

    orr_client_value value = {.kind = kind, .count = 1, .integer = (int64_t)bits};
    if (kind == ORR_BOOL)
        value.integer = bits != 0;
    if (kind == ORR_F32) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        value.number = (double)single;
    } else if (kind == ORR_F64) {
        memcpy(&value.number, &bits, sizeof bits);
    }
    value.number = number_of(value);
    if (value_is_float(kind))
        value.integer = rounded(value.number);
    return value;
}

static uint64_t integer_bits(orr_kind kind, orr_client_value value)
{
    const uint64_t most = UINT64_MAX >> (64 - 8 * value_width(kind) + value_is_signed(kind));
    int64_t integer = value.integer;
    if (value_is_float(value.kind) || (value.kind == ORR_FIXED) != (kind == ORR_FIXED))
        integer = rounded(number_of(value) * (kind == ORR_FIXED ? ORR_FIXED_ONE : 1));
    else if (!value_is_signed(value.kind))
        return (uint64_t)integer < most ? (uint64_t)integer : most;
    if (integer >= 0)
        return (uint64_t)integer < most ? (uint64_t)integer : most;
    if (!value_is_signed(kind))
        return 0;
    return ~(uint64_t)integer < most ? (uint64_t)integer : ~most;
}

void value_store(orr_kind kind, uint8_t *at, orr_client_value value)
{
    const double number = number_of(value);
    uint64_t bits = number != 0;
    if (kind == ORR_F32) {
        uint32_t single;
        memcpy(&single, &(float){(float)number}, sizeof single);
        bits = single;
    } else if (kind == ORR_F64) {
        memcpy(&bits, &number, sizeof bits);
    } else if (kind != ORR_BOOL && value_width(kind)) {
        bits = integer_bits(kind, value);
    }
    value_store_bits(kind, at, bits);
}

void value_store_bits(orr_kind kind, uint8_t *at, uint64_t bits)
{
    for (uint32_t i = 0; i < value_width(kind); i++)
        at[i] = (uint8_t)(bits >> 8 * i);
}
