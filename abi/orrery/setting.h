/* Settings. A plugin declares its keys; the kernel checks the config against them and writes the
 * values into the plugin's `self` before `attach`. When one changes in a running kernel, the plugin
 * is detached, and attached again with a new `self`. */
#ifndef ORRERY_SETTING_H
#define ORRERY_SETTING_H

#include "base.h"

typedef uint32_t orr_setting_kind;
enum {
    /*                           the member is     the config says */
    ORR_SETTING_INT = 1,      /* int64_t           250 */
    ORR_SETTING_BOOL = 2,     /* bool              on, off, true, false, yes, no, 1, 0 */
    ORR_SETTING_FIXED = 3,    /* orr_fixed         1.5 */
    ORR_SETTING_DURATION = 4, /* int64_t, in ns    100ms, with ns, us, ms, s, min or h */
    ORR_SETTING_RATE = 5,     /* int64_t, in mHz   60hz */
    ORR_SETTING_CHOICE = 6,   /* uint32_t index    one of `choices` */
    ORR_SETTING_TEXT = 7,     /* const char *      anything; "" when unset */
    ORR_SETTING_PATH = 8,     /* const char *      a path, relative to the config; "" when unset */
};

/* Defaults and bounds are written as a user would write them. */
typedef struct orr_setting {
    uint32_t size;
    uint32_t self_offset;
    uint32_t self_bytes;
    const char *name;
    bool is_family; /* see ORR_FAMILY */
    orr_setting_kind kind;
    const char *initial; /* null: zero, or empty text */
    const char *help;
    const char *min; /* null: the least that the member holds, or zero for a duration or rate */
    const char *max;
    const char *choices; /* "auto|pages|off" */
    bool needs_restart;  /* a plugin that is running cannot take a new value */
} orr_setting;

/* ORR_SETTING(self, count, ORR_SETTING_INT, "10", "How many to make.", .min = "0", .max = "99") */
#define ORR_SETTING(self, member, setting_kind, initial_text, ...)                                 \
    {                                                                                              \
        .size = sizeof(orr_setting), .self_offset = offsetof(self, member),                        \
        .self_bytes = ORR_SIZEOF_MEMBER(self, member), .name = #member, .kind = (setting_kind),    \
        .initial = (initial_text), .help = __VA_ARGS__                                             \
    }

/* Keys that the user names: for the member `item`, `item.berry = 40` and `item.flint = 5`.
 * `self.member` is a `const orr_entry *`: a table, sorted by name. */
#define ORR_FAMILY(self, member, setting_kind, ...)                                                \
    {                                                                                              \
        .size = sizeof(orr_setting), .self_offset = offsetof(self, member),                        \
        .self_bytes = ORR_SIZEOF_MEMBER(self, member), .name = #member, .is_family = true,         \
        .kind = (setting_kind), .help = __VA_ARGS__                                                \
    }

typedef struct orr_entry {
    uint32_t size;
    const char *key;  /* "item.berry" */
    const char *name; /* "berry": at most 31 lower-case letters, digits and underscores */
    const char *text;
    int64_t number; /* for every kind but text and path */
} orr_entry;

#endif
