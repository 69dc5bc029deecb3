/* A user's shell, and a copy of Orrery installed for that user. */
#ifndef TESTS_SHELL_H
#define TESTS_SHELL_H

#include "command.h"

/* Runs a script with `sh -e`, in the scratch folder, which is also its $HOME. It gets nothing from
 * the make that runs the tests, except $CC, with any sanitizer's flags. It also has
 *
 *     $CHECKOUT, $BUILT   the folders of the source, and of the build under test
 *     make_orrery ...     make in the checkout, which takes that build as it is */
pid_t shell_begin(const char *script);
outcome shell_run(const char *script);

/* Asserts that the script succeeds, and returns its stdout. */
const char *shell_output(const char *script);

/* Runs `make install` into that folder of the scratch folder, and returns the prefix. */
const char *shell_install(const char *folder);

#endif
