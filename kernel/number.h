/* Numbers of any kind, read and written without loss. A long double holds every one of them. */
#ifndef KERNEL_NUMBER_H
#define KERNEL_NUMBER_H

#include "strided.h"

#include <orrery/state.h>

static inline bool orr_number_is_kind(orr_kind kind)
{
    return kind <= ORR_HANDLE;
}

static inline bool orr_number_is_real(orr_kind kind)
{
    return kind == ORR_F32 || kind == ORR_F64 || kind == ORR_FIXED;
}

long double orr_number_read(orr_kind kind, const void *value);

/* Writes nothing, and is false, if that kind cannot hold exactly this number. */
bool orr_number_write(orr_kind kind, void *value, long double number);

/* The nearest that a real kind can hold; for other kinds, the number as it is. */
long double orr_number_round(orr_kind kind, long double number);

/* Converts many at speed, if `to_kind` is an integer that holds every value of `from_kind`. */
bool orr_number_widen(orr_kind to_kind, orr_strided to, orr_kind from_kind, orr_strided from,
                      size_t rows);

#endif
