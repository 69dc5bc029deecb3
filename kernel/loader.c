#include "loader.h"

#include "descriptor.h"
#include "edit.h"
#include "history.h"
#include "kernel.h"
#include "order.h"
#include "setting.h"
#include "value.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct loader {
    orr_change *change;
    const orr_roster *base;
    orr_roster *roster;
} loader;

/* Lays a failure on one of two plugins, where null is the config; on the first, if it can. */
static orr_status blame_either(const loader *l, orr_status status, const char *first,
                               const char *second)
{
    return orr_change_blame(l->change, orr_change_blame(l->change, status, first), second);
}

static orr_status add_member(const loader *l, const char *name)
{
    if (l->roster->members.count == ORR_MAX_PLUGINS)
        return ORR_FAIL(ORR_INVALID, "more than %d plugins are enabled", ORR_MAX_PLUGINS);
    orr_member *member = orr_arena_new(&l->roster->arena, sizeof *member);
    if (!member)
        return ORR_NO_MEMORY;
    ORR_TRY(orr_change_blame(l->change, orr_history_choose(l->change, name, member), name));
    member->plugin = member->builds[0].build->plugin;
    ORR_TRY(orr_roster_add(l->roster, member));

    ORR_EACH_ENTRY (orr_provide, provided, member->plugin.provides) {
        const orr_member *first = orr_roster_provider(l->roster, provided->id);
        const bool is_kernels = orr_descriptor_provided(&orr_kernel_descriptor, provided->id);
        if (first != member || is_kernels)
            return blame_either(
                l,
                ORR_FAIL(ORR_INVALID, "plugins \"%s\" and \"%s\" both provide %s; set one off",
                         is_kernels ? "kernel" : first->plugin.name, name, provided->id),
                name, first->plugin.name);
    }
    return ORR_OK;
}

static orr_status read_switch(const orr_config_entry *entry, bool *is_on)
{
    static const orr_setting on_or_off = {.kind = ORR_SETTING_BOOL};
    int64_t number = 0;
    const orr_status status = orr_value_parse(&on_or_off, entry->value, &number);
    *is_on = number != 0;
    return ORR_WITHIN(status, "%s: \"%s\" in [" ORR_SWITCHES "]", entry->place, entry->key);
}

/* Every section, and every key of [plugins], names a plugin that exists, on or not. What was
 * written before a file was removed may stay. */
static orr_status check_names(const loader *l)
{
    const orr_catalog *catalog = &l->roster->catalog;
    ORR_EACH (const orr_config_entry, entry, l->roster->config.entries) {
        const bool is_switch = strcmp(entry->section, ORR_SWITCHES) == 0;
        const char *name = is_switch ? entry->key : entry->section;
        if ((is_switch ? !name[0] : strcmp(name, orr_kernel_descriptor.name) == 0) ||
            orr_catalog_find(catalog, name) || orr_roster_find(l->base, name) ||
            orr_config_find(&l->base->config, entry->section, entry->key))
            continue;
        orr_suggestion suggestion = {.typed = name};
        orr_catalog_suggest(catalog, &suggestion);
        if (!is_switch) {
            orr_name_suggest(&suggestion, orr_kernel_descriptor.name);
            orr_name_suggest(&suggestion, ORR_SWITCHES);
        }
        return ORR_FAIL(ORR_INVALID, "%s: there is no such plugin as \"%s\"%s", entry->place, name,
                        suggestion.hint[0]
                            ? suggestion.hint
                            : "; no plugin directory has its .so file. Has it been built?");
    }
    return ORR_OK;
}

static bool is_on_by_default(const loader *l, const orr_candidate *candidate)
{
    for (const char *const *name = l->change->kernel->options.default_plugins; name && *name;
         name++)
        if (strcmp(*name, candidate->name) == 0)
            return true;
    return !candidate->is_bundled;
}

static orr_status load_enabled(const loader *l)
{
    for (uint32_t i = 0; i < l->roster->catalog.count; i++) {
        const orr_candidate *candidate = l->roster->catalog.candidates[i];
        const orr_config_entry *entry =
            orr_config_find(&l->roster->config, ORR_SWITCHES, candidate->name);
        bool is_on = is_on_by_default(l, candidate);
        if (entry)
            ORR_TRY(orr_change_blame(l->change, read_switch(entry, &is_on), NULL));
        if (is_on)
            ORR_TRY(add_member(l, candidate->name));
    }
    ORR_EACH_MEMBER (member, &l->roster->members)
        member->is_enabled = true;
    return ORR_OK;
}

/* By default "world/1" comes from the plugin called "world", and "flow.souls/1" from "flow". One
 * whose file has gone runs on for as long as it is needed. */
static orr_status load_provider(const loader *l, const char *id)
{
    char name[ORR_MAX_KEY + 1];
    const orr_member *old = orr_roster_provider(l->base, id);
    const bool is_gone = old && !orr_catalog_find(&l->roster->catalog, old->plugin.name);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(id, "./"), id);
    if (!orr_catalog_find(&l->roster->catalog, name) && !is_gone)
        return ORR_FAIL(ORR_INVALID, "no enabled plugin provides it, and there is no %s.so", name);
    if (is_gone)
        snprintf(name, sizeof name, "%s", old->plugin.name);

    if (!orr_roster_find(l->roster, name)) {
        const orr_config_entry *entry = orr_config_find(&l->roster->config, ORR_SWITCHES, name);
        bool is_on = true;
        ORR_TRY(entry ? read_switch(entry, &is_on) : ORR_OK);
        if (entry && !is_on)
            return old ? ORR_FAIL(ORR_INVALID, "\"%s\" cannot be set off without it", name)
                       : ORR_FAIL(ORR_INVALID, "%s sets \"%s\" off", entry->place, name);
        ORR_TRY(add_member(l, name));
    }
    if (!orr_roster_provider(l->roster, id))
        return ORR_FAIL(ORR_INVALID, "plugin \"%s\" does not provide it", name);
    return ORR_OK;
}

static orr_status meet_need(const loader *l, const orr_plugin *plugin, const char *id)
{
    if (orr_descriptor_provided(&orr_kernel_descriptor, id))
        return ORR_OK;
    if (!orr_roster_provider(l->roster, id))
        ORR_TRY(load_provider(l, id));
    const orr_plugin *provider = &orr_roster_provider(l->roster, id)->plugin;
    if (!orr_catalog_find(&l->roster->catalog, provider->name) &&
        orr_edit_find(l->change, ORR_EDIT_RESCAN, provider->name))
        orr_change_warn(l->change, "the file of \"%s\" is gone, but it runs on: \"%s\" needs it",
                        provider->name, plugin->name);
    if (provider->lifetime > plugin->lifetime)
        return ORR_FAIL(ORR_INVALID,
                        "its lifetime is %s, and \"%s\" lives only with the %s; make the need "
                        "ORR_OPTIONAL, or the lifetime shorter",
                        orr_scope_name(plugin->lifetime), provider->name,
                        orr_scope_name(provider->lifetime));
    return ORR_OK;
}

/* The list grows as it is walked, until every need is met. */
static orr_status load_needed(const loader *l)
{
    if (l->roster->settings.on_fault == ORR_ON_FAULT_RECOVER)
        ORR_TRY(ORR_WITHIN(meet_need(l, &orr_kernel_descriptor, ORR_RECOVER_ID),
                           "on_fault = recover needs " ORR_RECOVER_ID));
    ORR_EACH_MEMBER (member, &l->roster->members)
        ORR_EACH_ENTRY (orr_need, need, member->plugin.needs)
            if (!(need->flags & ORR_OPTIONAL))
                ORR_TRY(blame_either(l,
                                     ORR_WITHIN(meet_need(l, &member->plugin, need->id),
                                                "plugin \"%s\" needs %s", member->plugin.name,
                                                need->id),
                                     member->plugin.name, NULL));
    return ORR_OK;
}

static bool has_stand_in(const loader *l, const orr_member *old)
{
    ORR_EACH_ENTRY (orr_provide, provided, old->plugin.provides)
        if (orr_roster_provider(l->roster, provided->id))
            return true;
    return false;
}

/* Providers go with a plugin that is turned off. A build that merely stops needing one may be gone
 * again in a moment, so that is no reason to drop the provider's state. */
static orr_status keep_providers(const loader *l)
{
    const uint32_t count = l->roster->members.count;
    ORR_EACH_MEMBER (old, &l->base->members)
        if (old->is_enabled && !orr_roster_find(l->roster, old->plugin.name))
            return ORR_OK;
    ORR_EACH_MEMBER (old, &l->base->members) {
        const char *name = old->plugin.name;
        if (!has_stand_in(l, old) && orr_catalog_find(&l->roster->catalog, name) &&
            !orr_roster_find(l->roster, name) &&
            !orr_config_find(&l->roster->config, ORR_SWITCHES, name))
            ORR_TRY(add_member(l, name));
    }
    return l->roster->members.count > count ? load_needed(l) : ORR_OK;
}

/* One that only the command line has set has no heading. */
static const orr_config_entry *first_of_section(const orr_config *config, const char *name)
{
    ORR_EACH (const orr_config_entry, entry, config->entries)
        if (strcmp(entry->section, name) == 0)
            return entry;
    return NULL;
}

/* A section for a plugin that was never turned on or off is most likely missing its switch. */
static void mention_unused_sections(const loader *l)
{
    const orr_roster *roster = l->roster;
    ORR_EACH (const orr_config_entry, entry, roster->config.entries) {
        const char *name = entry->section;
        if (orr_catalog_find(&roster->catalog, name) && !orr_roster_find(roster, name) &&
            entry == first_of_section(&roster->config, name) &&
            !first_of_section(&l->base->config, name) &&
            !orr_config_find(&roster->config, ORR_SWITCHES, name))
            orr_change_note(l->change,
                            "%s: [%s] is not used; to use it, add %s = on under [" ORR_SWITCHES "]",
                            entry->place, name, name);
    }
}

/* The frame thread makes the real `self`. This one shows that it will be able to. */
static orr_status try_settings(const loader *l, orr_member *member)
{
    orr_arena arena = {0};
    void *self = orr_arena_take(&arena, member->plugin.self_bytes, 64);
    const orr_status status =
        self ? orr_setting_apply(&l->roster->config, &arena, &member->plugin, self) : ORR_NO_MEMORY;
    orr_arena_free(&arena);
    return status;
}

orr_status orr_loader_choose(orr_change *change)
{
    const loader l = {change, change->base, change->roster};
    ORR_TRY(orr_change_blame(change, check_names(&l), NULL));
    ORR_TRY(load_enabled(&l));
    ORR_TRY(load_needed(&l));
    ORR_TRY(keep_providers(&l));
    mention_unused_sections(&l);
    ORR_EACH_MEMBER (member, &l.roster->members) {
        /* A value is judged first, and only then whether it can take effect. */
        ORR_TRY(blame_either(&l, try_settings(&l, member), NULL, member->plugin.name));
        ORR_TRY(orr_edit_compare_settings(change, member));
    }
    ORR_TRY(orr_order_members(l.roster));
    ORR_EACH_MEMBER (member, &l.roster->members)
        orr_edit_compare(change, member);
    return ORR_OK;
}
