#include "exact_sum.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

void exact_sum_add(exact_sum *sum, double term, int times)
{
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const bool is_negative = bits >> 63;
    if (!isfinite(term)) {
        *(isnan(term) ? &sum->not_numbers : &sum->infinities[is_negative]) += times;
        return;
    }
    const uint64_t hidden_bit = UINT64_C(1) << 52;
    const unsigned exponent = (unsigned)(bits >> 52) & 0x7ff;
    const unsigned shift = exponent ? exponent - 1 : 0;
    wide rest = (wide)(bits % hidden_bit + (exponent ? hidden_bit : 0)) << shift % 32;
    for (int64_t *digit = &sum->digits[shift / 32]; rest; rest >>= 32)
        *digit++ += (is_negative ? -times : times) * (int64_t)(uint32_t)rest;
}

/* Gives `sign` times the sum in plain digits; false if that is negative. */
static bool carry(const exact_sum *sum, int sign, uint32_t *digits)
{
    int64_t carried = 0;
    for (int i = 0; i < EXACT_SUM_DIGITS; i++) {
        carried += sign * sum->digits[i];
        digits[i] = (uint32_t)carried;
        carried >>= 32;
    }
    return carried == 0;
}

double exact_sum_round(const exact_sum *sum)
{
    if (sum->not_numbers || (sum->infinities[0] && sum->infinities[1]))
        return (double)NAN;
    if (sum->infinities[0] || sum->infinities[1])
        return sum->infinities[0] ? HUGE_VAL : -HUGE_VAL;

    uint32_t digits[EXACT_SUM_DIGITS];
    const bool is_negative = !carry(sum, 1, digits) && carry(sum, -1, digits);
    int low = EXACT_SUM_DIGITS - 3;
    while (low > 0 && !digits[low + 2])
        low--;

    /* Three digits hold more than a double does, so the rest need only break a tie. */
    wide leading = (wide)digits[low + 2] << 64 | (wide)digits[low + 1] << 32 | digits[low];
    for (int i = 0; i < low; i++)
        leading |= digits[i] != 0;
    const double size = ldexp((double)leading, 32 * low - 1074);
    return is_negative ? -size : size;
}
