/* The part of a walk that goes through a section's settings. */
#include "path.h"
#include "self.h"

#include <string.h>

typedef struct setting_search {
    walk *walk;
    const orr_plugin *plugin;
    const char *key;
    size_t length; /* of the walk's path, up to the plugin */
    orr_status status;
    bool is_found;
} setting_search;

/* What the plugin declares for that key, or for its family. */
static const orr_setting *declaration_of(const orr_plugin *plugin, const char *key)
{
    ORR_EACH_ENTRY (orr_setting, setting, plugin->settings) {
        const char *rest = path_after(key, setting->name);
        if (rest && (!rest[0] || (setting->is_family && rest[0] == '.')))
            return setting;
    }
    return NULL;
}

static void visit(setting_search *s, const char *key, const char *text)
{
    const orr_setting *declared = declaration_of(s->plugin, key);
    const leaf found = {.value = {ORR_CHAR, (uint32_t)strlen(text), (char *)text},
                        .is_setting = true,
                        .is_path = declared && declared->kind == ORR_SETTING_PATH};
    path_extend(s->walk, s->length, ".%s", key);
    s->walk->is_listing |= strcmp(key, s->key) != 0;
    s->status = s->walk->on_leaf(s->walk, &found);
    s->is_found = true;
}

/* Of `interval` and `rate`, one overrules the other, and a plugin may have set the clock since. */
static const char *read_clock(const setting_search *s, const char *key, char text[MAX_NUMBER_BYTES])
{
    const orr_clock *clock = ((const control_self *)s->walk->orr->self)->clock;
    orr_clock_state state = {.size = sizeof state};
    if (strcmp(s->plugin->name, "kernel") != 0 || clock->state(clock, &state) != ORR_OK)
        return NULL;
    if (strcmp(key, "interval") == 0)
        value_format_duration(text, state.interval_ns);
    else if (strcmp(key, "rate") == 0)
        snprintf(text, MAX_NUMBER_BYTES, "%ghz", ORR_SECOND / (double)state.interval_ns);
    else
        return NULL;
    return text;
}

static void consider(void *user, const orr_setting_view *view)
{
    setting_search *s = user;
    if (s->status != ORR_OK || (s->key[0] && !path_after(view->key, s->key)))
        return;
    char text[MAX_NUMBER_BYTES];
    visit(s, view->key, read_clock(s, view->key, text) ? text : view->text);
}

orr_status setting_walk(walk *w, const orr_plugin *plugin, const char *key, bool *is_found)
{
    setting_search s = {w, plugin, key, w->length, .status = ORR_OK};
    ORR_TRY(w->reflect->settings(w->reflect, plugin->name, consider, &s));
    const orr_setting *family = s.is_found ? NULL : declaration_of(plugin, key);
    if (family && strcmp(key, family->name) == 0) {
        path_extend(w, s.length, ".%s", key);
        w->is_listing = s.is_found = true;
        s.status = w->on_rows(w, 0);
    } else if (family && w->takes_new_keys) {
        visit(&s, key, "");
    }
    *is_found = s.is_found;
    return s.status;
}
