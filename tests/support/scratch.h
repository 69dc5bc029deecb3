/* Files for a test. Each test runs in a process of its own, and has a folder of its own. The text
 * that these functions return lasts until the test ends. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include <stddef.h>

const char *scratch_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The full path of `name` in the folder. Any folders that `name` has in it are made. */
const char *scratch_path(const char *name);

/* Both write a file there, and return its path. */
const char *scratch_write(const char *name, const char *text);
const char *scratch_write_bytes(const char *name, const void *bytes, size_t count);

/* Writes a .map file from its rows, each of which ends with "\n". */
const char *scratch_write_map(const char *name, const char *rows);

/* The content of any file, with a NUL after it. `count` may be null. */
const char *scratch_read(const char *path, size_t *count);

/* The path of a file in the shared material beside the checkout. Skips the test if it is absent. */
const char *scratch_shared(const char *name);

#endif
