#include "self.h"

enum {
    MAX_BYTES = 32 << 20
};

void level_free(level *l)
{
    pool_free(&l->pool);
    wire_free(&l->fetched);
    terrain_free(&l->terrain);
    for (int i = 0; i < LEVEL_KEPT; i++)
        wire_free(&l->kept[i].whole);
}

static uint64_t identity_of(const level *l)
{
    return fnv_64(l->checksum, l->uuid, strlen(l->uuid));
}

/* Where this level is kept; or else the place that is next to be given up. */
static kept_level *place_of(level *l)
{
    kept_level *k = l->kept;
    while (k < l->kept + LEVEL_KEPT - 1 && k->identity != identity_of(l))
        k++;
    return k;
}

/* Makes `whole` the level, and keeps it, if it is the one that the travel names. */
static bool adopt(level *l, const uint8_t *whole, size_t count)
{
    if (!whole || count != l->bytes || fnv_64(FNV_64_START, whole, count) != l->checksum)
        return false;
    kept_level latest = {.identity = identity_of(l)};
    wire_put_raw(&latest.whole, whole, count);
    if (latest.whole.has_failed || !terrain_read(&l->terrain, wire_read(whole, count))) {
        wire_free(&latest.whole);
        return false;
    }
    kept_level *old = place_of(l);
    wire_free(&old->whole);
    memmove(l->kept + 1, l->kept, (size_t)(old - l->kept) * sizeof *old);
    l->kept[0] = latest;
    return true;
}

static void begin_loading(orr_client *client)
{
    client_enter(client, ORR_CLIENT_LEVEL_LOADING);
    events_add(&client->events, (orr_client_event){.kind = ORR_CLIENT_LEVEL});
    if (!client->options.loads_levels)
        orr_client_level_ready(client, NULL, 0);
}

orr_status orr_client_provide_level(orr_client *client, const void *whole, uint32_t bytes)
{
    level *l = &client->level;
    if (client->state != ORR_CLIENT_LOADING || l->is_fetching)
        return client_fail(client, ORR_REFUSED, "no travel is waiting for its level");
    const wire_writer *kept = &place_of(l)->whole;
    l->is_fetching = *l->uuid && !adopt(l, whole, bytes) && !adopt(l, kept->bytes, kept->count);

    wire_writer *w = channel_begin(client);
    wire_put_int(w, WIRE_LOADING, 1);
    wire_put_n(w, l->stage);
    wire_put_int(w, l->is_fetching, 1);
    channel_send(client, &client->connection.channel, WIRE_FLOW_EVENT);
    if (!l->is_fetching)
        begin_loading(client);
    return ORR_OK;
}

orr_status orr_client_level_ready(orr_client *client, const void *loadout, uint32_t bytes)
{
    const form *f = rules_find(&client->rules, ORR_CLIENT_LOADOUT);
    if (client->state != ORR_CLIENT_LEVEL_LOADING)
        return client_fail(client, ORR_REFUSED, "no level is being loaded");
    if (loadout)
        ORR_TRY(rules_check(client, ORR_CLIENT_LOADOUT, loadout, bytes));
    const uint32_t sent_bytes = loadout && f ? f->layout.bytes : 0;
    if (sent_bytes > CHANNEL_MAX_PAYLOAD)
        return client_fail(client, ORR_LIMIT, "the loadout is too large for a client's packet");

    wire_writer *w = channel_begin(client);
    wire_put_int(w, WIRE_LEVEL_READY, 1);
    wire_put_n(w, client->level.stage);
    wire_put_int(w, f ? f->layout.stamp : 0, 2);
    wire_put_n(w, sent_bytes);
    if (sent_bytes)
        rules_put(&client->rules, f, loadout, w);
    channel_send(client, &client->connection.channel, WIRE_FLOW_EVENT);
    client_enter(client, ORR_CLIENT_LEVEL_LOADED);
    return ORR_OK;
}

void level_hear_travel(orr_client *client, wire_reader *r)
{
    level *l = &client->level;
    terrain_free(&l->terrain);
    scene_clear(client);
    pool_free(&l->pool);
    wire_free(&l->fetched);
    l->is_fetching = false;
    l->stage = wire_get_n(r, UINT64_MAX);
    l->mode = layout_read_name(r, &l->pool);
    l->name = layout_read_name(r, &l->pool);
    l->uuid = layout_read_name(r, &l->pool);
    l->checksum = wire_get_int(r, 8);
    l->bytes = (uint32_t)wire_get_n(r, MAX_BYTES);
    if (r->has_failed)
        return;
    client_enter(client, ORR_CLIENT_LOADING);
    events_add(&client->events, (orr_client_event){.kind = ORR_CLIENT_TRAVEL});
    if (!client->options.loads_levels)
        orr_client_provide_level(client, NULL, 0);
}

void level_hear_part(orr_client *client, wire_reader *r)
{
    level *l = &client->level;
    if (wire_get_n(r, UINT64_MAX) != l->stage || client->state != ORR_CLIENT_LOADING ||
        !l->is_fetching)
        return;
    const uint64_t offset = wire_get_n(r, l->bytes);
    const wire_reader part = wire_get_bytes(r);
    if (r->has_failed || offset != l->fetched.count || part.count > l->bytes - offset) {
        wire_fail(r);
        return;
    }
    wire_put_raw(&l->fetched, part.bytes, part.count);
    if (l->fetched.count < l->bytes && !l->fetched.has_failed)
        return;
    if (adopt(l, l->fetched.bytes, l->fetched.count))
        begin_loading(client);
    else
        wire_fail(r);
    wire_free(&l->fetched);
}

void orr_client_get_level(const orr_client *client, orr_client_level *out)
{
    const level *l = &client->level;
    const terrain *t = &l->terrain;
    const orr_client_level info = {
        .mode = l->mode,
        .name = l->name,
        .uuid = l->uuid,
        .checksum = l->checksum,
        .whole = t->cells ? l->kept[0].whole.bytes : NULL,
        .whole_bytes = t->cells ? l->bytes : 0,
        .width = t->width,
        .height = t->height,
        .terrain = t->cells,
        .landmarks = t->landmarks,
        .spawn_points = t->spawn_points,
        .landmark_count = t->landmark_count,
        .spawn_point_count = t->spawn_point_count,
    };
    client_give(out, &info, sizeof info);
}
