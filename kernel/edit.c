#include "edit.h"

#include "descriptor.h"
#include "history.h"
#include "kernel.h"
#include "loader.h"
#include "setting.h"
#include "table.h"

#include <stdio.h>
#include <string.h>

const orr_edit *orr_edit_find(const orr_change *change, orr_edit_kind kind, const char *name)
{
    ORR_EACH_ENTRY (orr_edit, edit, change->edits)
        if (edit->kind == kind && strcmp(edit->name, name) == 0)
            return edit;
    return NULL;
}

/* Settings. */

static const char *value_of(const orr_config_entry *entry, const orr_setting *setting)
{
    return entry ? entry->value : setting ? setting->initial : NULL;
}

/* Says what becomes of a key. One that cannot change while the plugin runs is put back. */
static orr_status compare_key(orr_change *change, const orr_plugin *plugin, const char *key,
                              bool *differs)
{
    orr_config *config = &change->roster->config;
    const orr_setting *setting = orr_setting_find(plugin->settings, key);
    const orr_config_entry *old = orr_config_find(&change->base->config, plugin->name, key);
    const orr_config_entry *entry = orr_config_find(config, plugin->name, key);
    const char *value = value_of(entry, setting);
    if (orr_config_same_value(value_of(old, setting), value))
        return ORR_OK;
    if (!(setting && setting->needs_restart) && !plugin->pinned) {
        orr_change_note(change, "[%s] %s is now %.200s", plugin->name, key,
                        value ? value : "unset");
        *differs = true;
        return ORR_OK;
    }
    if (entry && entry->line == 0)
        return ORR_FAIL(ORR_REFUSED, "\"%s\" in [%s] needs a restart", key, plugin->name);
    orr_change_warn(change, "%s: \"%s\" in [%s] needs a restart, and keeps its value until then",
                    entry ? entry->place : config->path, key, plugin->name);
    orr_config_remove(config, plugin->name, key);
    return old ? orr_config_add(config, old) : ORR_OK;
}

static orr_status compare_section(orr_change *change, const orr_plugin *plugin, bool *differs)
{
    const orr_config *base = &change->base->config;
    ORR_EACH_KEY (old, base, plugin->name)
        ORR_TRY(compare_key(change, plugin, old->key, differs));
    ORR_EACH_KEY (entry, &change->roster->config, plugin->name)
        if (!orr_config_find(base, entry->section, entry->key))
            ORR_TRY(compare_key(change, plugin, entry->key, differs));
    return ORR_OK;
}

orr_status orr_edit_compare_settings(orr_change *change, orr_member *member)
{
    if (!orr_roster_find(change->base, member->plugin.name))
        return ORR_OK;
    ORR_TRY(compare_section(change, &member->plugin, &member->renews));
    member->is_faulty &= !member->renews; /* a setting may mend a fault as well as a build can */
    return orr_history_carry(change, member, member->renews);
}

/* Members. */

static const char *provider_name(const orr_roster *roster, const char *id)
{
    const orr_member *provider = orr_roster_provider(roster, id);
    return provider ? provider->plugin.name : "";
}

static void describe(orr_change *change, const orr_member *member, const orr_member *old)
{
    const char *name = member->plugin.name;
    const orr_build *build = member->builds[0].build;
    const char *label = build->label[0] ? build->label : "(own)";
    const char *source = build->path[0] ? build->path : "a descriptor";
    if (!old) {
        if (change->base->number > 0)
            orr_change_note(change, "%s %s: build %.8s, from %s",
                            change->is_dry_run ? "would start" : "started", name, label, source);
    } else if (member->steps_back && build == old->builds[0].build) {
        orr_change_warn(change, "%s is back on its earlier settings", name);
    } else if (member->steps_back) {
        orr_change_warn(change, "%s is back on build %.8s", name, label);
    } else if (build != old->builds[0].build) {
        orr_change_note(change, "%s %s: build %.8s, from %s",
                        change->is_dry_run ? "would swap" : "swapped", name, label, source);
        change->swaps++;
    }
    const bool was_paused = old && old->is_paused;
    if (member->is_paused && !was_paused)
        orr_change_warn(change, "%s is paused, with its state kept, %s", name,
                        member->is_faulty ? "until a new build arrives"
                                          : "as a plugin that it needs is");
    else if (was_paused && !member->is_paused)
        orr_change_note(change, "%s runs again", name);
}

void orr_edit_compare(orr_change *change, orr_member *member)
{
    const orr_plugin *plugin = &member->plugin;
    const orr_member *old = orr_roster_find(change->base, plugin->name);
    member->renews |= !old || member->builds[0].build != old->builds[0].build;
    member->is_faulty |= orr_edit_find(change, ORR_EDIT_PAUSE, plugin->name) != NULL;
    member->is_paused = member->is_faulty;
    ORR_EACH_ENTRY (orr_need, need, plugin->needs) {
        const orr_member *provider = orr_roster_provider(change->roster, need->id);
        member->is_paused |= provider && provider->is_paused && !(need->flags & ORR_OPTIONAL);
        /* What it registered with one provider, it has to register with the next. */
        const bool is_another = strcmp(provider_name(change->base, need->id),
                                       provider_name(change->roster, need->id)) != 0;
        const orr_member *lender = orr_roster_provider(change->base, need->id);
        const bool takes_back_code = provider && provider->renews && lender &&
                                     orr_descriptor_provided(&lender->plugin, need->id)->lends_code;
        member->renews |= !plugin->pinned && (is_another || takes_back_code);
    }
    describe(change, member, old);
}

/* The edits themselves. */

static orr_status check_target(const orr_change *change, const orr_edit *edit)
{
    const orr_member *member = orr_roster_find(change->base, edit->name);
    if (!member) {
        orr_suggestion suggestion = {.typed = edit->name};
        ORR_EACH_MEMBER (other, &change->base->members)
            orr_name_suggest(&suggestion, other->plugin.name);
        return ORR_FAIL(ORR_NOT_FOUND, "no plugin \"%s\" is loaded%s", edit->name, suggestion.hint);
    }
    if (edit->kind == ORR_EDIT_REVERT && !member->builds[1].build)
        return ORR_FAIL(ORR_NOT_FOUND, "plugin \"%s\" has no earlier build", edit->name);
    if (edit->kind == ORR_EDIT_PAUSE && member->is_faulty)
        return ORR_FAIL(ORR_REFUSED, "plugin \"%s\" is paused already", edit->name);
    return ORR_OK;
}

/* `interval` and `rate` are one setting in two spellings, so the later word stands. */
static orr_status set(orr_config *config, const char *assignment)
{
    const orr_config_entry *entry = NULL;
    ORR_TRY(orr_config_set(config, assignment ? assignment : "", "set", &entry));
    const char *rival = strcmp(entry->key, "rate") == 0       ? "interval"
                        : strcmp(entry->key, "interval") == 0 ? "rate"
                                                              : NULL;
    const orr_config_entry *earlier = rival && strcmp(entry->section, "kernel") == 0
                                          ? orr_config_find(config, "kernel", rival)
                                          : NULL;
    if (earlier && earlier->line == 0)
        orr_config_remove(config, "kernel", rival);
    return ORR_OK;
}

/* A linker unlinks its output first, and that moment must not stop the plugin. */
static orr_status rescan(orr_catalog *catalog, const orr_edit *edit)
{
    ORR_TRY(orr_catalog_rescan(catalog, edit->name));
    const orr_candidate *found = orr_catalog_find(catalog, edit->name);
    if (edit->text && !(found && orr_catalog_is_same_file(found->path, edit->text)))
        return ORR_FAIL(ORR_NOT_FOUND, "%.500s is gone; is it being built?", edit->text);
    return ORR_OK;
}

static orr_status make(orr_change *change, const orr_edit *edit)
{
    orr_roster *roster = change->roster;
    if (edit->kind == ORR_EDIT_READ_CONFIG)
        return orr_config_read_again(&roster->config);
    if (edit->kind == ORR_EDIT_SET)
        return set(&roster->config, edit->text);
    if (edit->kind < ORR_EDIT_SWAP || edit->kind > ORR_EDIT_PAUSE)
        return ORR_FAIL(ORR_INVALID, "there is no kind of edit %u", edit->kind);
    ORR_TRY(orr_name_check("a plugin", edit->name));
    return edit->kind == ORR_EDIT_RESCAN ? rescan(&roster->catalog, edit)
                                         : check_target(change, edit);
}

/* A value is judged first, and only then whether it can take effect. */
static orr_status compare_kernel_section(orr_change *change)
{
    orr_roster *roster = change->roster;
    bool differs = false;
    ORR_TRY(orr_section_read(&roster->config, &roster->settings));
    ORR_TRY(compare_section(change, &orr_kernel_descriptor, &differs));
    ORR_TRY(orr_section_read(&roster->config, &roster->settings));
    if (!differs && roster->settings.interval != change->base->settings.interval)
        orr_change_note(change, "[kernel] interval now overrules rate");
    return ORR_OK;
}

orr_status orr_edit_draft(orr_change *change, const orr_edit *edits)
{
    ORR_TRY(orr_roster_create(change->base, &change->roster));
    orr_roster *roster = change->roster;
    ORR_TRY(orr_table_copy(&roster->arena, &edits, sizeof *edits, "edits"));
    change->edits = edits;
    for (orr_edit *edit = (orr_edit *)edits; edit->size; edit++) { /* the copy */
        change->blamed = edit;
        ORR_TRY(make(change, edit));

        /* The commit reads the name, and may have detached the caller by then. */
        if (edit->name && !(edit->name = orr_arena_copy_text(&roster->arena, edit->name)))
            return ORR_NO_MEMORY;
    }
    change->blamed = NULL;

    ORR_TRY(orr_change_blame(change, compare_kernel_section(change), NULL));
    ORR_TRY(orr_loader_choose(change));
    for (uint32_t i = change->base->members.count; i-- > 0;) {
        const char *name = change->base->members.items[i]->plugin.name;
        if (!orr_roster_find(roster, name))
            orr_change_note(change, "%s %s", change->is_dry_run ? "would stop" : "stopped", name);
    }
    return ORR_OK;
}
