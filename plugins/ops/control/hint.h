/* "Did you mean": the known name that is nearest to a typed one. */
#ifndef CONTROL_HINT_H
#define CONTROL_HINT_H

#include <stddef.h>

enum {
    MAX_NAME_BYTES = 127,
};

/* Starts as {.typed = text}. The text may go on, past the name, with the rest of a path. */
typedef struct hint {
    const char *typed;
    size_t best;
    char text[MAX_NAME_BYTES + 32]; /* "; did you mean ...?", or "" */
} hint;

void hint_consider(hint *nearest, const char *name);

#endif
