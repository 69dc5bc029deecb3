#include "rig.h"

#include <orrery/scopes.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void rig_fail(const char *file, unsigned line, const char *format, ...)
{
    static char message[1 << 16];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    criterion_send_assert(
        &(struct criterion_assert_stats){.message = message, .line = line, .file = file});
    criterion_abort_test();
}

static void keep_line(void *user, orr_log_level level, const char *line)
{
    (void)level;
    rig *r = user;
    const size_t used = strlen(r->log);
    snprintf(r->log + used, sizeof r->log - used, "%s\n", line);
}

rig *rig_create(const orr_plugin *const *plugins)
{
    rig *r = calloc(1, sizeof *r);
    if (!r)
        abort();
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins",
                                        .user = r,
                                        .on_log = keep_line};
    ASSERT_OK(orr_kernel_create(&options, &r->kernel));
    r->orr = orr_kernel_context(r->kernel);
    r->reflect = RIG_LOOKUP(r, orr_reflect, ORR_REFLECT_ID);
    for (; plugins && *plugins; plugins++)
        ASSERT_OK(orr_kernel_add_plugin(r->kernel, *plugins));
    return r;
}

orr_status rig_try_start(rig *r, const char *config)
{
    ORR_TRY(orr_kernel_read_config(r->kernel, scratch_write("test.ini", config)));
    return orr_kernel_start(r->kernel);
}

rig *rig_start(const char *config, const orr_plugin *const *plugins)
{
    rig *r = rig_create(plugins);
    ASSERT_OK(rig_try_start(r, config));
    return r;
}

void rig_refuse(const char *config, const orr_plugin *const *plugins, orr_status status,
                const char *part)
{
    rig *r = rig_create(plugins);
    const orr_status got = rig_try_start(r, config);
    cr_assert(got == status, "the start gave %d, not %d with \"%s\": %s", got, status, part,
              got == ORR_OK ? "" : orr_last_error());
    ASSERT_CONTAINS(orr_last_error(), part);
    rig_stop(r);
}

void rig_stop(rig *r)
{
    orr_kernel_destroy(r->kernel);
    free(r);
}

void rig_frames(rig *r, uint64_t frames)
{
    ASSERT_OK(orr_kernel_run(r->kernel, frames, ORR_RUN_FAST));
}

uint64_t rig_hash(rig *r)
{
    uint64_t hash = 0;
    ASSERT_OK(r->reflect->hash(r->reflect, &hash));
    return hash;
}

typedef struct metric_search {
    const char *name;
    bool found;
    double value;
} metric_search;

static void match_metric(void *user, const orr_metric *metric)
{
    metric_search *search = user;
    if (strcmp(metric->field->name, search->name) == 0) {
        search->found = true;
        search->value = metric->is_real ? metric->real : (double)metric->integer;
    }
}

double rig_metric(rig *r, const char *plugin, const char *name)
{
    metric_search search = {.name = name};
    ASSERT_OK(r->reflect->metrics(r->reflect, plugin, match_metric, &search));
    cr_assert(search.found, "plugin %s has no metric %s", plugin, name);
    return search.value;
}

void rig_reopen(rig *r, orr_scope scope)
{
    const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    ASSERT_OK(scopes->close(scopes, scope));
    ASSERT_OK(scopes->open(scopes, ORR_SCOPE_LEVEL));
}

uint64_t rig_random(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (*seed >> 24) % bound;
}

orr_status rig_apply(rig *r, const orr_edit *edits, uint32_t flags)
{
    const orr_changes *changes = RIG_LOOKUP(r, orr_changes, ORR_CHANGES_ID);
    return changes->apply(changes, edits, flags, r->report, sizeof r->report);
}

orr_totals rig_totals(rig *r)
{
    orr_totals totals = {.size = sizeof totals};
    ASSERT_OK(r->reflect->totals(r->reflect, &totals));
    return totals;
}
