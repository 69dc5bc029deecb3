#include "setting.h"

#include "kernel.h"
#include "name.h"
#include "value.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The keys that every plugin's section takes. Each sets the descriptor's member of that name. */
static const orr_setting *const turn_settings =
    ORR_TABLE(orr_setting,
              ORR_SETTING(orr_plugin, priority, ORR_SETTING_INT, NULL,
                          "Within a phase, dependencies go first, and then the lower priority.",
                          .min = "-1000000", .max = "1000000"),
              ORR_SETTING(orr_plugin, every, ORR_SETTING_INT, NULL,
                          "It takes turns in every Nth frame only.", .min = "1", .max = "1000000"),
              ORR_SETTING(orr_plugin, budget, ORR_SETTING_INT, NULL,
                          "The most work items in one Active turn; 0 is no limit.", .min = "0",
                          .max = "1000000000"));

static bool is_text(const orr_setting *setting)
{
    return setting->kind == ORR_SETTING_TEXT || setting->kind == ORR_SETTING_PATH;
}

static bool has_key(const orr_setting *setting, const char *key)
{
    const size_t length = strlen(setting->name);
    return strncmp(key, setting->name, length) == 0 &&
           key[length] == (setting->is_family ? '.' : 0);
}

const orr_setting *orr_setting_find(const orr_setting *settings, const char *key)
{
    ORR_EACH_ENTRY (orr_setting, setting, settings)
        if (has_key(setting, key))
            return setting;
    return NULL;
}

static orr_status check_declaration(const orr_setting *setting)
{
    const size_t bytes = setting->is_family ? sizeof(orr_entry *) : orr_value_bytes(setting->kind);
    if (orr_setting_find(turn_settings, setting->name))
        return ORR_FAIL(ORR_INVALID, "every plugin has this key already; choose another name");
    if (orr_value_bytes(setting->kind) == 0)
        return ORR_FAIL(ORR_INVALID, "there is no kind %u", setting->kind);
    if (setting->self_bytes != bytes)
        return ORR_FAIL(ORR_INVALID, "its member has %u bytes, and its kind needs %zu",
                        setting->self_bytes, bytes);
    if (setting->kind == ORR_SETTING_CHOICE && !setting->choices)
        return ORR_FAIL(ORR_INVALID, "it has no .choices; list them as in \"low|high\"");

    const char *const texts[] = {setting->initial, setting->min, setting->max};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        int64_t number = 0;
        if (texts[i])
            ORR_TRY(orr_value_parse(setting, texts[i], &number));
    }
    return ORR_OK;
}

orr_status orr_setting_check(const orr_setting *setting)
{
    ORR_TRY(orr_name_check("a setting", setting->name));
    return ORR_WITHIN(check_declaration(setting), "setting \"%s\"", setting->name);
}

static void store(const orr_setting *setting, void *target, const orr_entry *value)
{
    char *member = (char *)target + setting->self_offset;
    if (is_text(setting))
        memcpy(member, &value->text, sizeof value->text);
    else if (setting->self_bytes == sizeof(int64_t))
        *(int64_t *)(void *)member = value->number;
    else if (setting->self_bytes == sizeof(int32_t))
        *(int32_t *)(void *)member = (int32_t)value->number;
    else
        *(bool *)member = value->number != 0;
}

/* One plugin's section, on its way into a `self`. */
typedef struct section {
    const orr_config *config;
    orr_arena *arena;
    orr_plugin *plugin;
    void *self;
} section;

static bool takes_turns(const orr_plugin *plugin)
{
    return strcmp(plugin->name, orr_kernel_descriptor.name) != 0;
}

static orr_status read_entry(const section *s, const orr_setting *setting,
                             const orr_config_entry *entry, orr_entry *value)
{
    *value = (orr_entry){
        .size = sizeof *value,
        .key = orr_arena_copy_text(s->arena, entry->key),
        .text = setting->kind == ORR_SETTING_PATH ? orr_config_path(s->arena, entry, entry->value)
                                                  : orr_arena_copy_text(s->arena, entry->value),
    };
    if (!value->key || !value->text)
        return ORR_NO_MEMORY;

    orr_status status = ORR_OK;
    if (setting->is_family) {
        value->name = value->key + strlen(setting->name) + 1;
        status = orr_name_check("an entry", value->name);
    }
    if (status == ORR_OK)
        status = orr_value_parse(setting, entry->value, &value->number);
    return ORR_WITHIN(status, "%s: \"%s\" in [%s]", entry->place, entry->key, entry->section);
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const orr_entry *)a)->name, ((const orr_entry *)b)->name);
}

/* Sorted, so that the order of lines in a file changes no result. */
static orr_status apply_family(const section *s, const orr_setting *setting)
{
    size_t count = 0;
    ORR_EACH_KEY (entry, s->config, s->plugin->name)
        count += has_key(setting, entry->key);
    orr_entry *table = orr_arena_new(s->arena, (count + 1) * sizeof *table);
    if (!table)
        return ORR_NO_MEMORY;

    orr_entry *next = table;
    ORR_EACH_KEY (entry, s->config, s->plugin->name)
        if (has_key(setting, entry->key))
            ORR_TRY(read_entry(s, setting, entry, next++));
    qsort(table, count, sizeof *table, compare_entries);
    *(const orr_entry **)(void *)((char *)s->self + setting->self_offset) = table;
    return ORR_OK;
}

static orr_status apply_default(const section *s, const orr_setting *setting)
{
    orr_entry value = {.text = setting->initial ? setting->initial : ""};
    if (setting->initial)
        ORR_TRY(orr_value_parse(setting, setting->initial, &value.number));
    store(setting, s->self, &value);
    return ORR_OK;
}

static orr_status refuse_key(const orr_plugin *plugin, const orr_config_entry *entry)
{
    orr_suggestion suggestion = {.typed = entry->key};
    const char *dot = strchr(entry->key, '.');
    ORR_EACH_ENTRY (orr_setting, setting, plugin->settings) {
        char key[ORR_MAX_KEY + 1];
        const char *member = dot ? dot : ".NAME";
        snprintf(key, sizeof key, "%s%.64s", setting->name, setting->is_family ? member : "");
        orr_name_suggest(&suggestion, key);
    }
    if (takes_turns(plugin))
        ORR_EACH_ENTRY (orr_setting, setting, turn_settings)
            orr_name_suggest(&suggestion, setting->name);
    if (suggestion.hint[0])
        return ORR_FAIL(ORR_INVALID, "%s: unknown key \"%s\" in [%s]%s", entry->place, entry->key,
                        entry->section, suggestion.hint);
    char keys[ORR_MAX_MESSAGE / 2] = "";
    ORR_EACH_ENTRY (orr_setting, setting, plugin->settings)
        snprintf(keys + strlen(keys), sizeof keys - strlen(keys), "%s %s%s", keys[0] ? "," : "",
                 setting->name, setting->is_family ? ".NAME" : "");
    return ORR_FAIL(ORR_INVALID, "%s: unknown key \"%s\" in [%s]; this build has%s", entry->place,
                    entry->key, entry->section, keys[0] ? keys : " no keys of its own");
}

static orr_status apply_entry(const section *s, const orr_config_entry *entry)
{
    void *target = s->self;
    const orr_setting *setting = orr_setting_find(s->plugin->settings, entry->key);
    if (!setting && takes_turns(s->plugin)) {
        target = s->plugin;
        setting = orr_setting_find(turn_settings, entry->key);
    }
    if (!setting)
        return refuse_key(s->plugin, entry);
    if (setting->is_family)
        return ORR_OK;
    orr_entry value;
    ORR_TRY(read_entry(s, setting, entry, &value));
    store(setting, target, &value);
    return ORR_OK;
}

orr_status orr_setting_apply(const orr_config *config, orr_arena *arena, orr_plugin *plugin,
                             void *self)
{
    const section s = {config, arena, plugin, self};
    ORR_EACH_ENTRY (orr_setting, setting, plugin->settings)
        ORR_TRY(setting->is_family ? apply_family(&s, setting) : apply_default(&s, setting));
    ORR_EACH_KEY (entry, config, plugin->name)
        ORR_TRY(apply_entry(&s, entry));
    return ORR_OK;
}

static void show_key(const orr_config *config, const orr_plugin *plugin, const orr_setting *setting,
                     const char *initial, orr_setting_visitor *visit, void *user)
{
    orr_setting_view view = {sizeof view, setting->name, initial ? initial : "", NULL, setting};
    ORR_EACH_KEY (entry, config, plugin->name) {
        if (has_key(setting, entry->key)) {
            view = (orr_setting_view){sizeof view, entry->key, entry->value, entry->place, setting};
            visit(user, &view);
        }
    }
    if (!view.place && !setting->is_family)
        visit(user, &view);
}

void orr_setting_show(const orr_config *config, const orr_plugin *plugin,
                      orr_setting_visitor *visit, void *user)
{
    ORR_EACH_ENTRY (orr_setting, setting, plugin->settings)
        show_key(config, plugin, setting, setting->initial, visit, user);
    ORR_EACH_ENTRY (orr_setting, setting, takes_turns(plugin) ? turn_settings : NULL) {
        int32_t number = 0;
        char initial[16];
        memcpy(&number, (const char *)plugin + setting->self_offset, sizeof number);
        snprintf(initial, sizeof initial, "%d", number);
        show_key(config, plugin, setting, initial, visit, user);
    }
}

orr_status orr_setting_reject(orr_context *orr, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    orr_error_vformat(format, arguments);
    va_end(arguments);

    orr_error_prefix("\"%s\" in [%s]", key, orr->name);
    orr_roster *roster = orr_roster_hold(orr_kernel_of(orr));
    const orr_config_entry *entry = orr_config_find(&roster->config, orr->name, key);
    if (entry)
        orr_error_prefix("%s", entry->place);
    orr_roster_release(roster);
    return ORR_INVALID;
}
