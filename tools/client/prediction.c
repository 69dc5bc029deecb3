#include "self.h"

enum {
    MAX_STATE_BYTES = 1 << 16,
    ALIGNMENT = 16,
};

void prediction_free(prediction *p)
{
    free(p->initial);
    *p = (prediction){0};
}

orr_status orr_client_predict(orr_client *client, const orr_client_predictor *predictor)
{
    if (!predictor) {
        prediction_free(&client->prediction);
        return ORR_OK;
    }
    orr_client_predictor own;
    client_take(&own, sizeof own, predictor);
    if (!own.step || own.state_bytes < sizeof(place) || own.state_bytes > MAX_STATE_BYTES)
        return client_fail(client, ORR_INVALID,
                           "a predictor needs its size, a step, and a state of 8 bytes to 64 KiB");
    const size_t stride = ((size_t)own.state_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    uint8_t *states = calloc(4, stride);
    if (!states)
        return client_fail(client, ORR_NO_MEMORY, "out of memory");
    if (own.initial)
        memcpy(states, own.initial, own.state_bytes);
    prediction_free(&client->prediction);
    client->prediction = (prediction){.predictor = own,
                                      .initial = states,
                                      .known = states + stride,
                                      .ahead = states + 2 * stride,
                                      .expected = states + 3 * stride};
    return ORR_OK;
}

/* From the end of one frame to the end of another. `before` gets its place ahead of the last. */
static void run(const orr_client *client, void *state, uint64_t from, uint64_t to, place *before)
{
    const orr_client_predictor *p = &client->prediction.predictor;
    if (to > from + WIRE_MAX_LEAD)
        from = to - WIRE_MAX_LEAD;
    while (from++ < to) {
        memcpy(before, state, sizeof *before);
        p->step(p->user, state, input_at(&client->input, from), client->timing.interval_ns);
    }
}

void prediction_advance(orr_client *client)
{
    prediction *p = &client->prediction;
    const uint64_t frame = client->timing.frame;
    if (p->stage == PREDICTION_OFF)
        return;
    if (p->ahead_frame > frame) {
        memcpy(p->ahead, p->known, p->predictor.state_bytes);
        memcpy(&p->before, p->known, sizeof p->before);
        p->ahead_frame = p->known_frame;
    }
    run(client, p->ahead, p->ahead_frame, frame, &p->before);
    p->ahead_frame = frame > p->known_frame ? frame : p->known_frame;
}

static void replay(orr_client *client)
{
    client->prediction.ahead_frame = UINT64_MAX;
    prediction_advance(client);
}

void prediction_begin(orr_client *client, prediction_stage stage, place at, uint64_t frame)
{
    prediction *p = &client->prediction;
    if (!p->predictor.step)
        return;
    memcpy(p->known, p->initial, p->predictor.state_bytes);
    memcpy(p->known, &at, sizeof at);
    p->known_frame = frame;
    p->stage = stage;
    replay(client);
}

/* Brings `known` up to the snapshot, and says whether that differs from what was predicted. */
static bool learn(orr_client *client, orr_replica body, place at, uint64_t frame)
{
    prediction *p = &client->prediction;
    const orr_client_predictor *game = &p->predictor;
    const bool is_first = p->stage != PREDICTION_SEEN;
    if (is_first && game->load) /* it had these fields from its spawn, for all that is known */
        game->load(game->user, p->known, client, body);
    run(client, p->known, p->known_frame, frame, &(place){0});
    memcpy(p->expected, p->known, game->state_bytes);

    memcpy(p->known, &at, sizeof at);
    if (game->load)
        game->load(game->user, p->known, client, body);
    p->known_frame = frame;
    p->stage = PREDICTION_SEEN;
    client->statistics.corrections += memcmp(p->expected, &at, sizeof at) != 0;
    return is_first || memcmp(p->expected, p->known, game->state_bytes) != 0;
}

void prediction_reconcile(orr_client *client, uint64_t frame)
{
    prediction *p = &client->prediction;
    if (!p->predictor.step || !client->body_entity)
        return;
    const orr_replica body = orr_client_find(client, ORR_REPLICA_ENTITY, client->body_entity);
    const object *o = scene_object(&client->scene, body);
    const trails *t = &client->scene.shown->trails;
    if (!o || o->trail == OBJECT_NONE || !trails_is_current(t, o->trail) ||
        (p->stage == PREDICTION_CONFIRMED && frame < p->known_frame))
        return;
    const place at = trails_latest(t, o->trail);
    if (p->stage == PREDICTION_OFF || frame < p->known_frame)
        prediction_begin(client, PREDICTION_CONFIRMED, at, frame);
    if (learn(client, body, at, frame))
        replay(client);
}

orr_status orr_client_predict_spawn(orr_client *client, orr_point at)
{
    if (!client->prediction.predictor.step)
        return client_fail(client, ORR_INVALID, "call orr_client_predict first");
    if (client->state != ORR_CLIENT_PLAYING || client->body)
        return client_fail(client, ORR_REFUSED, "only a client that plays with no Body can spawn");
    prediction_begin(client, PREDICTION_GUESSED, (place){{at.x, at.y}}, client->timing.frame);
    return ORR_OK;
}

const void *orr_client_predicted(const orr_client *client, orr_point *shown)
{
    const prediction *p = &client->prediction;
    if (p->stage == PREDICTION_OFF)
        return NULL;
    if (shown) {
        place now;
        memcpy(&now, p->ahead, sizeof now);
        now = place_between(p->before, now, client->timing.frame_part);
        *shown = (orr_point){now.at[0], now.at[1]};
    }
    return p->ahead;
}
