/* Reading the files that users write, served by the kernel. Any thread. */
#ifndef ORRERY_ASSETS_H
#define ORRERY_ASSETS_H

#include "base.h"

#define ORR_ASSETS_ID "assets/1"

typedef struct orr_assets orr_assets;
struct orr_assets {
    orr_slot slot;

    /* Reads a text file of at most `max_bytes`, however an editor saved it: UTF-8 or UTF-16, with
     * any line ends. The result is UTF-8 with "\n" line ends, no byte order mark and one NUL, at
     * its end. The caller may change it, and must release it. */
    orr_status (*read_text)(const orr_assets *assets, const char *path, size_t max_bytes,
                            char **text);

    orr_status (*release)(const orr_assets *assets, char *text);
};

#endif
