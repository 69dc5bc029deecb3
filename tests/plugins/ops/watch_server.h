/* The real command on a real clock, with `watch` on and the drop-in directory "mods". */
#ifndef TESTS_WATCH_SERVER_H
#define TESTS_WATCH_SERVER_H

#include "forge.h"
#include "rig.h"
#include "shell.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define DIAL_SOURCE "tests/plugins/fixtures/watch_dial.c"

/* Polling is as good as off, so that a test which passes has heard from inotify. */
#define BRISK "[watch]\nquiet = 10ms\nmax_wait = 50ms\npoll = 1h\n"
#define PATIENT BRISK "grace = 1h\n"
#define HASTY BRISK "grace = 10ms\n"

enum {
    DEADLINE_MS = 30000,
    GLANCE_MS = 2,
};

static pid_t server;
static char server_log[1 << 20];

/* Builds the fixture as that plugin and edition, and renames it to `output`. */
static inline const char *dial(const char *name, int edition, const char *flags, const char *output)
{
    return forge(DIAL_SOURCE, scratch_text("-DNAME=%s -DEDITION=%d %s", name, edition, flags),
                 output);
}

static inline void drop_in(const char *name, int edition, const char *flags)
{
    dial(name, edition, flags, scratch_text("mods/%s.so", name));
}

static inline const char *config_with(const char *rest)
{
    return scratch_text("[kernel]\ninterval = 2ms\nplugin_dirs = mods\n%s", rest);
}

static inline const char *read_log(void)
{
    FILE *file = fopen(scratch_path("log"), "r");
    cr_assert(file);
    server_log[fread(server_log, 1, sizeof server_log - 1, file)] = '\0';
    fclose(file);
    return server_log;
}

static inline int times_logged(const char *part)
{
    int count = 0;
    for (const char *at = read_log(); (at = strstr(at, part)); at++)
        count++;
    return count;
}

/* A change is logged by the thread that asked for it, so perhaps after its effects have shown. */
#define ASSERT_LOGGED(part, times)                                                                 \
    do {                                                                                           \
        await_times((part), (times));                                                              \
        ASSERT_THAT(times_logged(part) == (times), "\"%s\" is not %d times in:\n%s", (part),       \
                    (times), server_log);                                                          \
    } while (0)

static inline void await_times(const char *part, int times)
{
    for (int waited_ms = 0; times_logged(part) < times; waited_ms += GLANCE_MS) {
        cr_assert(waited_ms < DEADLINE_MS, "no \"%s\" in:\n%s", part, server_log);
        const bool has_ended = waitpid(server, NULL, WNOHANG) != 0;
        server = has_ended ? 0 : server;
        cr_assert(!has_ended, "it ended before \"%s\":\n%s", part, read_log());
        usleep(GLANCE_MS * 1000);
    }
}

static inline void await(const char *part)
{
    await_times(part, 1);
}

/* The frame of the first line that has `part`. */
static inline long frame_of(const char *part)
{
    await(part);
    const char *at = strstr(server_log, part);
    while (*at != '#')
        at--;
    return strtol(at + 1, NULL, 10);
}

static inline void server_spawn(const char *const *words)
{
    const int log = open(scratch_write("log", ""), O_WRONLY | O_APPEND | O_CLOEXEC);
    server = command_begin(words, log);
    close(log);
}

/* The plugin that `settle` swaps. */
static inline void add_beacon(void)
{
    drop_in("beacon", 1, "");
}

#define RUN_WORDS "run", "game.ini", "--json", "--set", "plugins.watch=on"

static inline void server_launch(const char *const *words)
{
    add_beacon();
    server_spawn(words);
    await("beacon 1 runs");
}

static inline void server_start(const char *config)
{
    scratch_write("game.ini", config_with(config));
    server_launch(WORDS(RUN_WORDS));
}

/* Returns once the server has dealt with every file that was ready. The first swap may share their
 * change, and the second follows all that was logged of it. */
static inline void settle(void)
{
    for (int round = 0; round < 2; round++) {
        const int swaps = times_logged("swapped beacon:");
        size_t bytes = 0;
        const char *content = scratch_read(scratch_path("mods/beacon.so"), &bytes);
        cr_assert(rename(scratch_write_bytes(".beacon", content, bytes),
                         scratch_path("mods/beacon.so")) == 0);
        await_times("swapped beacon:", swaps + 1);
    }
}

static inline json_t *server_finish(void)
{
    const pid_t process = server;
    server = 0;
    scratch_write("stdout", ""); /* the test's shells have written there too */
    kill(process, SIGTERM);
    outcome run = command_finish(process);
    run.err = read_log();
    return command_json(run);
}

static inline json_int_t number_at(json_t *result, const char *path)
{
    return json_integer_value(json_at(result, path));
}

/* Ends the run, and asserts that the plugin took every turn and lost none of its count. */
static inline void finish_whole(const char *name)
{
    json_t *result = server_finish();
    const json_int_t ticks = number_at(result, scratch_text("plugins.%s.ticks", name));
    const json_int_t frames = number_at(result, "frames");
    cr_assert(ticks == frames, "%lld ticks in %lld frames:\n%s", ticks, frames, server_log);
    json_decref(result);
}

/* For a suite's `.fini`, so that a failed test leaves no server behind. */
static inline void server_kill(void)
{
    command_dismiss(server);
}

#endif
