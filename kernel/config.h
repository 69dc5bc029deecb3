/* What the config file and the command line say, as text, each with its place. */
#ifndef KERNEL_CONFIG_H
#define KERNEL_CONFIG_H

#include <orrery/host.h>

typedef struct orr_config_entry {
    struct orr_config_entry *next;
    const char *section;   /* in lower case, as the key is */
    const char *key;       /* "" for the line that opens a section */
    const char *value;     /* without quotes or a comment */
    const char *place;     /* "game.ini:12", or "--set hob.count" */
    const char *directory; /* what a relative path starts from: "conf/", or "" */
    uint32_t line;         /* 0 if it is not from the file */
} orr_config_entry;

typedef struct orr_config {
    orr_config_entry *entries; /* in the order in which they were given */
    uint32_t count;
    bool has_file;
} orr_config;

/* The entry for that key, or null. */
const orr_config_entry *orr_config_find(const orr_config *config, const char *section,
                                        const char *key);

/* `path`, as the entry's author meant it; or null, with a message. */
const char *orr_config_path(orr_kernel *kernel, const orr_config_entry *entry, const char *path);

#endif
