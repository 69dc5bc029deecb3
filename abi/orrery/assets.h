/* Reading the files that users write, served by the kernel. Any thread. */
#ifndef ORRERY_ASSETS_H
#define ORRERY_ASSETS_H

#include "setting.h"

#define ORR_ASSETS_ID "assets/1"

/* A line of an INI file. Its texts last for the visitor's call. */
typedef struct orr_ini_line {
    uint32_t size;
    const char *section; /* in lower case, as the key is */
    const char *key;     /* "" for the line that first opens a section */
    const char *value;
    const char *place; /* "yard.ini:12" */
} orr_ini_line;

typedef orr_status orr_ini_visitor(void *user, const orr_ini_line *line);

typedef struct orr_assets orr_assets;
struct orr_assets {
    orr_slot slot;

    /* Reads a text file of at most `max_bytes`, however an editor saved it: UTF-8 or UTF-16, with
     * any line ends. The result is UTF-8 with "\n" line ends, no byte order mark and one NUL, at
     * its end. The caller may change it, and must release it. */
    orr_status (*read_text)(const orr_assets *assets, const char *path, size_t max_bytes,
                            char **text);

    orr_status (*release)(const orr_assets *assets, char *text);

    /* Reads a file with the syntax and the limits of a config, and then shows each line to `visit`.
     * If that fails, so does this, with the line's place before its message. */
    orr_status (*read_ini)(const orr_assets *assets, const char *path, orr_ini_visitor *visit,
                           void *user);

    /* Reads a value as a config's, by the `kind`, `min`, `max` and `choices` of `setting`. */
    orr_status (*parse)(const orr_assets *assets, const orr_setting *setting, const char *text,
                        int64_t *number);
};

#endif
