/* Whether a kernel has come through a shortage as it should. */
#ifndef SHORTAGE_JUDGE_H
#define SHORTAGE_JUDGE_H

#include "famine.h"
#include "trials.h"

typedef enum verdict {
    UNTRIED,
    UNHARMED, /* it did without */
    REPORTED,
    FAULTY,
} verdict;

/* What a trial does when it lacks nothing. */
typedef struct standard {
    uint64_t hash;
    uint64_t unchanged_hash;  /* with its change left out */
    famine_holdings holdings; /* with no kernel */
} standard;

/* Finds that out, and leaves `a` prepared. */
orr_status judge_set_standard(attempt *a, standard *s);

/* Makes the attempt, and destroys its kernel. `requests` gets the number that it made. */
verdict judge_attempt(attempt *a, const standard *s, famine_plan plan, long *requests);

/* Prints a fault. */
verdict judge_blame(const attempt *a, const char *what, const char *detail);

#endif
