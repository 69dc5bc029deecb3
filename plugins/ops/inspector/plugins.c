/* /api/plugins */
#include "kind.h"
#include "route.h"
#include "words.h"

#include <dirent.h>
#include <stdio.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

typedef struct listing {
    const orr_reflect *reflect;
    wire_writer *out;
    wire_writer *names; /* of those that have been listed, NAME_BYTES each */
    const char *plugin; /* in hand */
} listing;

static void note_name(wire_writer *names, const char *name, size_t length)
{
    char padded[NAME_BYTES] = "";
    memcpy(padded, name, length < NAME_BYTES ? length : NAME_BYTES - 1);
    wire_put_raw(names, padded, sizeof padded);
}

static void put_setting(void *out, const orr_setting_view *view)
{
    json_open(out, NULL, '{');
    json_text(out, "key", view->key);
    json_text(out, "text", view->text);
    json_text(out, "place", view->place);
    json_text(out, "help", view->setting->help ? view->setting->help : "");
    json_bool(out, "needs_restart", view->setting->needs_restart);
    json_close(out, '}');
}

static void put_settings(const listing *l, const char *plugin)
{
    json_open(l->out, "settings", '[');
    l->reflect->settings(l->reflect, plugin, put_setting, l->out);
    json_close(l->out, ']');
}

static void put_metric(void *out, const orr_metric *metric)
{
    json_open(out, NULL, '{');
    json_text(out, "name", metric->field->name);
    if (metric->is_real)
        json_real(out, "value", metric->real);
    else
        json_integer(out, "value", metric->integer);
    json_bool(out, "counter", metric->field->flags & ORR_COUNTER);
    json_text(out, "help", metric->field->help ? metric->field->help : "");
    json_close(out, '}');
}

static void put_block(void *user, const orr_block_view *view)
{
    const listing *l = user;
    wire_writer *out = l->out;
    if (strcmp(view->plugin, l->plugin) != 0)
        return;
    json_open(out, NULL, '{');
    json_text(out, "name", view->info->name);
    json_text(out, "class", words_class(view->info->state_class));
    json_text(out, "scope", words_scope(view->info->scope));
    json_count(out, "rows", view->block->count);
    json_count(out, "bytes", (uint64_t)view->block->count * view->info->type->row_bytes);
    json_open(out, "fields", '[');
    ORR_EACH_ENTRY (orr_field, field, view->info->type->fields) {
        if (field->flags & ORR_RETIRED)
            continue;
        json_open(out, NULL, '{');
        json_text(out, "name", field->name);
        json_text(out, "kind", kind_name(field->kind));
        json_count(out, "count", kind_count_in(field));
        json_text(out, "help", field->help ? field->help : "");
        json_close(out, '}');
    }
    json_close(out, ']');
    json_close(out, '}');
}

typedef struct provider_search {
    const char *id;
    char name[NAME_BYTES];
} provider_search;

static void consider_provider(void *user, const orr_plugin_view *view)
{
    provider_search *s = user;
    ORR_EACH_ENTRY (orr_provide, provide, view->plugin->provides)
        if (strcmp(provide->id, s->id) == 0)
            snprintf(s->name, sizeof s->name, "%s", view->plugin->name);
}

/* A hard need that no plugin meets is the kernel's, or the plugin would not have loaded. */
static void put_interfaces(const listing *l, const orr_plugin *plugin)
{
    wire_writer *out = l->out;
    json_open(out, "provides", '[');
    ORR_EACH_ENTRY (orr_provide, provide, plugin->provides)
        json_text(out, NULL, provide->id);
    json_close(out, ']');
    json_open(out, "needs", '[');
    ORR_EACH_ENTRY (orr_need, need, plugin->needs) {
        const bool is_optional = need->flags & ORR_OPTIONAL;
        provider_search s = {.id = need->id};
        l->reflect->plugins(l->reflect, consider_provider, &s);
        json_open(out, NULL, '{');
        json_text(out, "id", need->id);
        json_text(out, "provider", s.name[0] ? s.name : is_optional ? NULL : "kernel");
        json_bool(out, "optional", is_optional);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_plugin(void *user, const orr_plugin_view *view)
{
    listing *l = user;
    wire_writer *out = l->out;
    const orr_plugin *plugin = view->plugin;
    l->plugin = plugin->name;
    note_name(l->names, plugin->name, strlen(plugin->name));
    json_open(out, NULL, '{');
    json_text(out, "name", plugin->name);
    json_text(out, "version", plugin->version ? plugin->version : "");
    json_text(out, "help", plugin->help ? plugin->help : "");
    json_count(out, "tier", plugin->tier);
    json_text(out, "lifetime", words_scope(plugin->lifetime));
    json_text(out, "scope", words_scope(plugin->scope));
    json_bool(out, "observer", plugin->flags & ORR_PLUGIN_OBSERVER);
    json_integer(out, "priority", plugin->priority);
    json_count(out, "every", plugin->every);
    json_count(out, "budget", plugin->budget);
    json_text(out, "pinned", plugin->pinned);
    json_text(out, "build", view->build);
    json_text(out, "path", view->path);
    json_text(out, "state", view->is_paused ? "paused" : view->is_running ? "running" : "waiting");
    json_bool(out, "went_back", view->went_back);
    put_interfaces(l, plugin);
    put_settings(l, plugin->name);
    json_open(out, "metrics", '[');
    if (view->is_running)
        l->reflect->metrics(l->reflect, plugin->name, put_metric, out);
    json_close(out, ']');
    json_open(out, "blocks", '[');
    l->reflect->blocks(l->reflect, put_block, l);
    json_close(out, ']');
    json_close(out, '}');
}

void plugins_gather(orr_context *orr, const char *argument, reply *r)
{
    (void)argument;
    listing l = {((const inspector_self *)orr->self)->reflect, &r->body, &r->notes, NULL};
    json_begin(l.out);
    json_open(l.out, "plugins", '[');
    l.reflect->plugins(l.reflect, put_plugin, &l);
    json_close(l.out, ']');
    json_open(l.out, "kernel", '{');
    put_settings(&l, "kernel");
    json_close(l.out, '}');
}

static void note_file(wire_writer *names, const char *file)
{
    const size_t length = strspn(file, NAME_CHARACTERS);
    if (!length || length >= NAME_BYTES || strcmp(file + length, ".so") != 0)
        return;
    for (size_t at = 0; at < names->count; at += NAME_BYTES)
        if (memcmp(names->bytes + at, file, length) == 0 && !names->bytes[at + length])
            return;
    note_name(names, file, length);
}

static void note_folder(void *names, orr_source_kind kind, const char *path)
{
    DIR *folder = kind == ORR_SOURCE_CONFIG ? NULL : opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        note_file(names, entry->d_name);
    closedir(folder);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Those that are off are the files that add to the names. */
void plugins_finish(orr_context *orr, const char *argument, reply *r)
{
    (void)argument;
    const orr_changes *changes = ((const inspector_self *)orr->self)->changes;
    wire_writer *names = &r->notes;
    const size_t loaded = names->count;
    changes->sources(changes, note_folder, names);
    qsort(names->bytes + loaded, (names->count - loaded) / NAME_BYTES, NAME_BYTES, compare_names);
    json_open(&r->body, "off", '[');
    for (size_t at = loaded; at < names->count; at += NAME_BYTES)
        json_text(&r->body, NULL, (const char *)names->bytes + at);
    json_close(&r->body, ']');
    json_close(&r->body, '}');
}
