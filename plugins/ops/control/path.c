/* The start of a path: the plugin, and then which of its settings, blocks and fields is meant. */
#include "path.h"

#include "hint.h"
#include "self.h"

#include <stdarg.h>
#include <string.h>

#define ENTITY "entity"

const char *path_after(const char *path, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(path, name, length) == 0 && strchr(".[", path[length]) ? path + length : NULL;
}

void path_extend(walk *w, size_t length, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(w->path + length, sizeof w->path - length, format, arguments);
    va_end(arguments);
    w->length = length + strlen(w->path + length);
}

orr_status path_refuse(const walk *w, const char *what, const char *typed, const char *hinted)
{
    if (hinted[0])
        return w->orr->fail(w->orr, ORR_INVALID, "%s has no %s \"%.200s\"%s", w->path, what, typed,
                            hinted);
    return w->orr->fail(w->orr, ORR_INVALID, "%s has no %s \"%.200s\"; `get %s` lists what it has",
                        w->path, what, typed, w->path);
}

orr_status path_take_span(walk *w, const char **rest, span *taken)
{
    *taken = (span){.is_given = **rest == '[', .last = ROWS_UNASKED - 1};
    const char *end = taken->is_given ? value_scan_digits(*rest + 1, &taken->first) : NULL;
    const bool is_range = end && strncmp(end, "..", 2) == 0;
    w->is_listing |= is_range || !taken->is_given;
    if (!taken->is_given)
        return ORR_OK;
    taken->last = taken->first;
    end = is_range ? value_scan_digits(end + 2, &taken->last) : end;
    if (!end || *end != ']' || !strchr(".[", end[1]) || taken->last < taken->first)
        return w->orr->fail(w->orr, ORR_INVALID,
                            "after %s, \"%.80s\" is not [ROW] or [FIRST..LAST]", w->path, *rest);
    if (taken->last - taken->first >= MAX_SPAN)
        return w->orr->fail(w->orr, ORR_INVALID, "after %s, a range has at most %d rows", w->path,
                            MAX_SPAN);
    *rest = end + 1;
    return ORR_OK;
}

/* Blocks. What a visitor is handed does not last, so one pass chooses and another walks. */

typedef struct block_search {
    walk *walk;
    const char *plugin;
    const char *key; /* "" for every block */
    size_t length;   /* of the walk's path, up to the plugin */
    orr_status status;
    hint hint;

    const orr_block *block; /* that with the longest name that `key` starts with */
    const char *rest;
    uint32_t state_count; /* one-row states with a field that `key` starts with */
    const orr_block *state;
    char state_names[2][MAX_NAME_BYTES + 1];
} block_search;

static void consider_block(void *user, const orr_block_view *view)
{
    block_search *s = user;
    const orr_block_info *info = view->info;
    if (strcmp(view->plugin, s->plugin) != 0)
        return;
    const char *rest = path_after(s->key, info->name);
    hint_consider(&s->hint, info->name);
    if (rest && (!s->block || rest > s->rest)) {
        s->block = view->block;
        s->rest = rest;
    }
    bool has_field = false;
    ORR_EACH_ENTRY (orr_field, field,
                    info->layout == ORR_LAYOUT_SINGLE ? info->type->fields : NULL) {
        has_field |= path_after(s->key, field->name) != NULL;
        hint_consider(&s->hint, field->name);
    }
    if (has_field) {
        snprintf(s->state_names[s->state_count++ > 0], sizeof *s->state_names, "%s", info->name);
        s->state = view->block;
    }
}

static void enter_block(void *user, const orr_block_view *view)
{
    block_search *s = user;
    const bool is_meant =
        s->key[0] ? view->block == s->block : strcmp(view->plugin, s->plugin) == 0;
    if (!is_meant || s->status != ORR_OK)
        return;
    path_extend(s->walk, s->length, ".%s", view->info->name);
    if (s->key[0])
        s->status = field_walk_block(s->walk, view, s->rest);
    else if (view->info->layout == ORR_LAYOUT_SINGLE && view->block->count)
        s->status = view->info->type->fields->size ? field_walk_block(s->walk, view, "") : ORR_OK;
    else if (view->info->type->fields->size)
        s->status = s->walk->on_rows(s->walk, view->block->count);
}

static void consider_setting(void *user, const orr_setting_view *view)
{
    hint_consider(user, view->key);
}

/* `rest` is "." and the key. */
static orr_status choose_block(block_search *s, const char *rest)
{
    const walk *w = s->walk;
    ORR_TRY(w->reflect->blocks(w->reflect, consider_block, s));
    if (s->block)
        return ORR_OK;
    if (s->state_count > 1)
        return w->orr->fail(w->orr, ORR_INVALID, "%s%.200s could be %s.%s%.200s or %s.%s%.200s",
                            s->plugin, rest, s->plugin, s->state_names[0], rest, s->plugin,
                            s->state_names[1], rest);
    s->block = s->state;
    s->rest = rest;
    if (s->block)
        return ORR_OK;
    ORR_TRY(w->reflect->settings(w->reflect, s->plugin, consider_setting, &s->hint));
    if (entity_count(w, s->plugin) >= 0)
        hint_consider(&s->hint, ENTITY);
    return path_refuse(w, "setting or state", s->key, s->hint.text);
}

static void ignore_metric(void *user, const orr_metric *metric)
{
    (void)user;
    (void)metric;
}

static orr_status walk_plugin(walk *w, const orr_plugin *plugin, const char *rest)
{
    path_extend(w, 0, "%s", plugin->name);
    const char *key = rest[0] ? rest + 1 : rest;
    if (rest[0] && (rest[0] != '.' || !key[0]))
        return path_refuse(w, "part", rest, "");
    block_search s = {w, plugin->name, key, w->length, .hint.typed = key};
    bool is_setting = false;
    ORR_TRY(setting_walk(w, plugin, key, &is_setting));
    if (is_setting && key[0])
        return ORR_OK;

    /* Asking for the metrics brings those in local state up to date. */
    w->reflect->metrics(w->reflect, plugin->name, ignore_metric, NULL);
    const char *in_entity = key[0] ? path_after(key, ENTITY) : "";
    const int64_t entities = in_entity ? entity_count(w, plugin->name) : -1;
    if (entities >= 0) {
        path_extend(w, s.length, "." ENTITY);
        if (key[0])
            return entity_walk(w, plugin->name, in_entity);
        ORR_TRY(w->on_rows(w, (uint64_t)entities));
    }
    ORR_TRY(key[0] ? choose_block(&s, rest) : ORR_OK);
    ORR_TRY(w->reflect->blocks(w->reflect, enter_block, &s));
    return s.status;
}

/* Plugins. */

typedef struct plugin_search {
    walk *walk; /* null to look and not enter */
    const char *path;
    orr_status status;
    bool is_found;
    hint hint;
} plugin_search;

static void enter_plugin(void *user, const orr_plugin_view *view)
{
    plugin_search *s = user;
    const char *rest = s->path[0] || !s->walk ? path_after(s->path, view->plugin->name) : "";
    hint_consider(&s->hint, view->plugin->name);
    s->is_found |= rest != NULL;
    if (rest && s->walk && s->status == ORR_OK)
        s->status = walk_plugin(s->walk, view->plugin, rest);
}

static orr_status search_plugins(orr_context *orr, plugin_search *s)
{
    const orr_reflect *reflect = ((const control_self *)orr->self)->reflect;
    ORR_TRY(reflect->plugins(reflect, enter_plugin, s));
    if (s->is_found)
        return s->status;
    return orr->fail(orr, ORR_INVALID, "no plugin \"%.*s\" is loaded%s",
                     (int)strcspn(s->path, ".["), s->path,
                     s->hint.text[0] ? s->hint.text : "; `status` lists those that are");
}

orr_status path_check_plugin(orr_context *orr, const char *name)
{
    return search_plugins(orr, &(plugin_search){.path = name, .hint.typed = name});
}

static orr_status visit_switch(walk *w, const char *name, bool is_on)
{
    const char *text = is_on ? "on" : "off";
    path_extend(w, 0, SWITCHES ".%s", name);
    return w->on_leaf(
        w, &(leaf){{ORR_CHAR, (uint32_t)strlen(text), (char *)text}, .is_setting = true});
}

static void list_switch(void *user, const orr_plugin_view *view)
{
    plugin_search *s = user;
    if (s->status == ORR_OK)
        s->status = visit_switch(s->walk, view->plugin->name, true);
}

static orr_status walk_switches(walk *w, const char *rest)
{
    if (rest[0] == '.' && rest[1] && !strpbrk(rest + 1, ".["))
        return visit_switch(w, rest + 1, path_check_plugin(w->orr, rest + 1) == ORR_OK);
    path_extend(w, 0, SWITCHES);
    if (rest[0])
        return path_refuse(w, "part", rest, "");
    plugin_search s = {.walk = w};
    w->is_listing = true;
    ORR_TRY(w->reflect->plugins(w->reflect, list_switch, &s));
    return s.status;
}

orr_status path_walk(walk *w, const char *path)
{
    w->reflect = ((const control_self *)w->orr->self)->reflect;
    if (path_after(path, SWITCHES))
        return walk_switches(w, path + strlen(SWITCHES));
    plugin_search s = {.walk = w, .path = path, .hint.typed = path};
    hint_consider(&s.hint, SWITCHES);
    enter_plugin(&s, &(orr_plugin_view){.plugin = &(orr_plugin){.name = "kernel"}});
    return search_plugins(w->orr, &s);
}
