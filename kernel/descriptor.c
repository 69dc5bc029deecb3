#include "descriptor.h"

#include "error.h"
#include "name.h"
#include "setting.h"
#include "slot.h"
#include "table.h"

#include <string.h>

orr_status orr_descriptor_check_head(const orr_plugin *given)
{
    if (!given || given->size < offsetof(orr_plugin, version))
        return ORR_FAIL(ORR_INVALID, "its descriptor has no head; begin it with ORR_PLUGIN_HEAD");
    if (given->abi_major != ORR_ABI_MAJOR || given->abi_minor > ORR_ABI_MINOR)
        return ORR_FAIL(ORR_INVALID,
                        "it was built for ABI %u.%u, and this kernel has ABI %d.%d; rebuild it "
                        "against this kernel's headers",
                        given->abi_major, given->abi_minor, ORR_ABI_MAJOR, ORR_ABI_MINOR);
    ORR_TRY(orr_name_check("a plugin", given->name));
    if (strcmp(given->name, "kernel") == 0 || strcmp(given->name, "plugins") == 0)
        return ORR_FAIL(ORR_INVALID, "\"%s\" cannot name a plugin: the config's own section has it",
                        given->name);
    return ORR_OK;
}

static orr_status check_turns(const orr_plugin *plugin)
{
    if (plugin->tier > 2)
        return ORR_FAIL(ORR_INVALID, "there is no tier %u: use 0, 1 or 2", plugin->tier);
    if (plugin->lifetime > ORR_SCOPE_LEVEL || plugin->scope > ORR_SCOPE_LEVEL)
        return ORR_FAIL(ORR_INVALID, "its lifetime or scope is none of the four ORR_SCOPE values");
    if (plugin->on_frame_active && plugin->tier != 1)
        return ORR_FAIL(ORR_INVALID,
                        "on_frame_active needs tier 1, and it is of tier %u; to have both turns, "
                        "listen on \"" ORR_HOOK_ACTIVE "\"",
                        plugin->tier);
    if (plugin->on_frame_aggregation && plugin->tier != 2)
        return ORR_FAIL(ORR_INVALID,
                        "on_frame_aggregation needs tier 2, and it is of tier %u; to have both "
                        "turns, listen on \"" ORR_HOOK_AGGREGATION "\"",
                        plugin->tier);
    return ORR_OK;
}

static orr_status check_member(const orr_plugin *plugin, const char *name, size_t offset,
                               size_t bytes)
{
    if (offset + bytes <= plugin->self_bytes && offset % bytes == 0)
        return ORR_OK;
    return ORR_FAIL(
        ORR_INVALID,
        "the member for \"%.80s\" is not within its self; set .self_bytes = sizeof(self)",
        name ? name : "");
}

static orr_status check_settings(const orr_plugin *plugin)
{
    ORR_EACH_ENTRY (orr_setting, setting, plugin->settings) {
        ORR_TRY(orr_setting_check(setting));
        ORR_TRY(check_member(plugin, setting->name, setting->self_offset, setting->self_bytes));
        for (const orr_setting *earlier = plugin->settings; earlier < setting; earlier++)
            if (strcmp(earlier->name, setting->name) == 0)
                return ORR_FAIL(ORR_INVALID, "setting \"%s\" is declared twice", setting->name);
    }
    return ORR_OK;
}

/* Blocks, events and callbacks are checked in full as they are made. */
static orr_status check_tables(const orr_plugin *plugin)
{
    if (plugin->self_bytes > ORR_MAX_SELF_BYTES)
        return ORR_FAIL(ORR_INVALID, "its self is larger than %zu MiB",
                        ORR_MAX_SELF_BYTES / ORR_MIB);
    ORR_TRY(check_settings(plugin));
    ORR_EACH_ENTRY (orr_block_info, block, plugin->blocks)
        ORR_TRY(check_member(plugin, block->name, block->self_offset, sizeof(void *)));
    ORR_EACH_ENTRY (orr_event_info, event, plugin->events)
        ORR_TRY(check_member(plugin, event->name, event->self_offset, sizeof(void *)));
    ORR_EACH_ENTRY (orr_need, need, plugin->needs) {
        ORR_TRY(orr_slot_check(need->id, need->bytes ? need->bytes : sizeof(orr_slot)));
        ORR_TRY(orr_table_check_flags(need->flags, ORR_OPTIONAL, "a need"));
        if (need->bytes)
            ORR_TRY(check_member(plugin, need->id, need->self_offset, sizeof(void *)));
    }
    ORR_EACH_ENTRY (orr_provide, provided, plugin->provides) {
        ORR_TRY(orr_slot_check(provided->id, provided->bytes));
        if (!provided->functions)
            return ORR_FAIL(ORR_INVALID, "it provides %s with no functions", provided->id);
    }
    return ORR_OK;
}

#define COPY_TABLE(table) orr_table_copy(arena, &copy->table, sizeof *copy->table, #table)

orr_status orr_descriptor_copy(orr_arena *arena, const orr_plugin *given, orr_plugin *copy)
{
    ORR_TRY(orr_descriptor_check_head(given));
    orr_table_copy_entry(copy, sizeof *copy, given);
    ORR_TRY(COPY_TABLE(settings));
    ORR_TRY(COPY_TABLE(blocks));
    ORR_TRY(COPY_TABLE(provides));
    ORR_TRY(COPY_TABLE(needs));
    ORR_TRY(COPY_TABLE(events));
    ORR_TRY(COPY_TABLE(callbacks));
    ORR_TRY(orr_table_check_flags(copy->flags, ORR_PLUGIN_OBSERVER | ORR_PLUGIN_OPENS_SCOPES,
                                  "a plugin"));
    ORR_TRY(check_turns(copy));
    ORR_TRY(check_tables(copy));
    if (copy->pinned && !(copy->flags & ORR_PLUGIN_OBSERVER))
        return ORR_FAIL(ORR_INVALID, "only an observer may be .pinned; a plugin of the simulation "
                                     "can always be swapped");

    if (copy->every == 0)
        copy->every = 1;
    if (copy->scope < copy->lifetime)
        copy->scope = copy->lifetime;
    copy->name = orr_arena_copy_text(arena, copy->name);
    copy->version = orr_arena_copy_text(arena, copy->version ? copy->version : "");
    copy->help = orr_arena_copy_text(arena, copy->help ? copy->help : "");
    return copy->name && copy->version && copy->help ? ORR_OK : ORR_NO_MEMORY;
}

const orr_provide *orr_descriptor_provided(const orr_plugin *plugin, const char *id)
{
    ORR_EACH_ENTRY (orr_provide, provided, plugin->provides)
        if (strcmp(provided->id, id) == 0)
            return provided;
    return NULL;
}
