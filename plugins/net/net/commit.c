#include "commit.h"

#include "admission.h"
#include "intake.h"
#include "journey.h"
#include "monotonic.h"
#include "reunion.h"
#include "rules.h"
#include "staging.h"
#include "steering.h"

enum {
    LEAST_TURNS = 128 /* in a frame */
};

/* A pause or a stall of the server's is not held against its clients. */
static void keep_time(net_self *self)
{
    const orr_frame *frame = self->orr->frame;
    const int64_t wall_ns = monotonic_ns();
    const int64_t most_ns = 2 * frame->delta_ns + 100 * ORR_MILLISECOND;
    self->now_ns += wall_ns - self->wall_ns < most_ns ? wall_ns - self->wall_ns : most_ns;
    self->wall_ns = wall_ns;
}

/* To serve a crowd in one frame would make that frame late, and the packets would only wait for the
 * transport. So the frames of a round share it. */
static void deal_turns(net_self *self)
{
    const int64_t delta_ns = self->orr->frame->delta_ns;
    const int64_t round_ns = 1000 * ORR_SECOND / self->send_rate;
    const int64_t middle_ns = self->orr->frame->time_ns + delta_ns / 2; /* so rounding skips none */
    const int64_t frames_left = delta_ns ? (round_ns - 1 - middle_ns % round_ns) / delta_ns + 1 : 1;
    self->begins_round = middle_ns % round_ns < delta_ns;

    const uint32_t first = self->begins_round ? 0 : self->next_turn;
    const int64_t share = ((int64_t)self->connections_end - first + frames_left - 1) / frames_left;
    self->next_turn = first + (uint32_t)(share > LEAST_TURNS ? share : LEAST_TURNS);
    EACH_CONNECTION (c, self)
        c->view.has_turn =
            link_index(c->view.link) >= first && link_index(c->view.link) < self->next_turn;
}

typedef void soul_event_function(net_self *self, const orr_soul_event *event);

static void each_event(net_self *self, orr_events events, soul_event_function *note)
{
    for (uint32_t i = 0; i < events.count; i++)
        note(self, (const orr_soul_event *)events.rows + i);
}

/* A client is welcomed before the mode's first words to it, and gets its last before the bye. */
static void speak_for_the_frame(net_self *self, orr_events events, bool is_new_stage)
{
    each_event(self, events, admission_note_coming);
    staging_release(self);
    each_event(self, events, admission_note_going);
    if (self->metrics->connections)
        rules_refresh(self);
    if (is_new_stage)
        EACH_CONNECTION (c, self)
            journey_follow_stage(self, c);
    each_event(self, events, journey_note_body);
}

/* A player in their grace period may yet come back. */
static bool is_occupied(const net_self *self)
{
    orr_soul_list all = {0};
    EACH_CONNECTION (c, self)
        if (c->view.soul)
            return true;
    self->souls->list(self->souls, ORR_EVERY_SOUL, &all);
    for (uint32_t i = 0; i < all.count; i++) {
        const orr_soul_info info = self_soul(self, all.souls[i]);
        if (info.is_dropped && !info.is_local)
            return true;
    }
    return false;
}

static void notice_emptiness(net_self *self)
{
    if (is_occupied(self)) {
        self->occupied_ns = self->now_ns;
    } else if (self->occupied_ns && self->now_ns - self->occupied_ns >= self->exit_when_empty) {
        self->orr->log(self->orr, ORR_LOG_INFO, "the server is empty, and so it stops");
        self->occupied_ns = 0;
        self->clock->stop(self->clock);
    }
}

orr_status commit_receive(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    net_self *self = orr->self;
    orr_events events;
    keep_time(self);
    self->flow_status = (orr_flow_status){.size = sizeof self->flow_status};
    ORR_TRY(self->flow->status(self->flow, &self->flow_status));
    ORR_TRY(orr->read(orr, self->soul_events, &events));
    self->has_mode = self->flow_status.mode;
    reunion_tend(self, &events);

    const bool is_new_stage = self->chart.stage != self->flow_status.stage;
    chart_follow(&self->chart, self->level, &self->flow_status);
    speak_for_the_frame(self, events, is_new_stage);
    const bool was_empty = !self->metrics->connections;
    intake_drain(self);
    if (was_empty && self->metrics->connections) /* an empty server does not follow the rules */
        rules_refresh(self);
    EACH_CONNECTION (c, self) {
        connection_measure_queue(self, c);
        steering_tend(self, c);
        journey_tend(self, c);
    }
    deal_turns(self);
    if (self->exit_when_empty)
        notice_emptiness(self);
    return ORR_OK;
}

orr_status commit_send(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    connection_flush_all(orr->self);
    return ORR_OK;
}
