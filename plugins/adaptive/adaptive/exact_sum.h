/* A sum of doubles with no rounding on the way. It is the same in any order, and a term that is
 * taken out again leaves no trace: so a sum that followed each change equals one made afresh. */
#ifndef ADAPTIVE_EXACT_SUM_H
#define ADAPTIVE_EXACT_SUM_H

#include <stdint.h>

enum {
    EXACT_SUM_DIGITS = 68 /* of 32 bits, from 2^-1074 to past the sum of 2^30 of the largest */
};

/* All zero is no terms. */
typedef struct exact_sum {
    int64_t digits[EXACT_SUM_DIGITS]; /* with their carries still in them */
    int64_t infinities[2];            /* positive, and negative */
    int64_t not_numbers;
} exact_sum;

/* `times` is 1, or -1 to take the term out. */
void exact_sum_add(exact_sum *sum, double term, int times);

/* The nearest double. */
double exact_sum_round(const exact_sum *sum);

#endif
