#include "loader.h"

#include "context.h"
#include "descriptor.h"
#include "kernel.h"
#include "order.h"
#include "reflect.h"
#include "setting.h"
#include "value.h"

#include <stdio.h>
#include <string.h>

#define SWITCHES "plugins" /* the section */

static orr_status open_candidate(const orr_candidate *candidate, orr_instance *instance)
{
    const orr_plugin *descriptor = candidate->descriptor;
    instance->path = candidate->path;
    if (!descriptor)
        ORR_TRY(orr_image_open(&instance->image, candidate->path, &descriptor));
    ORR_TRY(orr_descriptor_copy(&instance->kernel->arena, descriptor, &instance->plugin));
    if (strcmp(instance->plugin.name, candidate->name) != 0)
        return ORR_FAIL(ORR_INVALID,
                        "it calls itself \"%s\", so its file must be %s.so; a name is not shared",
                        instance->plugin.name, instance->plugin.name);
    return ORR_OK;
}

static orr_status blame(orr_status status, const char *name, const char *path)
{
    return path[0] ? ORR_WITHIN(status, "%s", path) : ORR_WITHIN(status, "plugin \"%s\"", name);
}

/* On failure, nothing is left open. */
static orr_status open_instance(orr_kernel *kernel, const orr_candidate *candidate,
                                orr_instance *instance)
{
    *instance = (orr_instance){.kernel = kernel};
    const orr_status status = open_candidate(candidate, instance);
    if (status != ORR_OK)
        orr_image_close(&instance->image);
    return blame(status, candidate->name, candidate->path);
}

static orr_status load(orr_kernel *kernel, const orr_candidate *candidate)
{
    if (kernel->instance_count == ORR_MAX_PLUGINS)
        return ORR_FAIL(ORR_INVALID, "more than %d plugins are enabled", ORR_MAX_PLUGINS);
    orr_instance *instance = orr_arena_new(&kernel->arena, sizeof *instance);
    if (!instance)
        return ORR_NO_MEMORY;
    ORR_TRY(open_instance(kernel, candidate, instance));
    kernel->instances[kernel->instance_count++] = instance;

    void *self = orr_arena_take(&kernel->arena, instance->plugin.self_bytes, 64);
    if (!self)
        return ORR_NO_MEMORY;
    orr_context_init(instance, memset(self, 0, instance->plugin.self_bytes));

    ORR_EACH_ENTRY (orr_provide, provided, instance->plugin.provides) {
        const orr_instance *first = orr_slot_provider(kernel, provided->id);
        if (first != instance)
            return ORR_FAIL(ORR_INVALID, "plugins \"%s\" and \"%s\" both provide %s; set one off",
                            first->plugin.name, instance->plugin.name, provided->id);
    }
    return ORR_OK;
}

static orr_status read_switch(const orr_config_entry *entry, bool *is_on)
{
    static const orr_setting on_or_off = {.kind = ORR_SETTING_BOOL};
    int64_t number = 0;
    const orr_status status = orr_value_parse(&on_or_off, entry->value, &number);
    *is_on = number != 0;
    return ORR_WITHIN(status, "%s: \"%s\" in [" SWITCHES "]", entry->place, entry->key);
}

/* Every section, and every key of [plugins], names a plugin that exists, on or not. */
static orr_status check_names(const orr_kernel *kernel)
{
    ORR_EACH (const orr_config_entry, entry, kernel->config.entries) {
        const bool is_switch = strcmp(entry->section, SWITCHES) == 0;
        const char *name = is_switch ? entry->key : entry->section;
        if ((is_switch ? !name[0] : strcmp(name, kernel->host.plugin.name) == 0) ||
            orr_catalog_find(&kernel->catalog, name))
            continue;
        orr_suggestion suggestion = {.typed = name};
        orr_catalog_suggest(&kernel->catalog, &suggestion);
        if (!is_switch) {
            orr_name_suggest(&suggestion, kernel->host.plugin.name);
            orr_name_suggest(&suggestion, SWITCHES);
        }
        return ORR_FAIL(ORR_INVALID, "%s: there is no such plugin as \"%s\"%s", entry->place, name,
                        suggestion.hint[0] ? suggestion.hint : "; `orrery plugins` lists them");
    }
    return ORR_OK;
}

static orr_status load_enabled(orr_kernel *kernel)
{
    ORR_EACH (const orr_candidate, candidate, kernel->catalog.first) {
        const orr_config_entry *entry = orr_config_find(&kernel->config, SWITCHES, candidate->name);
        bool is_on = !candidate->is_bundled;
        if (entry)
            ORR_TRY(read_switch(entry, &is_on));
        if (is_on)
            ORR_TRY(load(kernel, candidate));
    }
    return ORR_OK;
}

/* By default "world/1" comes from the plugin called "world". */
static orr_status load_provider(orr_kernel *kernel, const char *id)
{
    char name[ORR_MAX_KEY + 1];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(id, "/"), id);
    const orr_candidate *candidate = orr_catalog_find(&kernel->catalog, name);
    if (!candidate)
        return ORR_FAIL(ORR_INVALID, "no enabled plugin provides it, and there is no %s.so", name);
    if (!orr_instance_find(kernel, name)) {
        const orr_config_entry *entry = orr_config_find(&kernel->config, SWITCHES, name);
        if (entry)
            return ORR_FAIL(ORR_INVALID, "%s sets \"%s\" off", entry->place, name);
        ORR_TRY(load(kernel, candidate));
    }
    if (!orr_slot_provider(kernel, id))
        return ORR_FAIL(ORR_INVALID, "plugin \"%s\" does not provide it", name);
    return ORR_OK;
}

static orr_status meet_need(orr_instance *instance, const orr_need *need)
{
    orr_kernel *kernel = instance->kernel;
    if (!orr_slot_provider(kernel, need->id))
        ORR_TRY(load_provider(kernel, need->id));
    const orr_plugin *provider = &orr_slot_provider(kernel, need->id)->plugin;
    if (provider->lifetime > instance->plugin.lifetime)
        return ORR_FAIL(ORR_INVALID,
                        "its lifetime is %s, and \"%s\" lives only with the %s; make the need "
                        "ORR_OPTIONAL, or the lifetime shorter",
                        orr_scope_name(instance->plugin.lifetime), provider->name,
                        orr_scope_name(provider->lifetime));
    return ORR_OK;
}

/* The list grows as it is walked, until every need is met. */
static orr_status load_needed(orr_kernel *kernel)
{
    for (uint32_t i = 0; i < kernel->instance_count; i++) {
        orr_instance *instance = kernel->instances[i];
        ORR_EACH_ENTRY (orr_need, need, instance->plugin.needs)
            if (!(need->flags & ORR_OPTIONAL))
                ORR_TRY(ORR_WITHIN(meet_need(instance, need), "plugin \"%s\" needs %s",
                                   instance->plugin.name, need->id));
    }
    return ORR_OK;
}

/* A section for a plugin that was never turned on or off is most likely missing its switch. */
static void mention_unused_sections(orr_kernel *kernel)
{
    ORR_EACH (const orr_config_entry, entry, kernel->config.entries) {
        const char *name = entry->section;
        if (!entry->key[0] && orr_catalog_find(&kernel->catalog, name) &&
            !orr_instance_find(kernel, name) && !orr_config_find(&kernel->config, SWITCHES, name))
            orr_log_write(&kernel->host.context, ORR_LOG_INFO,
                          "%s: [%s] is not used; to use it, add %s = on under [" SWITCHES "]",
                          entry->place, name, name);
    }
}

orr_status orr_loader_load(orr_kernel *kernel)
{
    ORR_TRY(check_names(kernel));
    ORR_TRY(load_enabled(kernel));
    ORR_TRY(load_needed(kernel));
    mention_unused_sections(kernel);
    if (kernel->instance_count == 0 && kernel->config.has_file)
        orr_log_write(
            &kernel->host.context, ORR_LOG_WARNING,
            "no plugin is on, so frames do nothing; add a line like NAME = on under [" SWITCHES
            "]");
    for (uint32_t i = 0; i < kernel->instance_count; i++) {
        orr_instance *instance = kernel->instances[i];
        ORR_TRY(orr_setting_apply(instance));
        ORR_TRY(blame(orr_instance_declare(instance), instance->plugin.name, instance->path));
    }
    ORR_TRY(orr_order_plugins(kernel));
    return orr_frame_order(kernel);
}

/* A visitor is shown only names and types that have been checked. */
static orr_status check_types(orr_instance *instance)
{
    const orr_type *copy = NULL;
    ORR_EACH_ENTRY (orr_block_info, block, instance->plugin.blocks) {
        ORR_TRY(orr_name_check_key("a block", block->name));
        ORR_TRY(orr_type_copy(instance->kernel, block->type, 0, &copy));
    }
    ORR_EACH_ENTRY (orr_event_info, event, instance->plugin.events) {
        ORR_TRY(orr_name_check_key("an event", event->name));
        ORR_TRY(orr_type_copy(instance->kernel, event->type, 0, &copy));
    }
    return ORR_OK;
}

static orr_status show(orr_kernel *kernel, const orr_candidate *candidate,
                       orr_plugin_visitor *visit, void *user)
{
    orr_instance instance;
    ORR_TRY(open_instance(kernel, candidate, &instance));
    const orr_status status = check_types(&instance);
    if (status == ORR_OK)
        orr_reflect_show(&instance, visit, user);
    orr_image_close(&instance.image);
    return blame(status, candidate->name, candidate->path);
}

orr_status orr_kernel_browse(orr_kernel *kernel, const char *name, orr_plugin_visitor *visit,
                             void *user)
{
    if (!name) {
        uint32_t failures = 0;
        ORR_EACH (const orr_candidate, candidate, kernel->catalog.first) {
            if (show(kernel, candidate, visit, user) != ORR_OK) {
                orr_log_failure(kernel);
                failures++;
            }
        }
        return failures ? ORR_FAIL(ORR_INVALID, "%u of the files cannot be loaded", failures)
                        : ORR_OK;
    }
    if (strcmp(name, kernel->host.plugin.name) == 0) {
        orr_reflect_show(&kernel->host, visit, user);
        return ORR_OK;
    }
    const orr_candidate *candidate = orr_catalog_find(&kernel->catalog, name);
    if (candidate)
        return show(kernel, candidate, visit, user);
    orr_suggestion suggestion = {.typed = name};
    orr_catalog_suggest(&kernel->catalog, &suggestion);
    return ORR_FAIL(ORR_INVALID, "there is no such plugin as \"%.80s\"%s", name, suggestion.hint);
}
