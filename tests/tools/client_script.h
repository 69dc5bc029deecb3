/* A scripted server behind a carrier, on virtual time. Left alone, it leads a client to Playing. */
#ifndef TESTS_CLIENT_SCRIPT_H
#define TESTS_CLIENT_SCRIPT_H

#include "client_speech.h"

/* What it hears */

static inline void script_hear_flow_event(script *s, wire_reader *r)
{
    const uint64_t event = wire_get_int(r, 1);
    const bool is_current = wire_get_n(r, UINT64_MAX) == s->stage;
    if (event == WIRE_SYNCHRONIZED)
        script_travel(s, s->level);
    if (event == WIRE_LOADING && is_current && wire_get_int(r, 1))
        script_level(s);
    if (event == WIRE_LEVEL_READY && is_current) {
        script_schema(s);
        script_event(s, WIRE_SERVER_READY, s->stage);
    }
}

static inline void script_hear_input(script *s, wire_reader *r)
{
    const uint64_t stamp = wire_get_int(r, 2);
    wire_get_n(r, UINT64_MAX);
    uint64_t serial = wire_get_n(r, UINT64_MAX);
    for (uint64_t left = wire_get_n(r, WIRE_MAX_CHANGES); left; left--, serial++) {
        const uint64_t frame = wire_get_n(r, UINT64_MAX);
        wire_get_n(r, UINT64_MAX);
        wire_get_raw(r, stamp == 2 ? 4 : 0);
        const int8_t move = (int8_t)wire_get_int(r, 1);
        if (serial <= s->serial)
            continue;
        s->serial = serial;
        s->late_inputs += frame <= s->frame + 1;
        for (uint64_t f = frame > s->frame ? frame : s->frame + 1; f < SCRIPT_FRAMES; f++)
            s->moves[f] = move;
    }
}

static inline void script_hear(script *s, orr_line *line, uint32_t type, wire_reader r)
{
    wire_clear(&s->heard[type % SCRIPT_TYPES]);
    wire_put_raw(&s->heard[type % SCRIPT_TYPES], r.bytes, r.count);
    s->heard_counts[type % SCRIPT_TYPES]++;
    if (type == WIRE_HELLO && wire_get_int(&r, 2) >> 8 != WIRE_KNOCK)
        script_welcome(s, line);
    if (type == WIRE_FLOW_EVENT)
        script_hear_flow_event(s, &r);
    if (type == WIRE_INPUT)
        script_hear_input(s, &r);
    if (type == WIRE_PING) {
        s->has_ping = true;
        s->echo = wire_get_int(&r, 8);
        s->pinged_ns = s->now_ns;
    }
}

/* Running it */

static inline void script_commit(script *s)
{
    s->frame++;
    if (s->has_ping) {
        put_int(s, s->echo, 8);
        put_n(s, (uint64_t)(s->now_ns - s->pinged_ns) / 1000);
        put_n(s, s->frame);
        put_n(s, (uint64_t)s->interval_ns);
        script_send(s, WIRE_PONG);
    }
    s->has_ping = false;
    if (s->on_frame)
        s->on_frame(s);
}

static inline void script_poll(script *s)
{
    orr_client_event event = {.size = sizeof event};
    orr_client_poll(s->client, s->now_ns);
    while (orr_client_next_event(s->client, &event)) {
        const size_t length = strlen(s->story);
        s->event_counts[event.kind % SCRIPT_EVENTS]++;
        if (event.kind == ORR_CLIENT_SPAWN || event.kind == ORR_CLIENT_DESPAWN)
            snprintf(s->story + length, sizeof s->story - length, "%c%llu ",
                     event.kind == ORR_CLIENT_SPAWN ? '+' : '-', (unsigned long long)event.key);
        if (s->on_event)
            s->on_event(s, &event);
    }
}

static inline void script_run(script *s, uint32_t milliseconds)
{
    while (milliseconds--) {
        s->now_ns += ORR_MILLISECOND;
        for (orr_line *line = s->lines; line < s->lines + s->line_count; line++) {
            for (packet *p; (p = script_take(&line->to_server, s->now_ns)); free(p)) {
                wire_reader all = wire_read(p->bytes, p->count);
                wire_reader body;
                for (uint32_t type; wire_get_message(&all, &type, &body);)
                    script_hear(s, line, type, body);
            }
        }
        if (s->now_ns >= s->commit_ns) {
            s->commit_ns += s->interval_ns;
            if (!s->is_paused)
                script_commit(s);
        }
        script_poll(s);
    }
}

/* Sends what has been written, and lets it arrive. */
static inline void script_deliver(script *s, uint32_t type)
{
    script_send(s, type);
    script_run(s, 1 + (uint32_t)(s->delay_ns / ORR_MILLISECOND));
}

static inline orr_client_status script_status(const script *s)
{
    orr_client_status status = {.size = sizeof status};
    orr_client_get_status(s->client, &status);
    return status;
}

static inline orr_client_statistics script_statistics(const script *s)
{
    orr_client_statistics statistics = {.size = sizeof statistics};
    orr_client_get_statistics(s->client, &statistics);
    return statistics;
}

/* False if it is not there within 10 seconds. */
static inline bool script_run_until(script *s, orr_client_state state)
{
    script_run(s, 1);
    for (int left = 10000; left && script_status(s).state != state; left--)
        script_run(s, 1);
    return script_status(s).state == state;
}

static inline void script_begin(script *s, orr_client_options options)
{
    *s = (script){.carrier = {sizeof s->carrier, s, script_open, script_receive, script_carry,
                              script_why, script_close},
                  .new_line = ORR_LINE_QUIET,
                  .now_ns = 5 * ORR_SECOND,
                  .commit_ns = 5 * ORR_SECOND,
                  .frame = 100,
                  .interval_ns = 20 * ORR_MILLISECOND};
    options.size = sizeof options;
    options.address = options.address ? options.address : "script://first";
    options.carrier = &s->carrier;
    s->client = orr_client_create(&options);
}

static inline void script_end(script *s)
{
    orr_client_destroy(s->client);
    for (orr_line *line = s->lines; line < s->lines + s->line_count; line++) {
        while (line->to_client)
            free(script_take(&line->to_client, INT64_MAX));
        while (line->to_server)
            free(script_take(&line->to_server, INT64_MAX));
    }
    for (int type = 0; type < SCRIPT_TYPES; type++)
        wire_free(&s->heard[type]);
    wire_free(&s->out);
    *s = (script){0};
}

#endif
