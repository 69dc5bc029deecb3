/* What the config file and the command line say, as text, each with its place. */
#ifndef KERNEL_CONFIG_H
#define KERNEL_CONFIG_H

#include "index.h"

#include <orrery/host.h>

typedef struct orr_config_entry {
    struct orr_config_entry *next;
    struct orr_config_entry *next_in_bucket;
    struct orr_config_entry *next_key; /* of its section */
    const char *section;               /* in lower case, as the key is */
    const char *key;                   /* "" for the line that opens a section */
    const char *value;                 /* without quotes or a comment */
    const char *place;                 /* "game.ini:12", or "--set hob.count" */
    const char *directory;             /* what a relative path starts from: "conf/", or "" */
    uint32_t line;                     /* 0 if it is not from the file */
    const char *overruled;             /* then, what the file says; or null */
} orr_config_entry;

typedef struct orr_config {
    orr_arena *arena;
    orr_config_entry *entries; /* in the order in which they were given */
    orr_config_entry *last;
    orr_config_entry **buckets; /* the same, by section and key; null until there is one */
    orr_index *sections;        /* the keys of each, in that order */
    uint32_t count;
    const char *path; /* of the file; or null */
} orr_config;

#define ORR_SWITCHES "plugins" /* the section */

/* Null if the section has none. */
const orr_config_entry *orr_config_first_key(const orr_config *config, const char *section);

#define ORR_EACH_KEY(entry, config, section)                                                       \
    for (const orr_config_entry *entry = orr_config_first_key(config, section); entry;             \
         (entry) = (entry)->next_key)

orr_status orr_config_read(orr_config *config, const char *path);

/* The same for a text that has been read from there, which it may change. */
orr_status orr_config_parse(orr_config *config, const char *path, char *text);

/* What overruled the file still does, unless the file has changed there. */
orr_status orr_config_read_again(orr_config *config);

/* Takes "section.key=value". `origin` is for its place: "--set". */
orr_status orr_config_set(orr_config *config, const char *assignment, const char *origin,
                          const orr_config_entry **entry);

/* Adds a copy of an entry that may be another config's. */
orr_status orr_config_add(orr_config *config, const orr_config_entry *entry);
void orr_config_remove(orr_config *config, const char *section, const char *key);

/* Replaces the keys of one section with those that it has in `from`. */
orr_status orr_config_take_section(orr_config *to, const char *section, const orr_config *from);

/* `to` is empty. */
orr_status orr_config_copy(orr_config *to, const orr_config *from);

/* The entry for that key, or null. */
const orr_config_entry *orr_config_find(const orr_config *config, const char *section,
                                        const char *key);

/* Either may be null. */
bool orr_config_same_value(const char *a, const char *b);

/* `path`, as the entry's author meant it; or null, with a message. */
const char *orr_config_path(orr_arena *arena, const orr_config_entry *entry, const char *path);

#endif
