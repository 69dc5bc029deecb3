/* Another process that takes part in a benchmark. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct peer {
    pid_t process;
    FILE *commands;
    FILE *answers;
} peer;

/* `words` ends with null. Either way, it is to be stopped. */
bool peer_start(peer *p, const char *const *words);

/* Sends an empty line, and reads the one that comes back. */
bool peer_ask(const peer *p, char *answer, int capacity);

void peer_stop(const peer *p);

#endif
