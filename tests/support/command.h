/* Running the real orrery command. */
#ifndef TESTS_COMMAND_H
#define TESTS_COMMAND_H

#include <jansson.h>

#include <sys/types.h>

typedef struct outcome {
    int status; /* the exit status, or 128 and the signal */
    const char *out;
    const char *err;
} outcome;

extern const char command_program[];

/* Runs it in the scratch folder: ORRERY("run", "test.ini", "--fast"). */
#define ORRERY(...) command_finish(command_begin(WORDS(__VA_ARGS__), -1))
#define WORDS(...) ((const char *const[]){command_program, __VA_ARGS__, NULL})

/* Its stderr goes to `terminal`, or else to the file "stderr" in the scratch folder. */
pid_t command_begin(const char *const *words, int terminal);
outcome command_finish(pid_t process);

/* For a server that a test leaves running. It is killed only if it does not end when asked, as the
 * leak checker and gcov learn nothing from a killed process. */
void command_dismiss(pid_t process);

/* Asserts that the run succeeded, and that its stdout is JSON. The caller frees the result. */
json_t *command_json(outcome run);

/* The value at a path such as "plugins.hob.count", which must exist. */
json_t *json_at(json_t *root, const char *path);

#endif
