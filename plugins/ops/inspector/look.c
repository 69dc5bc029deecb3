#include "look.h"

#include <stdio.h>

typedef struct search {
    const char *name;
    char *text;
    int64_t integer;
} search;

orr_clock_state look_at_clock(const orr_clock *clock)
{
    orr_clock_state state = {.size = sizeof state, .speed = 1};
    clock->state(clock, &state);
    return state;
}

int64_t look_tick_ns(const orr_clock_state *clock)
{
    return (int64_t)((double)clock->interval_ns / clock->speed);
}

static void consider_setting(void *user, const orr_setting_view *view)
{
    const search *s = user;
    if (strcmp(view->key, s->name) == 0)
        snprintf(s->text, PATH_MAX, "%s", view->text);
}

void look_up_setting(const orr_reflect *reflect, const char *plugin, const char *key,
                     char text[PATH_MAX])
{
    text[0] = '\0';
    reflect->settings(reflect, plugin, consider_setting, &(search){.name = key, .text = text});
}

static void consider_metric(void *user, const orr_metric *metric)
{
    search *s = user;
    if (strcmp(metric->field->name, s->name) == 0)
        s->integer = metric->integer;
}

int64_t look_up_metric(const orr_reflect *reflect, const char *plugin, const char *name)
{
    search s = {.name = name};
    reflect->metrics(reflect, plugin, consider_metric, &s);
    return s.integer;
}

orr_entity look_at_body(const inspector_self *self, const orr_soul_info *soul)
{
    orr_construct_info body = {.size = sizeof body};
    return soul->body && self->constructs->get(self->constructs, soul->body, &body) == ORR_OK
               ? body.view
               : 0;
}

orr_soul_list look_at_souls(const inspector_self *self)
{
    orr_soul_list list = {0};
    self->souls->list(self->souls, ORR_EVERYONE, &list);
    return list;
}
