/* A file that tools/embed-files has put in the program. */
#ifndef COMMON_EMBEDDED_H
#define COMMON_EMBEDDED_H

#include <stddef.h>

/* A table of these is sorted by path, and its last is all null. */
typedef struct embedded_file {
    const char *folder; /* under the table's root; "" for that itself */
    const char *name;
    const char *text; /* a NUL follows it */
    size_t bytes;
} embedded_file;

#endif
