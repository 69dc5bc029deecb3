#include "viewer.h"

#include "snapshot.h"
#include "update.h"

enum {
    FIRST_PASS_BYTES = 16 << 10, /* in each update, whatever the budget */
    MAX_QUEUED_BYTES = 32 << 10, /* with more on its way, a client gets no update */
    AUDIT_GAP = 8,               /* captures */
};

static void end_session(viewer *v)
{
    free(v->acquaintances.items);
    *v = (viewer){0};
}

/* Gives the bytes that it took. */
static int64_t send_body(replication_self *self, const viewer *v, uint32_t type, uint32_t flags)
{
    const wire_writer *body = &self->body;
    self->easel.has_failed |= body->has_failed;
    if (body->has_failed || !body->count)
        return 0;
    self->easel.has_failed |= self->net->send(self->net, v->link, type, body->bytes,
                                              (uint32_t)body->count, flags) != ORR_OK;
    self->metrics->bytes += body->count;
    return (int64_t)body->count;
}

static void begin_session(replication_self *self, viewer *v, const orr_connection *connection)
{
    orr_grid grid = {.size = sizeof grid};
    self->level->grid(self->level, &grid);
    end_session(v);
    *v = (viewer){.link = connection->link,
                  .stage = connection->stage,
                  .first = self->easel.number,
                  .owner = (uint16_t)orr_owner_id(connection->soul),
                  .centre = {(orr_fixed)grid.width * (ORR_FIXED_ONE / 2),
                             (orr_fixed)grid.height * (ORR_FIXED_ONE / 2)}};
    self->net->new_session(self->net, &v->session);
    self->metrics->sessions++;
    wire_clear(&self->body);
    wire_put_n(&self->body, v->session);
    wire_put_raw(&self->body, self->schema.told.bytes, self->schema.told.count);
    send_body(self, v, WIRE_SCHEMA, ORR_PARCEL_RELIABLE);
}

static bool find_body(const replication_self *self, orr_soul soul, orr_construct_info *body)
{
    orr_soul_info info = {.size = sizeof info};
    return soul && self->souls->get(self->souls, soul, &info) == ORR_OK && info.body &&
           self->constructs->get(self->constructs, info.body, body) == ORR_OK;
}

/* Where its first view that has a place is, even a hidden one; or else where it was created. */
static orr_point find_place(const replication_self *self, const orr_construct_info *body)
{
    void *at[2];
    for (uint32_t i = 0; i < body->view_count; i++)
        if (self->world->get(self->world, body->views[i], self->places, at) == ORR_OK)
            return (orr_point){*(const orr_fixed *)at[0], *(const orr_fixed *)at[1]};
    return body->origin;
}

/* From its Body, or from the one that it follows; with neither, from where it last looked. */
static void look(replication_self *self, viewer *v, orr_soul soul)
{
    const orr_spectator *spectator = self->spectator;
    orr_construct_info body = {.size = sizeof body};
    orr_spectating spectating = {0};
    if (!find_body(self, soul, &body) && spectator->slot.is_available &&
        spectator->get(spectator, soul, &spectating) == ORR_OK)
        find_body(self, spectating.followed, &body);
    if (body.handle)
        v->centre = find_place(self, &body);
    for (uint32_t i = 0; i < body.view_count; i++) {
        const uint32_t id = orr_entity_index(body.views[i]);
        if (id < self->scene.objects.count && self->scene.objects.items[id].key == body.views[i])
            interest_include(&self->interest, id);
    }
    self->net->set_sight(self->net, v->link, v->centre, self->radius);
    interest_find(&self->interest, v->centre, self->radius, (uint32_t)self->max_visible);
}

/* A digest reads every object, so only a few clients get one from each capture. */
static bool grants_audit(replication_self *self, viewer *v, const orr_receipt *receipt)
{
    const uint32_t number = self->easel.number;
    if (!receipt->wants_digest || !self->captured.audits_left || number - v->audited < AUDIT_GAP)
        return false;
    self->captured.audits_left--;
    v->audited = number;
    return true;
}

/* Entities go first, but a pass that is under way has a quarter of the budget, whatever they take.
 * Either stream may go over by one record, which is then owed. */
static void send_streams(replication_self *self, viewer *v, const orr_connection *connection)
{
    const bool is_audited = grants_audit(self, v, &connection->receipt);
    const bool is_behind = v->settled && v->settled + 1 < self->easel.number;
    int64_t left = self->max_bytes - v->debt;
    const int64_t quarter = is_behind && left > 0 ? (left + 3) / 4 : 0;
    left += snapshot_write(self, v, &connection->receipt, left - quarter, is_audited);
    left -= send_body(self, v, WIRE_SNAPSHOT, 0);
    self->metrics->snapshots++;
    if (connection->queued_bytes < MAX_QUEUED_BYTES) {
        const bool is_first_pass = !v->settled;
        const int64_t share = left > quarter ? left : quarter;
        update_write(self, v, is_first_pass ? FIRST_PASS_BYTES : share, is_audited);
        const int64_t bytes = send_body(self, v, WIRE_UPDATE, ORR_PARCEL_RELIABLE);
        left -= is_first_pass ? 0 : bytes;
    }

    /* So that one huge object holds the rest up only so long. */
    const int64_t most = 4 * MAX_LIST_BYTES;
    v->debt = left >= 0 ? 0 : -left < most ? -left : most;
}

void viewer_serve(void *user, const orr_connection *connection)
{
    replication_self *self = user;
    const uint32_t index = (uint16_t)connection->link;
    if (!connection->has_turn || connection->state < ORR_CONNECTION_LOADED ||
        connection->stage != self->captured.stage || self->easel.has_failed ||
        (self->easel.has_failed = !ARRAY_RESERVE(self->viewers, index + 1)))
        return;
    self->viewers.count = index < self->viewers.count ? self->viewers.count : index + 1;
    viewer *v = &self->viewers.items[index];
    if (v->link != connection->link || v->stage != connection->stage ||
        v->latest + 1 != self->easel.number)
        begin_session(self, v, connection);
    v->latest = self->easel.number;
    look(self, v, connection->soul);
    send_streams(self, v, connection);
    if (v->is_whole && connection->state == ORR_CONNECTION_LOADED)
        self->net->caught_up(self->net, v->link);
}

void viewer_sweep(replication_self *self, bool ends_all)
{
    ARRAY_EACH (v, self->viewers)
        if (v->link && (ends_all || v->latest != self->easel.number))
            end_session(v);
}
