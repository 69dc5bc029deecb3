/* Counts what this build has made for driving by hand. All of that holds the build's functions, and
 * may be at work on other threads, so a build that detaches with any of it left stays in memory. */
#ifndef ADAPTIVE_LOAN_H
#define ADAPTIVE_LOAN_H

#include "base.h"

typedef struct loan loan;

/* From `attach` to `detach`. Null where there is no memory. */
loan *loan_open(void);
void loan_close(loan *l);

/* Both are for any thread. The first gives a number that it has not given before. */
uint32_t loan_take(loan *l);
void loan_return(loan *l);

#endif
