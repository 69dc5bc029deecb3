/* The folder beside a journal, in which each build is HASH.so. `orrery replay` uses this too. */
#ifndef JOURNAL_BUILDS_H
#define JOURNAL_BUILDS_H

#include <limits.h>
#include <stdbool.h>

enum {
    BUILD_DIGITS = 16
};

/* Its path. A link to the journal leads to the same one. */
bool builds_folder(const char *journal, char folder[PATH_MAX]);

bool builds_is_hash(const char *text);

/* Whether a server of this user's wrote that very file, and nothing has since. */
bool builds_is_own(int file);

/* Copies the file into the folder, unless that has it. Gives 0, or the number of the error. */
int builds_keep(int folder, const char *hash, int file);

/* Removes each of the server's own files that `is_used` turns down. */
void builds_prune(int folder, bool (*is_used)(void *user, const char *hash), void *user);

#endif
