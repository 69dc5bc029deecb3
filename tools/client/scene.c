#include "self.h"

void scene_free(scene *s)
{
    session_destroy(s->shown);
    session_destroy(s->coming);
    free(s->slots);
}

orr_replica scene_handle(const scene *s, uint32_t index)
{
    return index < s->slot_count ? (uint64_t)s->slots[index].generation << 32 | (index + 1) : 0;
}

const object *scene_object(const scene *s, orr_replica replica)
{
    const uint32_t index = (uint32_t)replica - 1;
    return replica && scene_handle(s, index) == replica ? s->slots[index].object : NULL;
}

static void announce(orr_client *client, orr_client_event_kind kind, const object *o)
{
    const orr_replica replica = scene_handle(&client->scene, o->slot);
    events_add(
        &client->events,
        (orr_client_event){.kind = kind, .code = o->kind, .key = o->key, .replica = replica});
}

/* Another object of the session that stands for the same thing, and has a handle or lacks one. */
static object *find_twin(const session *s, const object *of, bool has_handle)
{
    object *o = s ? session_bucket(s, of->key) : NULL;
    while (o && (o == of || (o->slot != OBJECT_NONE) != has_handle || !object_is_same(o, of)))
        o = o->next;
    return o;
}

bool scene_show(orr_client *client, object *o)
{
    scene *s = &client->scene;
    if (o->kind == WIRE_CHANGED_CELLS)
        terrain_paint(client, o);
    if (o->kind >= WIRE_CHANGED_CELLS || o->slot != OBJECT_NONE || find_twin(s->shown, o, true))
        return true;
    if (!s->free) {
        if (!array_reserve(&s->slots, &s->slot_capacity, s->slot_count + 1, sizeof(slot)))
            return false;
        s->slots[s->slot_count] = (slot){0};
        s->free = ++s->slot_count;
    }
    o->slot = s->free - 1;
    slot *taken = &s->slots[o->slot];
    s->free = taken->next_free;
    *taken = (slot){o, o->shape, taken->generation, 0};
    announce(client, ORR_CLIENT_SPAWN, o);
    return true;
}

/* It despawns, unless an heir in that session takes its handle. */
static void retire(orr_client *client, object *o, const session *heirs)
{
    scene *s = &client->scene;
    object *heir = find_twin(heirs, o, false);
    if (heir) {
        scene_pass_on(s, o, heir);
        return;
    }
    if (o->kind == WIRE_CHANGED_CELLS)
        terrain_restore(client, o->key);
    if (o->slot == OBJECT_NONE)
        return;
    announce(client, ORR_CLIENT_DESPAWN, o);
    s->slots[o->slot] =
        (slot){.generation = s->slots[o->slot].generation + 1, .next_free = s->free};
    s->free = o->slot + 1;
    o->slot = OBJECT_NONE;
}

void scene_hide(orr_client *client, object *o)
{
    retire(client, o, client->scene.shown);
}

void scene_pass_on(scene *s, object *from, object *to)
{
    if (from->slot == OBJECT_NONE)
        return;
    to->slot = from->slot;
    from->slot = OBJECT_NONE;
    s->slots[to->slot].object = to;
    s->slots[to->slot].shape = to->shape;
}

bool scene_take_over(orr_client *client)
{
    scene *s = &client->scene;
    for (stream_kind kind = 0; s->shown && kind < STREAM_COUNT; kind++) {
        const stream *old = &s->shown->streams[kind];
        for (uint32_t i = 0; i < old->count; i++)
            retire(client, old->entries[i].object, s->coming);
    }
    session_destroy(s->shown);
    s->shown = s->coming;
    s->coming = NULL;
    if (!s->shown)
        return true;

    events_add(&client->events, (orr_client_event){.kind = ORR_CLIENT_SCHEMA});
    for (stream_kind kind = 0; kind < STREAM_COUNT; kind++)
        for (uint32_t i = 0; i < s->shown->streams[kind].count; i++)
            if (!scene_show(client, s->shown->streams[kind].entries[i].object))
                return false;
    return true;
}

void scene_clear(orr_client *client)
{
    session_destroy(client->scene.coming);
    client->scene.coming = NULL;
    scene_take_over(client);
}
