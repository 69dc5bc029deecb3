#include "section.h"

#include "assets.h"
#include "kernel.h"
#include "records.h"
#include "reflect.h"
#include "setting.h"

#define SETTING(...) ORR_SETTING(orr_kernel_settings, __VA_ARGS__)

static const orr_setting keys[] = {
    SETTING(interval, ORR_SETTING_DURATION, "100ms", "The time from one frame to the next.",
            .min = "10us", .max = "1h"),
    SETTING(rate, ORR_SETTING_RATE, NULL, "Frames a second, in place of `interval`.",
            .min = "0.001hz", .max = "100000hz"),
    SETTING(max_catch_up, ORR_SETTING_INT, "5",
            "How many late ticks are made up after a stall. The rest are dropped and counted.",
            .min = "0", .max = "100000", .needs_restart = true),
    SETTING(enable_servicing, ORR_SETTING_BOOL, "off", "Whether frames have a Servicing phase.",
            .needs_restart = true),
    SETTING(seed, ORR_SETTING_INT, "1", "Seeds every plugin's random stream.",
            .needs_restart = true),
    SETTING(plugin_dirs, ORR_SETTING_TEXT, NULL, "Drop-in directories, with commas between them.",
            .needs_restart = true),
    SETTING(guard, ORR_SETTING_CHOICE, "auto", "How a write in the wrong phase is stopped.",
            .choices = ORR_GUARD_CHOICES, .needs_restart = true),
    SETTING(on_fault, ORR_SETTING_CHOICE, "abort",
            "What follows a crash or a hang. Under --dev, the default is recover.",
            .choices = "abort|recover", .needs_restart = true),
    SETTING(log_level, ORR_SETTING_CHOICE, "info", "The least that is logged.",
            .choices = ORR_LOG_LEVELS),
    SETTING(log_format, ORR_SETTING_CHOICE, "text", "With json, each line is one object.",
            .choices = ORR_LOG_FORMATS),
    {0},
};

static const orr_provide provides[] = {
    ORR_PROVIDE(orr_assets_interface, ORR_ASSETS_ID, .always = true),
    ORR_PROVIDE(orr_change_interface, ORR_CHANGES_ID, .always = true),
    ORR_PROVIDE(orr_clock_interface, ORR_CLOCK_ID, .always = true),
    ORR_PROVIDE(orr_trap_interface, ORR_FAULTS_ID, .always = true),
    ORR_PROVIDE(orr_recorder_interface, ORR_RECORDING_ID, .always = true),
    ORR_PROVIDE(orr_records_interface, ORR_RECORDS_ID, .always = true),
    ORR_PROVIDE(orr_reflect_interface, ORR_REFLECT_ID, .always = true),
    ORR_PROVIDE(orr_scope_interface, ORR_SCOPES_ID, .always = true),
    ORR_PROVIDE(orr_snapshot_interface, ORR_SNAPSHOTS_ID, .always = true),
    ORR_PROVIDE(orr_tap_interface, ORR_TAPS_ID, .always = true),
    {0},
};

const orr_plugin orr_kernel_descriptor = {
    ORR_PLUGIN_HEAD,
    .name = "kernel",
    .version = ORR_VERSION,
    .help = "The clock, the frame, hooks, state and the loader.",
    .flags = ORR_PLUGIN_OBSERVER,
    .every = 1,
    .settings = keys,
    .provides = provides,
};

/* The file may give one of `interval` and `rate`, and the command line may overrule it. */
orr_status orr_section_read(const orr_config *config, orr_kernel_settings *settings)
{
    orr_plugin descriptor = orr_kernel_descriptor;
    ORR_TRY(orr_setting_apply(config, config->arena, &descriptor, settings));
    const orr_config_entry *interval = orr_config_find(config, "kernel", "interval");
    const orr_config_entry *rate = orr_config_find(config, "kernel", "rate");
    if (interval && rate && (interval->line == 0) == (rate->line == 0))
        return ORR_FAIL(ORR_INVALID,
                        "%s: \"rate\" in [kernel]: %s sets \"interval\" too; keep one of them",
                        rate->place, interval->place);
    if (rate && !(interval && interval->line == 0))
        settings->interval = (1000 * ORR_SECOND + settings->rate / 2) / settings->rate;
    return ORR_OK;
}
