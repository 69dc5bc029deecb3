/* Real servers for the tests of `control` and `orrery ctl`. Each test has a runtime folder of its
 * own, so it can reach no server but those that it starts. */
#ifndef TESTS_CONTROL_RIG_H
#define TESTS_CONTROL_RIG_H

#include "command.h"
#include "rig.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CTL(...) ORRERY("ctl", __VA_ARGS__)
#define CONTROL_SUITE(name) TestSuite(name, .init = control_set_up, .fini = control_tear_down)

/* Waits for a condition, for a minute or more. */
#define EVENTUALLY(condition)                                                                      \
    for (int tries = 0; !(condition); usleep(2000))                                                \
    cr_assert(++tries < 30000, "%s never came true", #condition)

typedef struct server {
    pid_t process;
    const char *log;
    const char *out;
} server;

/* Servers, and clients in the background, that have yet to be waited for. */
static pid_t control_children[64];
static size_t control_child_count;

static inline void control_set_up(void)
{
    setenv("XDG_RUNTIME_DIR", scratch_path("runtime/"), 1);
    setenv("TMPDIR", scratch_path("temporary/"), 1);
    cr_assert(chdir(scratch_path("")) == 0);
    cr_assert(symlink(BUILD_DIR "/tests/fixtures/cabinet.so", scratch_path("mods/cabinet.so")) ==
              0);
    scratch_write("game.ini", "[kernel]\ninterval = 1h\nplugin_dirs = mods\n"
                              "[plugins]\ncontrol = on\n[cabinet]\nshelf.top = 1\n");
}

static inline void control_tear_down(void)
{
    for (size_t i = 0; i < control_child_count; i++)
        command_dismiss(control_children[i]);
}

static inline const char *server_log(server s)
{
    return scratch_read(s.log, NULL);
}

/* Starts `orrery ARGUMENTS` in a folder of the scratch folder. */
static inline server background(const char *folder, const char *arguments)
{
    const size_t number = control_child_count++;
    server s = {.log = scratch_write(scratch_text("%zu.log", number), ""),
                .out = scratch_write(scratch_text("%zu.out", number), "")};
    const char *script = scratch_text("cd '%s' && exec '%s' %s >'%s' 2>'%s'",
                                      scratch_path(scratch_text("%s/", folder)), command_program,
                                      arguments, s.out, s.log);
    s.process = command_begin((const char *const[]){"/bin/sh", "-c", script, NULL}, -1);
    control_children[number] = s.process;
    return s;
}

static inline server serve_in(const char *folder, const char *arguments)
{
    const server s = background(folder, scratch_text("run %s", arguments));
    EVENTUALLY(strstr(server_log(s), "listening at") || strstr(server_log(s), "orrery: "));
    ASSERT_CONTAINS(server_log(s), "listening at");
    return s;
}

/* With game.ini's interval, it runs its first frame and then no other unless it is told to. */
static inline server serve(const char *options)
{
    return serve_in(".", scratch_text("game.ini %s", options));
}

static const char meadow_config[] = SOURCE_DIR "/conf/world.ini";

static inline server serve_meadow(void)
{
    return serve_in(
        ".", scratch_text("'%s' --dev --set kernel.interval=1h --set hob.count=20", meadow_config));
}

static inline const char *server_socket(server s)
{
    const char *path = strstr(server_log(s), "listening at ") + strlen("listening at ");
    return scratch_text("%.*s", (int)strcspn(path, "\n"), path);
}

static inline outcome finish(server s)
{
    const int status = command_finish(s.process).status;
    for (size_t i = 0; i < control_child_count; i++)
        control_children[i] = control_children[i] == s.process ? 0 : control_children[i];
    return (outcome){status, scratch_read(s.out, NULL), server_log(s)};
}

static inline const char *said(outcome run)
{
    cr_assert(run.status == 0 && !run.err[0], "exit status %d: %s", run.status, run.err);
    return run.out;
}

static inline void refused(outcome run, int status, const char *part)
{
    cr_assert(run.status == status, "exit status %d: %s%s", run.status, run.out, run.err);
    ASSERT_CONTAINS(run.err, part);
    cr_assert_str_empty(run.out);
}

/* Ending cleanly is also what lets the leak checker see the server. */
static inline outcome quit(server s)
{
    said(CTL("--socket", server_socket(s), "quit"));
    const outcome run = finish(s);
    cr_assert(run.status == 0, "exit status %d: %s", run.status, run.err);
    return run;
}

/* The value at `path` of the JSON that a command printed, as JSON. */
static inline const char *json_text(outcome run, const char *path)
{
    json_t *root = command_json(run);
    char *dumped = json_dumps(json_at(root, path), JSON_ENCODE_ANY);
    const char *text = scratch_text("%s", dumped);
    free(dumped);
    json_decref(root);
    return text;
}

static inline const char *status_of(const char *path)
{
    return json_text(CTL("status", "--json"), path);
}

static inline long frames_now(void)
{
    return strtol(status_of("frames"), NULL, 10);
}

#endif
