/* How the game reads the scene. */
#include "self.h"

uint32_t orr_client_list(const orr_client *client, const char *table_name, orr_replica *replicas,
                         uint32_t capacity)
{
    const scene *s = &client->scene;
    const shape *asked = NULL;
    bool has_it = false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->slot_count; i++) {
        if (s->slots[i].shape != asked) {
            asked = s->slots[i].shape;
            has_it = asked && (!table_name || shape_has(asked, table_name));
        }
        if (has_it && count < capacity)
            replicas[count] = scene_handle(s, i);
        count += has_it;
    }
    return count;
}

orr_replica orr_client_first(const orr_client *client, const char *table_name)
{
    orr_replica first = 0;
    orr_client_list(client, table_name, &first, 1);
    return first;
}

orr_replica orr_client_find(const orr_client *client, orr_replica_kind kind, uint64_t key)
{
    const scene *s = &client->scene;
    for (const object *o = s->shown ? session_bucket(s->shown, key) : NULL; o; o = o->next)
        if (o->kind == kind && o->key == key && o->slot != OBJECT_NONE)
            return scene_handle(s, o->slot);
    return 0;
}

bool orr_client_get_replica(const orr_client *client, orr_replica replica, orr_replica_info *out)
{
    const object *o = scene_object(&client->scene, replica);
    orr_replica_info info = {0};
    if (o)
        info = (orr_replica_info){.kind = o->kind,
                                  .key = o->key,
                                  .is_own = o->shape->is_own,
                                  .is_active = client->state == ORR_CLIENT_PLAYING,
                                  .has_place = o->trail != OBJECT_NONE};
    if (info.has_place) {
        const trails *t = &client->scene.shown->trails;
        const place latest = trails_latest(t, o->trail);
        const place shown = trails_shown(t, o->trail, client->timing.shown_frame);
        info.at = (orr_point){latest.at[0], latest.at[1]};
        info.shown = (orr_point){shown.at[0], shown.at[1]};
    }
    client_give(out, &info, sizeof info);
    return o;
}

bool orr_client_has(const orr_client *client, orr_replica replica, const char *table_name)
{
    const object *o = scene_object(&client->scene, replica);
    return o && table_name && shape_has(o->shape, table_name);
}

orr_client_value orr_client_get(const orr_client *client, orr_replica replica, const char *path,
                                uint32_t index)
{
    const object *o = scene_object(&client->scene, replica);
    return o && path ? object_get(o, path, index) : (orr_client_value){0};
}
