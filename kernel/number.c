#include "number.h"

#include <math.h>

long double orr_number_read(orr_kind kind, const void *value)
{
    switch (kind) {
    case ORR_I8:
        return *(const int8_t *)value;
    case ORR_I16:
        return *(const int16_t *)value;
    case ORR_I32:
        return *(const int32_t *)value;
    case ORR_I64:
        return *(const int64_t *)value;
    case ORR_U16:
        return *(const uint16_t *)value;
    case ORR_U32:
        return *(const uint32_t *)value;
    case ORR_U64:
    case ORR_HANDLE:
        return *(const uint64_t *)value;
    case ORR_F32:
        return (long double)*(const float *)value;
    case ORR_F64:
        return (long double)*(const double *)value;
    case ORR_FIXED:
        return *(const orr_fixed *)value / (long double)ORR_FIXED_ONE;
    default:
        return *(const uint8_t *)value;
    }
}

/* Each is whether `number` was stored. */
#define STORE_IF(type, is_exact) ((is_exact) && (*(type *)value = (type)number, true))
#define STORE_REAL(type) STORE_IF(type, isnan(number) || (long double)(type)number == number)
#define STORE_WHOLE(type, least, most)                                                             \
    STORE_IF(type, number >= (least) && number <= (most) && (type)number == number)

bool orr_number_write(orr_kind kind, void *value, long double number)
{
    switch (kind) {
    case ORR_I8:
        return STORE_WHOLE(int8_t, INT8_MIN, INT8_MAX);
    case ORR_I16:
        return STORE_WHOLE(int16_t, INT16_MIN, INT16_MAX);
    case ORR_I32:
        return STORE_WHOLE(int32_t, INT32_MIN, INT32_MAX);
    case ORR_I64:
        return STORE_WHOLE(int64_t, INT64_MIN, INT64_MAX);
    case ORR_U8:
        return STORE_WHOLE(uint8_t, 0, UINT8_MAX);
    case ORR_U16:
        return STORE_WHOLE(uint16_t, 0, UINT16_MAX);
    case ORR_U32:
        return STORE_WHOLE(uint32_t, 0, UINT32_MAX);
    case ORR_F32:
        return STORE_REAL(float);
    case ORR_F64:
        return STORE_REAL(double);
    case ORR_BOOL:
        return STORE_WHOLE(uint8_t, 0, 1);
    case ORR_FIXED:
        return orr_number_write(ORR_I32, value, number * ORR_FIXED_ONE);
    default:
        return STORE_WHOLE(uint64_t, 0, UINT64_MAX);
    }
}

long double orr_number_round(orr_kind kind, long double number)
{
    if (kind == ORR_FIXED && number > INT32_MIN && number < INT32_MAX)
        return (int64_t)(number * ORR_FIXED_ONE + (number < 0 ? -0.5L : 0.5L)) /
               (long double)ORR_FIXED_ONE;
    return kind == ORR_F32 ? (long double)(float)number : number;
}

#define WIDEN(to_type, from_type)                                                                  \
    for (size_t row = 0; row < rows; row++)                                                        \
    *(to_type *)(void *)orr_strided_skip(to, row).first =                                          \
        (to_type) * (const from_type *)(void *)orr_strided_skip(from, row).first

/* The sign is extended by the source's type, so the target needs only its width. */
#define WIDEN_FROM(from_type)                                                                      \
    if (to_width == 1)                                                                             \
        WIDEN(int16_t, from_type);                                                                 \
    else if (to_width == 2)                                                                        \
        WIDEN(int32_t, from_type);                                                                 \
    else                                                                                           \
        WIDEN(int64_t, from_type);                                                                 \
    return true

bool orr_number_widen(orr_kind to_kind, orr_strided to, orr_kind from_kind, orr_strided from,
                      size_t rows)
{
    const uint32_t to_width = (to_kind - ORR_I8) % 4; /* as a power of two */
    if (to_kind > ORR_U64 || to_width <= (from_kind - ORR_I8) % 4 ||
        (to_kind >= ORR_U8 && from_kind < ORR_U8))
        return false;
    switch (from_kind) {
    case ORR_I8:
        WIDEN_FROM(int8_t); // NOLINT(bugprone-signed-char-misuse): it is a number
    case ORR_I16:
        WIDEN_FROM(int16_t);
    case ORR_I32:
        WIDEN_FROM(int32_t);
    case ORR_U8:
        WIDEN_FROM(uint8_t);
    case ORR_U16:
        WIDEN_FROM(uint16_t);
    case ORR_U32:
        WIDEN_FROM(uint32_t);
    default:
        return false;
    }
}
