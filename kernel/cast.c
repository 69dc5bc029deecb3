#include "cast.h"

#include "kernel.h"
#include "setting.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Each comes after what it needs, so one pass backwards finds them all. */
static void choose(const orr_roster *roster, bool *is_cast)
{
    for (uint32_t rank = roster->members.count; rank-- > 0;) {
        const orr_plugin *plugin = &roster->members.items[rank]->plugin;
        is_cast[rank] |= !(plugin->flags & ORR_PLUGIN_OBSERVER);
        ORR_EACH_ENTRY (orr_need, need, is_cast[rank] ? plugin->needs : NULL) {
            const orr_member *provider = orr_roster_provider(roster, need->id);
            if (provider && !(need->flags & ORR_OPTIONAL))
                is_cast[provider->rank] = true;
        }
    }
}

static void show_member(const orr_member *member, orr_cast_visitor *visit, void *user)
{
    const orr_build *build = member->builds[0].build;
    char path[32] = "";
    if (build->image.handle)
        snprintf(path, sizeof path, "/proc/self/fd/%d", build->image.copy);
    visit(user, &(orr_cast_member){sizeof(orr_cast_member), member->plugin.name, build->label, path,
                                   member->is_faulty});
}

/* An assignment's path starts from the working directory, and not from the config. */
static orr_status show_section(const orr_config *config, const orr_plugin *plugin, orr_arena *arena,
                               orr_assignment_visitor *visit, void *user)
{
    ORR_EACH_KEY (entry, config, plugin->name) {
        const orr_setting *setting = orr_setting_find(plugin->settings, entry->key);
        const char *value = setting && setting->kind == ORR_SETTING_PATH
                                ? orr_config_path(arena, entry, entry->value)
                                : entry->value;
        const char *assignment =
            value ? orr_arena_print(arena, "%s.%s=%s", entry->section, entry->key, value) : NULL;
        if (!assignment)
            return ORR_NO_MEMORY;
        visit(user, assignment);
    }
    return ORR_OK;
}

static void show_kernel(const orr_kernel *kernel, orr_assignment_visitor *visit, void *user)
{
    char text[64];
    snprintf(text, sizeof text, "kernel.seed=%" PRId64, kernel->settings.seed);
    visit(user, text);
    snprintf(text, sizeof text, "kernel.interval=%" PRId64 "ns", kernel->roster->settings.interval);
    visit(user, text);
    visit(user, kernel->settings.enable_servicing ? "kernel.enable_servicing=on"
                                                  : "kernel.enable_servicing=off");
}

orr_status orr_cast_show(const orr_kernel *kernel, orr_cast_visitor *visit_member,
                         orr_assignment_visitor *visit_setting, void *user)
{
    const orr_roster *roster = kernel->roster;
    bool is_cast[ORR_MAX_PLUGINS] = {0};
    orr_arena arena = {0};
    orr_status status = ORR_OK;
    choose(roster, is_cast);
    show_kernel(kernel, visit_setting, user);
    ORR_EACH_MEMBER (member, &roster->members) {
        if (!is_cast[member->rank] || status != ORR_OK)
            continue;
        show_member(member, visit_member, user);
        status = show_section(&roster->config, &member->plugin, &arena, visit_setting, user);
    }
    orr_arena_free(&arena);
    return status;
}
