#include "self.h"

typedef struct description {
    struct description *before;
    const char *name;
    layout layout; /* with no array of fields, if it takes an earlier one back */
} description;

void rules_free(rules *r)
{
    pool_free(&r->pool);
    pool_free(&r->own_pool);
}

static const layout *described(const rules *r, const char *name)
{
    for (const description *d = r->descriptions; d; d = d->before)
        if (strcmp(d->name, name) == 0)
            return d->layout.fields ? &d->layout : NULL;
    return NULL;
}

const form *rules_find(const rules *r, const char *name)
{
    for (uint32_t i = 0; i < r->form_count; i++)
        if (strcmp(r->forms[i].name, name) == 0)
            return &r->forms[i];
    return NULL;
}

const layout *rules_own_layout(const rules *r, const char *name)
{
    const layout *own = described(r, name);
    const form *f = own ? NULL : rules_find(r, name);
    return f ? &f->layout : own;
}

static form *read_forms(wire_reader *r, pool *p, uint32_t *count)
{
    const layout of_input = layout_read(r, p);
    const layout of_loadout = layout_read(r, p);
    *count = RULES_FIRST_MESSAGE + (uint32_t)wire_get_n(r, UINT16_MAX);
    form *forms = pool_take(p, *count, sizeof *forms);
    if (!forms)
        return NULL;
    forms[RULES_INPUT] = (form){ORR_CLIENT_INPUT, .layout = of_input};
    forms[RULES_LOADOUT] = (form){ORR_CLIENT_LOADOUT, .layout = of_loadout};
    for (uint32_t i = RULES_FIRST_MESSAGE; i < *count && !r->has_failed; i++) {
        forms[i].type = (uint32_t)wire_get_n(r, UINT16_MAX);
        forms[i].name = layout_read_name(r, p);
        forms[i].flags = (uint32_t)wire_get_int(r, 1);
        forms[i].layout = layout_read(r, p);
    }
    return r->has_failed ? NULL : forms;
}

void rules_hear(orr_client *client, wire_reader *r)
{
    rules *own = &client->rules;
    pool p = {0};
    uint32_t count;
    form *forms = read_forms(r, &p, &count);
    if (!forms) {
        pool_free(&p);
        wire_fail(r);
        return;
    }
    if (own->forms && !described(own, ORR_CLIENT_INPUT) &&
        (forms[RULES_INPUT].layout.stamp != own->forms[RULES_INPUT].layout.stamp ||
         forms[RULES_INPUT].layout.bytes != own->forms[RULES_INPUT].layout.bytes))
        input_drop(&client->input);
    pool_free(&own->pool);
    own->pool = p;
    own->forms = forms;
    own->form_count = count;
    events_add(&client->events, (orr_client_event){.kind = ORR_CLIENT_RULES});
}

void rules_hear_message(orr_client *client, uint32_t type, wire_reader *r)
{
    const rules *own = &client->rules;
    uint32_t i = RULES_FIRST_MESSAGE;
    while (i < own->form_count && own->forms[i].type != type)
        i++;
    if (i >= own->form_count || wire_get_int(r, 2) != own->forms[i].layout.stamp)
        return;
    const form *f = &own->forms[i];
    const wire_reader source = wire_get_raw(r, f->layout.bytes);
    if (r->has_failed)
        return;
    const layout *wanted = described(own, f->name);
    uint8_t *payload =
        events_add_message(&client->events, f->name, wanted ? wanted->bytes : f->layout.bytes);
    if (payload && wanted)
        layout_convert(wanted, payload, &f->layout, source.bytes);
    else if (payload)
        memcpy(payload, source.bytes, source.count);
}

orr_status rules_check(orr_client *client, const char *name, const void *payload, uint32_t bytes)
{
    const layout *l = rules_own_layout(&client->rules, name);
    if (!l && !client->rules.forms)
        return client_fail(client, ORR_CLOSED,
                           "\"%s\" has no layout yet; describe it, or wait for ORR_CLIENT_RULES",
                           name);
    if (!l)
        return client_fail(client, ORR_NOT_FOUND, "the mode has no message \"%s\"", name);
    if (bytes != l->bytes || (bytes && !payload))
        return client_fail(client, ORR_INVALID,
                           "\"%s\" has %u bytes, not %u; orr_client_describe lets a struct differ "
                           "from the server's",
                           name, (unsigned)l->bytes, payload ? (unsigned)bytes : 0);
    return ORR_OK;
}

void rules_put(const rules *r, const form *f, const void *payload, wire_writer *w)
{
    const layout *own = described(r, f->name);
    if (!f->layout.bytes || !wire_reserve(w, f->layout.bytes))
        return;
    /* Field by field even in one layout, so that a struct's padding stays at home. */
    layout_convert(&f->layout, w->bytes + w->count, own ? own : &f->layout, payload);
    w->count += f->layout.bytes;
}

orr_status orr_client_describe(orr_client *client, const char *name, const orr_type *type)
{
    rules *r = &client->rules;
    if (!name)
        return client_fail(client, ORR_INVALID, "a description needs its payload's name");
    description *d = pool_take(&r->own_pool, 1, sizeof *d);
    if (!d || !(d->name = pool_text(&r->own_pool, name, strlen(name))))
        return client_fail(client, ORR_NO_MEMORY, "out of memory");
    const char *fault = type ? layout_describe(type, &r->own_pool, &d->layout) : NULL;
    if (fault)
        return client_fail(client, ORR_INVALID, "cannot describe \"%s\": %s", name, fault);
    d->before = r->descriptions;
    r->descriptions = d;
    if (strcmp(name, ORR_CLIENT_INPUT) == 0)
        input_drop(&client->input);
    return ORR_OK;
}
