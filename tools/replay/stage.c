/* A journal may be a stranger's. So it names builds only by their hashes, and of its settings only
 * those count that cannot lead to code. */
#include "stage.h"

#include "../../plugins/ops/journal/builds.h"
#include "home.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_build(const fact *f)
{
    return f->kind == FACT_BUILD || f->kind == FACT_PAUSED_BUILD;
}

static bool is_plugin_name(const char *name)
{
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return length && !name[length] && strcmp(name, "kernel") != 0 && strcmp(name, "plugins") != 0;
}

static bool is_in(const char *folder, const char *name, char path[PATH_MAX])
{
    return folder && snprintf(path, PATH_MAX, "%s/%s.so", folder, name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

typedef struct comparison {
    const char *hash;
    char *path;
} comparison;

static void compare_build(void *user, const orr_plugin_view *view)
{
    const comparison *c = user;
    if (strcmp(view->build, c->hash) == 0)
        snprintf(c->path, PATH_MAX, "%s", view->path);
}

/* The plugin of that name in a folder, if it is that very build. */
static bool is_named_in(const char *folder, const fact *build, char path[PATH_MAX])
{
    orr_kernel *kernel = NULL;
    if (!is_in(folder, build->name, path))
        return false;
    *path = '\0';
    if (orr_kernel_create(&(orr_kernel_options){sizeof(orr_kernel_options), .bundled_dir = folder},
                          &kernel) == ORR_OK)
        orr_kernel_browse(kernel, build->name, compare_build, &(comparison){build->value, path});
    orr_kernel_destroy(kernel);
    return *path;
}

/* A file that has passed for the server's own stays open, so that no other can take its place. */
static orr_status find_build(const stage *s, const fact *build, char path[PATH_MAX], int *file)
{
    char folder[PATH_MAX];
    char bundled[PATH_MAX];
    if (is_in(s->builds, build->value, path))
        return ORR_OK;
    const bool is_beside = builds_folder(s->journal, folder) && is_in(folder, build->value, path);
    if (is_beside && builds_is_own(*file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK))) {
        snprintf(path, PATH_MAX, "/proc/self/fd/%d", *file);
        return ORR_OK;
    }
    if (is_named_in(s->builds, build, path) ||
        (home_find(HOME_PLUGINS, bundled) && is_named_in(bundled, build, path)))
        return ORR_OK;
    if (is_beside)
        return s->orr->fail(s->orr, ORR_INVALID,
                            "the build %s of \"%s\" is in %s, but no server of this user's wrote "
                            "it there. It is code; if you trust it, add --builds %s",
                            build->value, build->name, folder, folder);
    return s->orr->fail(s->orr, ORR_INVALID,
                        "the build %s of \"%s\" is missing from %s; name a folder that has it, "
                        "with --builds",
                        build->value, build->name, s->builds ? s->builds : folder);
}

static orr_status add_build(stage *s, fact *build)
{
    char path[PATH_MAX];
    if (!is_plugin_name(build->name) || (*build->value && !builds_is_hash(build->value)))
        return s->orr->fail(s->orr, ORR_INVALID, "it names a build that cannot be: %.40s of %.40s",
                            build->value, build->name);
    if (is_in(s->plugins, build->name, path))
        s->stand_ins++;
    else if (!*build->value)
        return s->orr->fail(s->orr, ORR_INVALID,
                            "plugin \"%s\" had no file, so only its own host can replay it",
                            build->name);
    else if (build->build_file >= 0 && builds_is_own(build->build_file))
        snprintf(path, sizeof path, "/proc/self/fd/%d", build->build_file);
    else
        ORR_TRY(find_build(s, build, path, &build->build_file));
    return orr_kernel_add_build(s->kernel, &(orr_cast_member){sizeof(orr_cast_member), build->name,
                                                              build->value, path,
                                                              build->kind == FACT_PAUSED_BUILD});
}

static bool is_allowed(const fact *facts, const char *key)
{
    const size_t section_bytes = strcspn(key, ".");
    for (const fact *f = facts; f; f = f->next)
        if (is_build(f) && strlen(f->name) == section_bytes &&
            memcmp(f->name, key, section_bytes) == 0)
            return true;
    return strcmp(key, "kernel.seed") == 0 || strcmp(key, "kernel.interval") == 0 ||
           strcmp(key, "kernel.enable_servicing") == 0;
}

static orr_status add_setting(const stage *s, const fact *facts, const fact *setting)
{
    char *assignment = NULL;
    if (!is_allowed(facts, setting->name))
        return s->orr->fail(s->orr, ORR_INVALID,
                            "it has the setting %.80s, which no server records", setting->name);
    if (asprintf(&assignment, "%s=%s", setting->name, setting->value) < 0)
        return s->orr->fail(s->orr, ORR_NO_MEMORY, "out of memory");
    const orr_status status = orr_kernel_set(s->kernel, assignment);
    free(assignment);
    return status;
}

typedef struct roll_call {
    const stage *stage;
    fact *facts;
    orr_status status;
} roll_call;

/* A file's name says which build it is, and may be wrong. */
static void check_build(void *user, const orr_plugin_view *view)
{
    roll_call *call = user;
    orr_context *orr = call->stage->orr;
    const char *name = view->plugin->name;
    char path[PATH_MAX];
    const fact *build = fact_find(call->facts, FACT_BUILD, name);
    build = build ? build : fact_find(call->facts, FACT_PAUSED_BUILD, name);
    if (build && strcmp(build->value, view->build) != 0 && !is_in(call->stage->plugins, name, path))
        call->status = orr->fail(
            orr, ORR_INVALID,
            "the file %s.so holds another build of \"%s\", %s; to try that, use --plugins",
            build->value, name, view->build);
}

orr_status stage_open(stage *s, fact *facts, const entry *snapshot)
{
    static const char *const explainers[] = {"recover", NULL};
    char bundled[PATH_MAX];
    const orr_kernel_options options = {
        .size = sizeof options,
        .bundled_dir =
            home_find(HOME_PLUGINS, bundled) && access(bundled, F_OK) == 0 ? bundled : NULL,
        .user = s->user,
        .on_log = s->on_log,
        .default_plugins = explainers,
        .is_trial = true};
    ORR_TRY(orr_kernel_create(&options, &s->kernel));
    s->orr = orr_kernel_context(s->kernel);
    s->recording = s->orr->lookup(s->orr, ORR_RECORDING_ID, sizeof *s->recording);
    s->reflect = s->orr->lookup(s->orr, ORR_REFLECT_ID, sizeof *s->reflect);
    if (!s->recording || !s->reflect)
        return ORR_NO_MEMORY;
    for (fact *f = facts; f; f = f->next)
        ORR_TRY(is_build(f)               ? add_build(s, f)
                : f->kind == FACT_SETTING ? add_setting(s, facts, f)
                                          : ORR_OK);
    ORR_TRY(s->recording->tap_assets(s->recording, fact_give_file, facts));
    ORR_TRY(orr_kernel_start_from(s->kernel, snapshot->bytes, snapshot->count));
    roll_call call = {s, facts, ORR_OK};
    ORR_TRY(s->reflect->plugins(s->reflect, check_build, &call));
    return call.status;
}

void stage_close(stage *s)
{
    orr_kernel_destroy(s->kernel);
    s->kernel = NULL;
}
