/* orrery plugins. All that it prints comes from descriptors. */
#include "command.h"

#include <stdio.h>

static void print_summary(void *user, const orr_plugin_view *view)
{
    unsigned *listed = user;
    const orr_plugin *plugin = view->plugin;
    if ((*listed)++ == 0)
        printf("%-13s %-4s  %-10s  %s\n", "NAME", "TIER", "LIFETIME", "WHAT IT DOES");
    printf("%-13s %-4u  %-10s  %s\n", plugin->name, plugin->tier, orr_scope_name(plugin->lifetime),
           plugin->help);
}

static void print_heading(const char *heading, const void *table)
{
    if (table && *(const uint32_t *)table)
        printf("\n%s\n", heading);
}

static void print_setting(const orr_setting *setting)
{
    static const char *const kinds[] = {
        [ORR_SETTING_INT] = "whole number", [ORR_SETTING_BOOL] = "on|off",
        [ORR_SETTING_FIXED] = "number",     [ORR_SETTING_DURATION] = "duration",
        [ORR_SETTING_RATE] = "rate",        [ORR_SETTING_TEXT] = "text",
        [ORR_SETTING_PATH] = "path",
    };
    printf("  %s%s%s%s  (%s", setting->name, setting->is_family ? ".NAME" : "",
           setting->initial ? " = " : "", setting->initial ? setting->initial : "",
           setting->kind == ORR_SETTING_CHOICE ? setting->choices : kinds[setting->kind]);
    if (setting->min)
        printf(" from %s", setting->min);
    if (setting->max)
        printf(" %s %s", setting->min ? "to" : "up to", setting->max);
    printf("%s)\n      %s\n", setting->needs_restart ? "; a change needs a restart" : "",
           setting->help ? setting->help : "");
}

static void print_fields(const orr_type *type, int indent)
{
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        printf("%*s%s: %s", indent, "", field->name, orr_kind_name(field->kind));
        if (orr_field_count(field) > 1)
            printf("[%u]", orr_field_count(field));
        if (field->initial != 0)
            printf(" = %g", field->initial);
        if (field->flags & (ORR_COUNTER | ORR_GAUGE))
            printf(", a metric");
        printf("%s%s\n", field->help && field->help[0] ? ". " : "", field->help ? field->help : "");
        if (field->kind == ORR_STRUCT || field->kind == ORR_LIST)
            print_fields(field->type, indent + 2);
    }
}

static void print_state(const orr_plugin *plugin)
{
    print_heading("State", plugin->blocks);
    ORR_EACH_ENTRY (orr_block_info, block, plugin->blocks) {
        const bool own_scope =
            block->scope > plugin->lifetime ||
            (block->state_class == ORR_CLASS_LOCAL && block->scope == ORR_SCOPE_PERSISTENT);
        printf("  %s  (%s, %s scope)\n", block->name, orr_class_name(block->state_class),
               orr_scope_name(own_scope ? block->scope : plugin->lifetime));
        print_fields(block->type, 6);
    }
    print_heading("Events", plugin->events);
    ORR_EACH_ENTRY (orr_event_info, event, plugin->events) {
        printf("  %s.%s\n", plugin->name, event->name);
        print_fields(event->type, 6);
    }
}

static void print_details(void *user, const orr_plugin_view *view)
{
    (void)user;
    const orr_plugin *plugin = view->plugin;
    printf("%s%s%s: %s\n", plugin->name, plugin->version[0] ? " " : "", plugin->version,
           plugin->help);
    if (view->path[0]) {
        printf("%s, build %.8s, ABI %u.%u\n", view->path, view->build, plugin->abi_major,
               plugin->abi_minor);
        printf("Tier %u, %s lifetime; its turns need the %s scope.\n", plugin->tier,
               orr_scope_name(plugin->lifetime), orr_scope_name(plugin->scope));
        printf("Unless its section says otherwise: priority = %d, every = %u, budget = %u\n",
               plugin->priority, plugin->every, plugin->budget);
    }
    if (plugin->pinned)
        printf("It cannot be swapped, and its settings need a restart: %s.\n", plugin->pinned);
    print_heading("Settings", plugin->settings);
    ORR_EACH_ENTRY (orr_setting, setting, plugin->settings)
        print_setting(setting);
    print_state(plugin);
    print_heading("Provides", plugin->provides);
    ORR_EACH_ENTRY (orr_provide, provided, plugin->provides)
        printf("  %s\n", provided->id);
    print_heading("Needs", plugin->needs);
    ORR_EACH_ENTRY (orr_need, need, plugin->needs)
        printf("  %s%s\n", need->id, need->flags & ORR_OPTIONAL ? "  (optional)" : "");
}

int command_plugins(const command_line *line)
{
    orr_kernel *kernel = NULL;
    unsigned listed = 0;
    orr_status status = command_create_kernel(line, NULL, (orr_kernel_options){0}, &kernel);
    if (status == ORR_OK)
        status = orr_kernel_browse(kernel, line->operand,
                                   line->operand ? print_details : print_summary, &listed);
    const int exit_status = command_exit_status(status);
    orr_kernel_destroy(kernel);
    return exit_status;
}
