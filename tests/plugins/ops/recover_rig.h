/* The bundled world, with builds of fixtures/trouble.c beside it. */
#ifndef TESTS_RECOVER_RIG_H
#define TESTS_RECOVER_RIG_H

#include "command.h"
#include "forge.h"
#include "rig.h"

#include "kernel/kernel.h"

#include <stdio.h>
#include <stdlib.h>

#define TROUBLE "tests/plugins/ops/fixtures/trouble.c"
#define WORLD_CONFIG SOURCE_DIR "/conf/world.ini"
#define HASTY "recover.watchdog=500ms"
#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The build that kernels start with. */
static inline void drop_in(const char *name, const char *flags)
{
    forge(TROUBLE, scratch_text("-DNAME=%s %s", name, flags), scratch_text("mods/%s.so", name));
}

/* A build to be swapped in. */
static inline const char *build_of(const char *name, const char *flags)
{
    static int count;
    return forge(TROUBLE, scratch_text("-DNAME=%s %s", name, flags),
                 scratch_text("build-%d.so", ++count));
}

static inline void keep_all_but_chatter(void *user, orr_log_level level, const char *line)
{
    (void)level;
    rig *r = user;
    if (!strstr(line, "still here"))
        snprintf(r->log + strlen(r->log), sizeof r->log - strlen(r->log), "%s\n", line);
}

/* As under --dev: it recovers, and guards state by whatever means the machine has. */
static inline rig *start_world(const char *const *settings, const orr_plugin *const *plugins)
{
    rig *r = rig_create(plugins);
    r->kernel->options.is_dev = true;
    r->kernel->options.on_log = keep_all_but_chatter;
    ASSERT_OK(orr_kernel_read_config(r->kernel, WORLD_CONFIG));
    ASSERT_OK(orr_kernel_add_directory(r->kernel, scratch_path("mods/")));
    ASSERT_OK(orr_kernel_set(r->kernel, "hob.count=40"));
    ASSERT_OK(orr_kernel_set(r->kernel, "recover.watchdog=1min"));
    for (; settings && *settings; settings++)
        ASSERT_OK(orr_kernel_set(r->kernel, *settings));
    ASSERT_OK(orr_kernel_start(r->kernel));
    return r;
}

/* A world in which nothing goes wrong, to compare with. */
static inline rig *start_calm_world(void)
{
    return start_world(SETTINGS("kernel.on_fault=abort", "kernel.guard=off"), NULL);
}

/* Stops both, and asserts that they have come to the same state. */
static inline void assert_ends_like(rig *r, rig *calm)
{
    rig_frames(calm, r->orr->frame->id - calm->orr->frame->id);
    cr_assert_eq(rig_hash(r), rig_hash(calm), "the hashes differ, after:\n%s", r->log);
    rig_stop(calm);
    rig_stop(r);
}

static inline orr_status swap_in(rig *r, const char *name, const char *path)
{
    return RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = name, .text = path));
}

typedef struct standing {
    const char *name;
    const char *build; /* as logs show it */
    bool paused;
} standing;

static inline void note_standing(void *user, const orr_plugin_view *view)
{
    standing *found = user;
    if (strcmp(view->plugin->name, found->name) == 0)
        *found = (standing){found->name, scratch_text("%.8s", view->build), view->is_paused};
}

static inline standing standing_of(rig *r, const char *name)
{
    standing found = {.name = name};
    ASSERT_OK(r->reflect->plugins(r->reflect, note_standing, &found));
    cr_assert(found.build, "%s is not loaded", name);
    return found;
}

/* How a backtrace shows the line of `source` that ends with that word as a comment. */
static inline const char *line_in(const char *source, const char *word)
{
    const char *text = scratch_read(scratch_text(SOURCE_DIR "/%s", source), NULL);
    const char *place = strstr(text, scratch_text("/* %s */", word));
    cr_assert(place, "%s has no line marked %s", source, word);
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return scratch_text("/%s:%d", source, line);
}

static inline void assert_shows_line(const char *log, const char *way)
{
    ASSERT_CONTAINS(log,
                    scratch_text(" %s at " SOURCE_DIR "%s (trouble)", way, line_in(TROUBLE, way)));
}

static inline void assert_reports(const char *log, const char *build, const char *moment,
                                  uint64_t frame)
{
    ASSERT_CONTAINS(log, scratch_text("plugin \"trouble\", build %s, faulted in %s, frame %d: ",
                                      build, moment, (int)frame));
}

static inline int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* For commands that are to die: a sanitizer would otherwise take the signal, and exit. */
static inline void let_commands_crash(void)
{
    const char *options = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS",
           scratch_text("%s:handle_segv=0:handle_sigfpe=0:handle_sigbus=0", options ? options : ""),
           1);
}

static const char world_config[] = WORLD_CONFIG;
#define WORLD_WORDS(...)                                                                           \
    WORDS("run", world_config, "--plugins", "mods", "--set", "hob.count=40", __VA_ARGS__)
#define RUN_WORLD(...) command_finish(command_begin(WORLD_WORDS("--fast", __VA_ARGS__), -1))

#endif
