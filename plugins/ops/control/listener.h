/* The socket's file: choosing it, making it and removing it. */
#ifndef CONTROL_LISTENER_H
#define CONTROL_LISTENER_H

#include <orrery/plugin.h>

#include <limits.h>
#include <sys/stat.h>

typedef struct listener {
    int socket;
    int folder;
    struct stat file;
    char path[PATH_MAX + 32];
} listener;

/* Finds what is wrong with a path that the config names, and touches nothing. */
orr_status listener_check(orr_context *orr, const char *path);

/* `path` is "" for a socket of the process's own in the user's private folder. */
orr_status listener_open(orr_context *orr, const char *path, listener *opened);

/* Removes the file, so that no more clients come. Closing does that too. */
void listener_remove(const listener *opened);
void listener_close(const listener *opened);

#endif
