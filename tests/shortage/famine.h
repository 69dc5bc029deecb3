/* Stands in for all that hands out memory, for the kernel, the plugins and their libraries alike.
 *
 * A request is a call of the malloc family, of mmap or of pthread_create. So is each piece that is
 * asked of the kernel's arenas, buffers and blocks: those seldom go to the system, but with other
 * data any one of them might. */
#ifndef SHORTAGE_FAMINE_H
#define SHORTAGE_FAMINE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    FAMINE_MAX_REQUESTS = 1 << 16
};

typedef struct famine_plan {
    bool (*refuses)(long request); /* they count from 1; null refuses none */
    bool spares_libraries;         /* only the kernel's and the plugins' own calls are requests */
    uint64_t *stack_hashes;        /* if not null, gets a hash of each request's backtrace */
} famine_plan;

typedef struct famine_holdings {
    long blocks;
    long mapped_bytes;
    long descriptors;
    long threads;
} famine_holdings;

/* Call this first. */
void famine_prepare(void);

void famine_begin(famine_plan next);

/* Returns the number of requests since the beginning. */
long famine_end(void);

famine_holdings famine_count(void);

/* Forks, and waits for the child's status. Returns 0 in the child; or -1, where a child could not
 * go on as this process would, or not without disturbing it. */
int famine_fork(int *status);

#endif
