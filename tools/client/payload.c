/* Sending a game's messages, and what a game with no struct needs to make and read them. */
#include "self.h"

orr_status orr_client_send(orr_client *client, const char *name, const void *payload,
                           uint32_t bytes)
{
    if (!name)
        return client_fail(client, ORR_INVALID, "a message needs a name");
    if (!connection_is_up(client) || !client->rules.forms)
        return client_fail(client, ORR_CLOSED, "cannot send \"%s\": there is no connection", name);
    const form *f = rules_find(&client->rules, name);
    if (!f && !*client->level.mode && client->rules.form_count == RULES_FIRST_MESSAGE)
        return client_fail(client, ORR_CLOSED, "cannot send \"%s\": no mode is running", name);
    if (!f || !(f->flags & WIRE_MAY_BE_SAID))
        return client_fail(client, ORR_NOT_FOUND, "the mode takes no message \"%s\"", name);
    ORR_TRY(rules_check(client, name, payload, bytes));
    if (f->layout.bytes > CHANNEL_MAX_PAYLOAD)
        return client_fail(client, ORR_LIMIT, "\"%s\" is too large for a client's packet", name);

    wire_writer *w = channel_begin(client);
    wire_put_int(w, f->layout.stamp, 2);
    rules_put(&client->rules, f, payload, w);
    channel_add(client, f->type);
    channel_flush(client, &client->connection.channel, !(f->flags & WIRE_IS_UNRELIABLE));
    return ORR_OK;
}

orr_client_value orr_client_payload_get(const orr_client *client, const char *name,
                                        const void *payload, uint32_t bytes, const char *path,
                                        uint32_t index)
{
    const layout *l = name && path ? rules_own_layout(&client->rules, name) : NULL;
    const field *f = l && payload && bytes == l->bytes ? layout_find(l, path) : NULL;
    return f ? layout_get(f, (const uint8_t *)payload + f->offset, index) : (orr_client_value){0};
}

orr_status orr_client_payload_set(orr_client *client, const char *name, void *payload,
                                  uint32_t bytes, const char *path, uint32_t index,
                                  orr_client_value value)
{
    if (!name || !path)
        return client_fail(client, ORR_INVALID, "name the payload and its field");
    ORR_TRY(rules_check(client, name, payload, bytes));
    const field *f = layout_find(rules_own_layout(&client->rules, name), path);
    if (!f || !payload)
        return client_fail(client, ORR_NOT_FOUND, "\"%s\" has no field \"%s\"", name, path);
    if (layout_set(f, (uint8_t *)payload + f->offset, index, value))
        return ORR_OK;
    if (f->kind == ORR_CHAR)
        return client_fail(client, ORR_INVALID, "\"%s\" of \"%s\" takes text, at index 0", path,
                           name);
    return client_fail(client, ORR_INVALID, "\"%s\" of \"%s\" takes numbers, at an index below %u",
                       path, name, (unsigned)f->count);
}

static const layout *layout_at(const orr_client *client, uint32_t index, orr_client_layout *info)
{
    if (index < client->rules.form_count) {
        const form *f = &client->rules.forms[index];
        const layout *l = rules_own_layout(&client->rules, f->name);
        *info = (orr_client_layout){.bytes = l->bytes,
                                    .name = f->name,
                                    .may_be_sent = f->flags & WIRE_MAY_BE_SAID,
                                    .is_unreliable = f->flags & WIRE_IS_UNRELIABLE};
        return l;
    }
    const session *s = client->scene.shown;
    index -= client->rules.form_count;
    if (!s || index >= s->schema.table_count)
        return NULL;
    *info = (orr_client_layout){.name = s->schema.tables[index].name, .is_table = true};
    return &s->schema.tables[index].layout;
}

bool orr_client_get_layout(const orr_client *client, uint32_t index, orr_client_layout *out)
{
    orr_client_layout info = {0};
    const bool exists = layout_at(client, index, &info);
    client_give(out, &info, sizeof info);
    return exists;
}

bool orr_client_get_field(const orr_client *client, uint32_t of, uint32_t index,
                          orr_client_field *out)
{
    const layout *l = layout_at(client, of, &(orr_client_layout){0});
    const field *f = l && index < l->field_count ? &l->fields[index] : &(field){0};
    const orr_client_field info = {0, f->kind, f->name, f->count, f->offset};
    client_give(out, &info, sizeof info);
    return info.name;
}
