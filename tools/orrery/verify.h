/* orrery run --verify: a twin of the kernel does each step again, and the two are compared. */
#ifndef TOOLS_VERIFY_H
#define TOOLS_VERIFY_H

#include "difference.h"

/* Bytes of its own. */
typedef struct blob {
    char *bytes;
    size_t count;
} blob;

typedef struct verifier {
    orr_kernel *live; /* set before its start; all else is zero */
    orr_kernel *twin;
    uint64_t twin_steps; /* that it has taken, and that it is to */
    uint64_t twin_life;

    /* The stretch that is yet to be run a third time. */
    blob save;
    blob tape;
    uint64_t first_frame;
    int64_t began_ns;

    bool is_over;
    bool is_late; /* the difference is from that third run */
    differences found;
    char failure[1024];
} verifier;

void verify_follow(verifier *v, const orr_milestone *milestone);

/* Tells what it has found, on stderr. True if that is nothing. */
bool verify_conclude(verifier *v, bool is_live_sound);

void verify_free(verifier *v);

#endif
