#include "kernel.h"

#include "context.h"
#include "loader.h"
#include "reflect.h"
#include "setting.h"
#include "table.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

#define SETTING(...) ORR_SETTING(orr_kernel_settings, __VA_ARGS__)

static const orr_setting settings[] = {
    SETTING(interval, ORR_SETTING_DURATION, "100ms", "The time from one frame to the next.",
            .min = "10us", .max = "1h"),
    SETTING(rate, ORR_SETTING_RATE, NULL, "Frames a second, in place of `interval`.",
            .min = "0.001hz", .max = "100000hz"),
    SETTING(max_catch_up, ORR_SETTING_INT, "5",
            "How many late ticks are made up after a stall. The rest are dropped and counted.",
            .min = "0", .max = "100000"),
    SETTING(enable_servicing, ORR_SETTING_BOOL, "off", "Whether frames have a Servicing phase."),
    SETTING(seed, ORR_SETTING_INT, "1", "Seeds every plugin's random stream."),
    SETTING(plugin_dirs, ORR_SETTING_TEXT, NULL, "Drop-in directories, with commas between them."),
    SETTING(guard, ORR_SETTING_CHOICE, "auto", "How a write in the wrong phase is stopped.",
            .choices = ORR_GUARD_CHOICES),
    SETTING(log_level, ORR_SETTING_CHOICE, "info", "The least that is logged.",
            .choices = ORR_LOG_LEVELS),
    SETTING(log_format, ORR_SETTING_CHOICE, "text", "With json, each line is one object.",
            .choices = ORR_LOG_FORMATS),
    {0},
};

static const orr_provide provides[] = {
    ORR_PROVIDE(orr_text_interface, ORR_ASSETS_ID, .always = true),
    ORR_PROVIDE(orr_clock_interface, ORR_CLOCK_ID, .always = true),
    ORR_PROVIDE(orr_reflect_interface, ORR_REFLECT_ID, .always = true),
    ORR_PROVIDE(orr_scope_interface, ORR_SCOPES_ID, .always = true),
    {0},
};

/* The kernel describes itself as a plugin does, so its section and its interfaces need no code of
 * their own. */
static const orr_plugin descriptor = {
    ORR_PLUGIN_HEAD,
    .name = "kernel",
    .version = ORR_VERSION,
    .help = "The clock, the frame, hooks, state and the loader.",
    .flags = ORR_PLUGIN_OBSERVER,
    .every = 1,
    .settings = settings,
    .provides = provides,
};

orr_status orr_kernel_create(const orr_kernel_options *options, orr_kernel **kernel)
{
    orr_kernel *made = calloc(1, sizeof *made);
    *kernel = NULL;
    if (!made)
        return ORR_OUT_OF_MEMORY();
    orr_table_copy_entry(&made->options, sizeof made->options, options);
    orr_kernel_claim_thread(made);
    made->frame.size = sizeof made->frame;
    made->current = &made->host;
    made->host = (orr_instance){
        .kernel = made, .plugin = descriptor, .path = "", .attached = true, .running = true};
    orr_context_init(&made->host, &made->settings);
    orr_hook_init(&made->hooks);
    pthread_mutex_init(&made->log.lock, NULL);
    pthread_mutex_init(&made->posts.lock, NULL);
    sem_init(&made->clock.wake, 0, 0);

    orr_status status = orr_setting_apply(&made->host);
    if (status == ORR_OK && made->options.bundled_dir)
        status = orr_catalog_scan(made, made->options.bundled_dir, true);
    if (status == ORR_OK)
        *kernel = made;
    else
        orr_kernel_destroy(made);
    return status;
}

orr_status orr_kernel_check_new(const orr_kernel *kernel)
{
    if (kernel->stage == ORR_KERNEL_NEW)
        return ORR_OK;
    return ORR_FAIL(ORR_WRONG_PHASE, "the kernel has been started already, or has failed");
}

orr_status orr_kernel_break_on(orr_kernel *kernel, orr_status status)
{
    if (status != ORR_OK)
        kernel->stage = ORR_KERNEL_BROKEN;
    return status;
}

/* The file may give one of `interval` and `rate`, and the command line may overrule it. */
static orr_status choose_interval(orr_kernel *kernel)
{
    const orr_config_entry *interval = orr_config_find(&kernel->config, "kernel", "interval");
    const orr_config_entry *rate = orr_config_find(&kernel->config, "kernel", "rate");
    if (interval && rate && (interval->line == 0) == (rate->line == 0))
        return orr_setting_reject(&kernel->host.context, "rate",
                                  "%s sets \"interval\" too; keep one of them", interval->place);
    const int64_t millihertz = kernel->settings.rate;
    const bool by_rate = rate && !(interval && interval->line == 0);
    kernel->clock.interval_ns =
        by_rate ? (1000 * ORR_SECOND + millihertz / 2) / millihertz : kernel->settings.interval;
    return ORR_OK;
}

static orr_status scan_plugin_dirs(orr_kernel *kernel)
{
    const orr_config_entry *entry = orr_config_find(&kernel->config, "kernel", "plugin_dirs");
    if (!entry)
        return ORR_OK;
    char *rest = orr_arena_print(&kernel->arena, "%s", entry->value);
    if (!rest)
        return ORR_NO_MEMORY;
    while (rest) {
        const char *path = orr_config_path(kernel, entry, orr_text_trim(strsep(&rest, ",")));
        if (!path)
            return ORR_NO_MEMORY;
        if (path[0])
            ORR_TRY(ORR_WITHIN(orr_catalog_scan(kernel, path, false), "%s", entry->place));
    }
    return ORR_OK;
}

static orr_status start(orr_kernel *kernel)
{
    ORR_TRY(orr_setting_apply(&kernel->host));
    ORR_TRY(choose_interval(kernel));
    ORR_TRY(scan_plugin_dirs(kernel));
    orr_guard_init(kernel);
    ORR_TRY(orr_loader_load(kernel));

    orr_scope innermost = ORR_SCOPE_LEVEL;
    for (uint32_t i = 0; i < kernel->instance_count; i++) {
        ORR_TRY(orr_instance_attach(kernel->instances[i]));
        if (kernel->instances[i]->plugin.flags & ORR_PLUGIN_OPENS_SCOPES)
            innermost = ORR_SCOPE_PERSISTENT;
    }
    return orr_scope_open(kernel, innermost);
}

orr_status orr_kernel_start(orr_kernel *kernel)
{
    ORR_TRY(orr_kernel_check_new(kernel));
    orr_kernel_claim_thread(kernel);
    kernel->stage = ORR_KERNEL_BROKEN;
    orr_kernel *before = orr_guard_enter(kernel);
    const orr_status status = start(kernel);
    orr_guard_leave(before);
    if (status == ORR_OK)
        kernel->stage = ORR_KERNEL_STARTED;
    return status;
}

orr_context *orr_kernel_context(orr_kernel *kernel)
{
    return &kernel->host.context;
}

static void stop(orr_kernel *kernel)
{
    const orr_saved_error saved = orr_error_save();
    orr_kernel *before = orr_guard_enter(kernel);
    orr_kernel_claim_thread(kernel);
    kernel->stage = ORR_KERNEL_BROKEN;
    kernel->frame.phase = ORR_PHASE_IDLE;
    orr_scope_close(kernel, ORR_SCOPE_PERSISTENT);
    for (uint32_t i = kernel->instance_count; i-- > 0;)
        orr_instance_detach(kernel->instances[i]);
    orr_guard_leave(before);
    orr_error_restore(&saved);
}

void orr_kernel_destroy(orr_kernel *kernel)
{
    if (!kernel)
        return;
    stop(kernel);
    for (uint32_t i = kernel->instance_count; i-- > 0;)
        orr_image_close(&kernel->instances[i]->image);
    orr_block_free_all(kernel);
    orr_event_free_all(kernel);
    orr_list_free_all(&kernel->lists);
    orr_post_free_all(&kernel->posts);
    orr_arena_free(&kernel->frames.pool);
    orr_arena_free(&kernel->arena);
    pthread_mutex_destroy(&kernel->log.lock);
    pthread_mutex_destroy(&kernel->posts.lock);
    sem_destroy(&kernel->clock.wake);
    free(kernel);
}
