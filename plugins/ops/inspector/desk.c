#include "desk.h"

#include "monotonic.h"
#include "relay.h"

#include <stdio.h>

#define REST_NS (40 * ORR_MILLISECOND)

static inquiry *open_inquiry(desk *d, const route *asked, const char *argument)
{
    for (inquiry *q = d->inquiries; q < d->inquiries + MAX_INQUIRIES; q++) {
        if (q->stage != VACANT)
            continue;
        wire_writer *spare = &d->spares[asked - routes];
        q->holders = 1;
        q->route = asked;
        snprintf(q->argument, sizeof q->argument, "%s", argument);
        q->reply = (reply){200, asked->type ? asked->type : JSON_TYPE, .body = *spare};
        *spare = (wire_writer){0};
        q->stage = QUEUED;
        return q;
    }
    return NULL;
}

static void close_inquiry(desk *d, inquiry *q)
{
    wire_writer *spare = &d->spares[q->route - routes];
    wire_free(spare);
    *spare = q->reply.body;
    wire_clear(spare);
    wire_free(&q->reply.notes);
    q->reply = (reply){0};
    q->stage = VACANT;
}

inquiry *desk_ask(desk *d, const route *asked, const char *argument)
{
    for (inquiry *q = d->inquiries; q < d->inquiries + MAX_INQUIRIES; q++) {
        const inquiry_stage stage = q->stage;
        if ((stage == QUEUED || stage == POSTED) && q->route == asked &&
            strcmp(q->argument, argument) == 0) {
            q->holders++;
            return q;
        }
    }
    return open_inquiry(d, asked, argument);
}

inquiry *desk_command(desk *d, const route *asked, const char *line, size_t bytes)
{
    inquiry *q = open_inquiry(d, asked, "");
    if (q)
        relay_begin(d, q, line, bytes);
    return q;
}

void desk_let_go(inquiry *held)
{
    held->holders--;
}

/* A post carries nothing, so it does no harm if it runs again, or after its sender has gone. */
static void begin(desk *d, inquiry *q)
{
    orr_context *orr = d->orr;
    const orr_clock *clock = ((const inspector_self *)orr->self)->clock;
    if (q->route->command) {
        relay_begin(d, q, q->route->command, strlen(q->route->command));
    } else if (!q->route->gather) {
        q->stage = GATHERED;
    } else {
        q->stage = POSTED;
        orr->post(orr, orr->callback(orr, "on_inquiry"), NULL, 0);
        clock->nudge(clock);
    }
}

static void finish(desk *d, inquiry *q)
{
    reply *r = &q->reply;
    if (r->status == 200 && !r->notes.has_failed && q->route->finish)
        q->route->finish(d->orr, q->argument, r);
    if (r->notes.has_failed || r->body.has_failed)
        reply_fail(r, 503, "there is no memory for the answer");
    q->stage = ANSWERED;
}

/* Control has few places for commands, and a frame thread that hangs would soon fill them. */
static bool is_with_control(const desk *d, const route *asked)
{
    for (size_t i = 0; asked->command && i < MAX_INQUIRIES; i++)
        if (d->inquiries[i].stage == RELAYED && d->inquiries[i].route == asked)
            return true;
    return false;
}

int64_t desk_turn(desk *d)
{
    const int64_t now_ns = monotonic_ns();
    int64_t next_ns = INT64_MAX;
    bool has_begun[ROUTE_COUNT] = {0};
    for (inquiry *q = d->inquiries; q < d->inquiries + MAX_INQUIRIES; q++) {
        if (q->stage == QUEUED && !is_with_control(d, q->route)) {
            const ptrdiff_t index = q->route - routes;
            if (has_begun[index] || now_ns >= d->rested_ns[index]) {
                has_begun[index] = true;
                d->rested_ns[index] = now_ns + REST_NS;
                begin(d, q);
            } else if (d->rested_ns[index] < next_ns) {
                next_ns = d->rested_ns[index];
            }
        }
        if (q->stage == GATHERED)
            finish(d, q);
        if (q->stage == ANSWERED && !q->holders)
            close_inquiry(d, q);
    }
    return next_ns;
}

uint32_t desk_gather(desk *d)
{
    uint32_t count = 0;
    for (inquiry *q = d->inquiries; q < d->inquiries + MAX_INQUIRIES; q++) {
        const inquiry_stage stage = q->stage;
        if (stage == TAKEN) { /* and never given back, so this post is being run again */
            reply_fail(&q->reply, 500, "a plugin faulted as it was asked; see the log");
        } else if (stage == POSTED) {
            q->stage = TAKEN;
            q->route->gather(d->orr, q->argument, &q->reply);
        } else {
            continue;
        }
        q->stage = GATHERED;
        count++;
    }
    return count;
}

void desk_free(desk *d)
{
    for (inquiry *q = d->inquiries; q < d->inquiries + MAX_INQUIRIES; q++)
        reply_free(&q->reply);
    for (size_t i = 0; i < ROUTE_COUNT; i++)
        wire_free(&d->spares[i]);
}
