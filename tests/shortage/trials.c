#include "trials.h"

#include <orrery/api/flow.h>
#include <orrery/changes.h>
#include <orrery/scopes.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define VARIANTS BUILD_DIR "/tests/variants"
#define LOOKUP(a, type, id)                                                                        \
    ((const type *)orr_kernel_context((a)->kernel)                                                 \
         ->lookup(orr_kernel_context((a)->kernel), (id), sizeof(type)))

static void hear(void *user, orr_log_level level, const char *line)
{
    attempt *a = user;
    if (level < ORR_LOG_WARNING)
        return;
    a->has_complained |= trial_blames_memory(line);
    snprintf(a->complaint, sizeof a->complaint, "%s", line);
}

bool trial_blames_memory(const char *message)
{
    return strstr(message, "memory") || strstr(message, strerror(EAGAIN));
}

static orr_status start(attempt *a)
{
    const orr_kernel_options options = {
        .size = sizeof options, .bundled_dir = BUILD_DIR "/plugins", .user = a, .on_log = hear};
    ORR_TRY(orr_kernel_create(&options, &a->kernel));
    ORR_TRY(orr_kernel_read_config(a->kernel, a->trial->config));
    ORR_TRY(orr_kernel_add_directory(a->kernel, VARIANTS "/plain"));
    for (const char *const *setting = a->trial->settings; *setting; setting++)
        ORR_TRY(orr_kernel_set(a->kernel, *setting));
    return orr_kernel_start(a->kernel);
}

/* Enough to fill the caches again, and to finish a travel. */
static orr_status go_on(attempt *a)
{
    return orr_kernel_run(a->kernel, 4, ORR_RUN_FAST);
}

static orr_status begin(attempt *a)
{
    ORR_TRY(start(a));
    return go_on(a);
}

/* Until hobs have arrived, and players have shot. */
static orr_status play(attempt *a)
{
    ORR_TRY(start(a));
    return orr_kernel_run(a->kernel, 100, ORR_RUN_FAST);
}

/* Changes. */

typedef struct swap_list {
    orr_edit edits[64];
    char paths[64][sizeof VARIANTS + 64];
    size_t count;
} swap_list;

static void add_swap(void *user, const orr_plugin_view *view)
{
    swap_list *list = user;
    if (view->plugin->pinned)
        return;
    char *path = list->paths[list->count];
    snprintf(path, sizeof *list->paths, VARIANTS "/reshape/%s.so", view->plugin->name);
    list->edits[list->count++] =
        (orr_edit)ORR_EDIT(ORR_EDIT_SWAP, .name = view->plugin->name, .text = path);
}

static orr_status apply(attempt *a, const orr_edit *edits)
{
    const orr_changes *changes = LOOKUP(a, orr_changes, ORR_CHANGES_ID);
    return changes ? changes->apply(changes, edits, 0, NULL, 0) : ORR_NO_MEMORY;
}

static orr_status reshape_all(attempt *a)
{
    const orr_reflect *reflect = LOOKUP(a, orr_reflect, ORR_REFLECT_ID);
    swap_list list = {0};
    ORR_TRY(reflect ? reflect->plugins(reflect, add_swap, &list) : ORR_NO_MEMORY);
    return apply(a, list.edits);
}

static orr_status switch_plugins(attempt *a)
{
    return apply(a, ORR_TABLE(orr_edit, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.pedlar=off"),
                              ORR_EDIT(ORR_EDIT_SET, .text = "plugins.physics=on"),
                              ORR_EDIT(ORR_EDIT_SET, .text = "hob.speed=9")));
}

/* Travel. */

static orr_status reopen(attempt *a)
{
    const orr_scopes *scopes = LOOKUP(a, orr_scopes, ORR_SCOPES_ID);
    ORR_TRY(scopes ? scopes->close(scopes, ORR_SCOPE_WORLD) : ORR_NO_MEMORY);
    ORR_TRY(scopes->open(scopes, ORR_SCOPE_LEVEL));
    return go_on(a);
}

static orr_status travel(attempt *a)
{
    const orr_flow *flow = LOOKUP(a, orr_flow, ORR_FLOW_ID);
    for (orr_travel_kind kind = ORR_SWAP_LEVEL; kind <= ORR_KEEP_SOULS; kind++) {
        ORR_TRY(flow ? flow->travel(flow, ORR_TRAVEL(kind % 2 ? "pit" : "yard", .kind = kind))
                     : ORR_NO_MEMORY);
        ORR_TRY(go_on(a));
    }
    return ORR_OK;
}

/* A server's files, in the working directory. */

static orr_status remove_journal(attempt *a)
{
    (void)a;
    static const char *const files[] = {"journal", "journal-wal", "journal-shm", "journal.key",
                                        "journal.tokens"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        unlink(files[i]);
    return ORR_OK;
}

static orr_status write_journal(attempt *a)
{
    remove_journal(a);
    ORR_TRY(play(a));
    orr_kernel_destroy(a->kernel);
    a->kernel = NULL;
    return rename("journal", "saved") == 0 ? ORR_OK : ORR_FAILED;
}

static orr_status restore_journal(attempt *a)
{
    remove_journal(a);
    const int from = open("saved", O_RDONLY);
    const int to = open("journal", O_WRONLY | O_CREAT, 0600);
    const ssize_t copied = sendfile(to, from, NULL, INT32_MAX);
    close(from);
    close(to);
    return copied > 0 ? ORR_OK : ORR_FAILED;
}

#define WORLD SOURCE_DIR "/tests/shortage/world.ini"
#define ARENA SOURCE_DIR "/tests/shortage/arena.ini"
#define WITH(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ABORT "kernel.on_fault=abort"
#define RECOVER "kernel.on_fault=recover"
#define SERVER                                                                                     \
    "plugins.journal=on", "journal.path=journal", "plugins.control=on", "control.socket=socket",   \
        "plugins.enet=on", "enet.port=0", "plugins.websocket=on", "websocket.port=0",              \
        "plugins.replication=on", "plugins.recover=on", "plugins.jobs=on", "jobs.workers=2"

const trial trials[] = {
    {"start-world", WORLD, WITH(ABORT), .act = play},
    {"start-arena", ARENA, WITH(ABORT), .act = play},
    {"swap-world", WORLD, WITH(ABORT), .prepare = play, .change = reshape_all, .act = go_on},
    {"swap-arena", ARENA, WITH(RECOVER), .prepare = play, .change = reshape_all, .act = go_on},
    {"switch-world", WORLD, WITH(ABORT), .prepare = play, .change = switch_plugins, .act = go_on},
    {"travel-world", WORLD, WITH(ABORT), .prepare = play, .act = reopen},
    {"travel-arena", ARENA, WITH(ABORT), .prepare = play, .act = travel},
    {"travel-recover", ARENA, WITH(RECOVER), .prepare = play, .act = travel},
    {"start-server", ARENA, WITH(SERVER), .spares_libraries = true, .reset = remove_journal,
     .act = begin},
    {"resume-server", ARENA, WITH(SERVER), .spares_libraries = true, .prepare = write_journal,
     .reset = restore_journal, .act = begin},
    {0},
};
