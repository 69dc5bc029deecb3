/* A config, from its bytes to the first frames of the plugins that it names. Those are the plugins
 * of the simulation, as far as they have been built: none opens a socket. */
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[] = {
    "world",  "level",   "nav",       "jobs",        "hob",      "flow",        "physics",
    "timers", "deform",  "road",      "dust",        "adaptive", "leaderboard", "arena",
    "lobby",  "respawn", "inventory", "achievement", "spawn",    "spectator",   "teams"};

#define PLUGIN_COUNT (sizeof names / sizeof *names)

static const orr_plugin *plugins[PLUGIN_COUNT];

static const char every_syntax[] =
    "[kernel]\ninterval = 0.05 s ; a comment\nmax_catch_up: 3\nseed = 7\nguard = off\n"
    "log_level = debug\nlog_format = json\nplugin_dirs = ., ..\n"
    "  [Plugins] # another\nHOB = yes\nflow = on\n"
    "[level]\nmap = 'levels/meadow.map'\nlandmark.keep = \"33, 27\"\nlandmark.mill = 9, 39\n"
    "[hob]\nspeed = 2.5\nevery = 2\nbudget = 3\npriority = -4\n[flow]\ngrace = 2min\n";

static void add_plugin(orr_kernel *kernel, const char *id, bool is_added[PLUGIN_COUNT])
{
    for (size_t i = 0; i < PLUGIN_COUNT; i++) {
        if (!plugins[i] || is_added[i] || strcspn(id, "./") != strlen(names[i]) ||
            strncmp(id, names[i], strlen(names[i])) != 0)
            continue;
        is_added[i] = true;
        INSIST(orr_kernel_add_plugin(kernel, plugins[i]) == ORR_OK);
        ORR_EACH_ENTRY (orr_need, need, plugins[i]->needs)
            if (!(need->flags & ORR_OPTIONAL))
                add_plugin(kernel, need->id, is_added);
    }
}

/* Large crowds are valid, and only slow. */
static bool run(const void *data, size_t size)
{
    const fuzz_bytes text = fuzz_confine(data, size);
    bool is_added[PLUGIN_COUNT] = {false};
    orr_kernel *kernel = fuzz_kernel(NULL, NULL);
    fuzz_write("game.ini", text.bytes, text.count);
    for (size_t i = 0; i < PLUGIN_COUNT; i++)
        if (memmem(data, size, names[i], strlen(names[i])))
            add_plugin(kernel, names[i], is_added);
    orr_status status = orr_kernel_read_config(kernel, "game.ini");
    INSIST(status == ORR_OK || (status == ORR_INVALID && strstr(orr_last_error(), "game.ini")));
    if (status == ORR_OK && memmem(data, size, "hob", 3))
        status = orr_kernel_set(kernel, "hob.count=4");
    const bool has_started = status == ORR_OK && fuzz_start(kernel, "");
    INSIST(!has_started || orr_kernel_run(kernel, 2, ORR_RUN_FAST) == ORR_OK);
    orr_kernel_destroy(kernel);
    free(text.bytes);
    return has_started;
}

void fuzz_set_up(void)
{
    for (size_t i = 0; i < PLUGIN_COUNT; i++)
        plugins[i] = fuzz_plugin(names[i]);
    fuzz_bring(SOURCE_DIR "/conf/levels/*", "levels_");
    fuzz_bring(SOURCE_DIR "/conf/levels/*.map", "");
    fuzz_seed_texts(SOURCE_DIR "/conf/*.ini");
    fuzz_seed_text(every_syntax);
    INSIST(run(every_syntax, strlen(every_syntax)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run(data, size);
    return 0;
}
