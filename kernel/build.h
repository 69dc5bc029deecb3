/* One build of a plugin: its code, and its checked descriptor. Any thread. */
#ifndef KERNEL_BUILD_H
#define KERNEL_BUILD_H

#include "arena.h"
#include "image.h"

#include <stdatomic.h>

typedef struct orr_build {
    atomic_uint holders;
    orr_arena arena;
    orr_image image;
    orr_plugin plugin;
    const char *path; /* "" for a descriptor that was registered directly */
    char label[17];   /* the file's hash; "" likewise */
} orr_build;

/* Opens the file at `path`, unless there is a `descriptor`, as a build of the plugin `name`. */
orr_status orr_build_open(const char *name, const char *path, const orr_plugin *descriptor,
                          orr_build **build);

orr_build *orr_build_hold(orr_build *build);

/* The last holder closes it. */
void orr_build_release(orr_build *build);

/* Returns `status`, with the file or else the plugin in front of a failure's message. */
orr_status orr_build_blame(orr_status status, const char *name, const char *path);

#endif
