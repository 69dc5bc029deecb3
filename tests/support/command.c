#include "command.h"

#include "scratch.h"

#include <criterion/criterion.h>

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_MS 5000

const char command_program[] = BUILD_DIR "/orrery";

pid_t command_begin(const char *const *words, int terminal)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, scratch_path(""));
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch_write("stdout", ""), O_WRONLY,
                                     0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch_write("stderr", ""), O_WRONLY,
                                     0);
    if (terminal >= 0)
        posix_spawn_file_actions_adddup2(&actions, terminal, STDERR_FILENO);
    pid_t process = 0;
    cr_assert(posix_spawn(&process, words[0], &actions, NULL, (char *const *)words, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    return process;
}

outcome command_finish(pid_t process)
{
    int status = 0;
    cr_assert(waitpid(process, &status, 0) == process);
    return (outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = scratch_read(scratch_path("stdout"), NULL),
        .err = scratch_read(scratch_path("stderr"), NULL),
    };
}

void command_dismiss(pid_t process)
{
    if (!process || kill(process, SIGTERM) != 0)
        return;
    for (int waited_ms = 0; waitpid(process, NULL, WNOHANG) == 0; waited_ms++) {
        if (waited_ms == PATIENCE_MS)
            kill(process, SIGKILL);
        usleep(1000);
    }
}

json_t *command_json(outcome run)
{
    cr_assert(run.status == 0, "exit status %d: %s", run.status, run.err);
    json_error_t error;
    json_t *root = json_loads(run.out, JSON_REJECT_DUPLICATES, &error);
    cr_assert(root, "%s in %s", error.text, run.out);
    return root;
}

json_t *json_at(json_t *root, const char *path)
{
    for (const char *key = path;; key++) {
        const size_t length = strcspn(key, ".");
        root = json_object_get(root, scratch_text("%.*s", (int)length, key));
        cr_assert(root, "the JSON has no %s", path);
        key += length;
        if (!*key)
            return root;
    }
}
