/* orrery check. It starts the plugins, as only they can judge their maps and rules, but runs no
 * frame. */
#include "command.h"

#include <orrery/clock.h>

#include <stdio.h>

static void print_plugin(void *user, const orr_plugin_view *view)
{
    (void)user;
    const orr_plugin *plugin = view->plugin;
    printf("  %-15s tier %u  %-10s  %s\n", plugin->name, plugin->tier,
           orr_scope_name(plugin->lifetime), view->path);
}

typedef struct phase_line {
    orr_phase phase;
    unsigned turns;
} phase_line;

static void print_turn(void *user, const orr_plugin_view *view)
{
    phase_line *line = user;
    const orr_plugin *plugin = view->plugin;
    printf("%s%s", line->turns++ ? ", " : "", plugin->name);
    if (plugin->every > 1)
        printf(" (every %u frames)", plugin->every);
    if (plugin->budget && line->phase == ORR_PHASE_ACTIVE)
        printf(" (budget %u)", plugin->budget);
}

static orr_status print_plan(orr_context *orr, const char *config)
{
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    const orr_clock *clock = orr->lookup(orr, ORR_CLOCK_ID, sizeof *clock);
    if (!reflect || !clock)
        return ORR_NO_MEMORY;
    orr_clock_state state = {.size = sizeof state};
    ORR_TRY(clock->state(clock, &state));

    printf("%s is valid.\n\nPlugins, in the order in which they start:\n", config);
    ORR_TRY(reflect->plugins(reflect, print_plugin, NULL));
    printf("\nA frame, every %g ms:\n", (double)state.interval_ns / ORR_MILLISECOND);
    for (orr_phase phase = ORR_PHASE_BEGINNING; phase <= ORR_PHASE_ENDING; phase++) {
        phase_line line = {.phase = phase};
        printf("  %-15s ", orr_phase_name(phase));
        if (reflect->turns(reflect, phase, print_turn, &line) != ORR_OK)
            puts("skipped: [kernel] enable_servicing is off");
        else
            puts(line.turns ? "" : "-");
    }
    return ORR_OK;
}

static orr_status check(const command_line *line, orr_kernel **kernel)
{
    ORR_TRY(
        command_create_kernel(line, line->operand, (orr_kernel_options){.is_trial = true}, kernel));
    ORR_TRY(orr_kernel_start(*kernel));
    return print_plan(orr_kernel_context(*kernel), line->operand);
}

int command_check(const command_line *line)
{
    orr_kernel *kernel = NULL;
    const int status = command_exit_status(check(line, &kernel));
    orr_kernel_destroy(kernel);
    return status;
}
