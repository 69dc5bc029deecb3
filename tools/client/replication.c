#include "records.h"
#include "self.h"

/* A digest is not asked for for longer: a server that is short of budget may have none to give. */
#define ASKING_NS ORR_SECOND

static session *newest(const orr_client *client)
{
    return client->scene.coming ? client->scene.coming : client->scene.shown;
}

/* Null for a message of another session. */
static session *read_session(const orr_client *client, wire_reader *r)
{
    session *s = newest(client);
    const uint64_t number = wire_get_n(r, UINT64_MAX);
    return s && s->number == number && client->state >= ORR_CLIENT_LOADED ? s : NULL;
}

void replication_hear_schema(orr_client *client, wire_reader *r)
{
    if (client->state < ORR_CLIENT_LEVEL_LOADED)
        return;
    session_destroy(client->scene.coming);
    client->scene.coming = session_create(r);
    client->replication.owes_receipt = false;
    if (!client->scene.coming || (!client->scene.shown && !scene_take_over(client)))
        wire_fail(r);
    else if (client->state == ORR_CLIENT_LEVEL_LOADED)
        client_enter(client, ORR_CLIENT_LOADED);
}

static void apply(orr_client *client, session *s, stream_kind kind, uint64_t flags,
                  uint32_t usual_age, wire_reader *r)
{
    const uint64_t digest = flags & WIRE_HAS_DIGEST ? wire_get_int(r, 4) : 0;
    records_apply(client, s, kind, usual_age, r);
    if (!(flags & WIRE_HAS_DIGEST) || r->has_failed)
        return;
    client->statistics.digests++;
    client->statistics.mismatches += digest != session_digest(s, kind);
    client->replication.wanted_digests &= ~(1u << kind);
}

void replication_hear_snapshot(orr_client *client, wire_reader *r)
{
    session *s = read_session(client, r);
    const uint32_t number = (uint32_t)wire_get_n(r, UINT32_MAX);
    const uint64_t frame = wire_get_n(r, TIMING_MAX_FRAME);
    const uint64_t flags = wire_get_int(r, 1);
    const uint32_t usual_age = (uint32_t)wire_get_int(r, 1);
    if (!s || r->has_failed ||
        !trails_begin_snapshot(&s->trails, number, frame, flags & WIRE_IS_WHOLE))
        return;
    apply(client, s, SNAPSHOTS, flags, usual_age, r);
    if (r->has_failed)
        return;
    client->replication.owes_receipt = true;
    client->statistics.snapshots++;
    timing_hear_snapshot(&client->timing, frame, client->now_ns);
    if (s == client->scene.shown)
        prediction_reconcile(client, frame);
}

void replication_hear_update(orr_client *client, wire_reader *r)
{
    session *s = read_session(client, r);
    const uint64_t flags = wire_get_int(r, 1);
    if (!s || r->has_failed)
        return;
    apply(client, s, UPDATES, flags, 0, r);
    if (!r->has_failed && flags & WIRE_IS_WHOLE && s == client->scene.coming &&
        !scene_take_over(client))
        wire_fail(r);
}

static bool wants_digest(orr_client *client)
{
    replication *own = &client->replication;
    const int64_t period_ns = client->options.digest_period_ns;
    const int64_t since_ns = client->now_ns - own->asked_ns;
    if (period_ns > 0 && since_ns >= period_ns) {
        own->asked_ns = client->now_ns;
        own->wanted_digests = (1u << STREAM_COUNT) - 1;
    } else if (since_ns > ASKING_NS) {
        own->wanted_digests = 0;
    }
    return own->wanted_digests;
}

bool replication_add_receipt(orr_client *client)
{
    const session *s = newest(client);
    if (!s || !client->replication.owes_receipt)
        return false;
    client->replication.owes_receipt = false;
    wire_writer *w = channel_begin(client);
    wire_put_n(w, s->number);
    wire_put_n(w, s->trails.number);
    wire_put_int(w, s->trails.applied >> 1, 4);
    wire_put_int(w, wants_digest(client), 1);
    channel_add(client, WIRE_RECEIPT);
    return true;
}
