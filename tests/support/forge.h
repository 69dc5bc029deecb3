/* Building plugins while a test runs, as a user's `make` would. */
#ifndef TESTS_FORGE_H
#define TESTS_FORGE_H

/* Compiles a source of the checkout, such as "tests/kernel/fixtures/lamp.c", with debug information
 * and with `flags`. The result is renamed to `output`, in the scratch folder, and its path
 * returned. It has no sanitizer, so its faults reach the kernel. */
const char *forge(const char *source, const char *flags, const char *output);

#endif
