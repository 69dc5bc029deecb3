/* A scripted server's state, and the carrier whose lines lead to it. */
#ifndef TESTS_CLIENT_LINES_H
#define TESTS_CLIENT_LINES_H

#include "../../plugins/common/wire.h"

#include <orrery/client.h>

#include <stdio.h>

enum {
    SCRIPT_LINES = 32,
    SCRIPT_TYPES = 256,
    SCRIPT_EVENTS = 16,
    SCRIPT_FRAMES = 2048, /* for which input is remembered */
    SCRIPT_SOUL = 0x10001,
    SCRIPT_ACCOUNT = 77,
    SCRIPT_CHAT = 128,
};

/* The tables of its schema. */
enum {
    BODY,
    BAG,
    SCORE,
    CELLS
};

typedef struct packet {
    struct packet *next;
    int64_t due_ns;
    uint32_t count;
    uint8_t bytes[];
} packet;

typedef struct script script;

struct orr_line {
    script *script;
    char address[64];
    orr_line_news state;
    bool is_closed;
    packet *to_client;
    packet *to_server;
    packet *shown;
};

struct script {
    orr_client *client;
    orr_carrier carrier;
    orr_line lines[SCRIPT_LINES];
    uint32_t line_count;
    orr_line *line;         /* that has last been welcomed */
    orr_line_news new_line; /* what becomes of each */

    int64_t now_ns;
    int64_t delay_ns; /* each way */
    int64_t jitter_ns;
    uint32_t loss_percent;
    uint64_t dice;

    uint64_t frame;
    int64_t interval_ns;
    int64_t commit_ns; /* the next */
    bool is_paused;
    bool has_ping;
    uint64_t echo;
    int64_t pinged_ns;
    void (*on_frame)(script *s);

    bool is_swapped; /* so its input, its chat and its `body` have a new first field */
    uint8_t level;
    uint32_t stage;
    uint32_t session;
    uint32_t number; /* of the latest snapshot */
    uint32_t welcomes;
    uint32_t fetches;
    uint64_t serial;
    uint32_t late_inputs;
    int8_t moves[SCRIPT_FRAMES]; /* by frame */

    wire_writer out;
    uint32_t bit_count;              /* in the last byte of `out` */
    wire_writer heard[SCRIPT_TYPES]; /* the latest of each type */
    uint32_t heard_counts[SCRIPT_TYPES];
    uint32_t event_counts[SCRIPT_EVENTS];
    char story[4096]; /* spawns and despawns, as "+7 -7 " */
    void (*on_event)(script *s, const orr_client_event *event);
};

static inline uint64_t script_roll(script *s, uint64_t bound)
{
    s->dice = s->dice * UINT64_C(6364136223846793005) + 1;
    return bound ? (s->dice >> 24) % bound : 0;
}

static inline void script_post(script *s, packet **queue, const void *bytes, size_t count,
                               bool is_reliable)
{
    if (!is_reliable && script_roll(s, 100) < s->loss_percent)
        return;
    while (*queue)
        queue = &(*queue)->next;
    packet *p = malloc(sizeof *p + count);
    if (!p)
        abort();
    *p = (packet){.due_ns = s->now_ns + s->delay_ns, .count = (uint32_t)count};
    p->due_ns += (int64_t)script_roll(s, (uint64_t)s->jitter_ns);
    if (count)
        memcpy(p->bytes, bytes, count);
    *queue = p;
}

static inline packet *script_take(packet **queue, int64_t now_ns)
{
    packet *p = *queue && (*queue)->due_ns <= now_ns ? *queue : NULL;
    if (p)
        *queue = p->next;
    return p;
}

/* It takes every address, so that the client never opens a socket. */
static inline orr_line *script_open(void *user, const char *address, const char **why)
{
    script *s = user;
    (void)why;
    s->line_count -= s->line_count == SCRIPT_LINES;
    orr_line *line = &s->lines[s->line_count++];
    line->script = s;
    line->state = strstr(address, "down") ? ORR_LINE_LOST : s->new_line;
    line->is_closed = false;
    snprintf(line->address, sizeof line->address, "%s", address);
    return line;
}

static inline orr_line_news script_receive(orr_line *line, const void **bytes, uint32_t *count)
{
    free(line->shown);
    line->shown = script_take(&line->to_client, line->script->now_ns);
    if (!line->shown)
        return line->to_client ? ORR_LINE_QUIET : line->state;
    *bytes = line->shown->bytes;
    *count = line->shown->count;
    return ORR_LINE_PACKET;
}

static inline void script_carry(orr_line *line, const void *bytes, uint32_t count, bool is_reliable)
{
    script_post(line->script, &line->to_server, bytes, count, is_reliable);
}

static inline const char *script_why(orr_line *line)
{
    (void)line;
    return "the script has cut it";
}

static inline void script_close(orr_line *line)
{
    free(line->shown);
    line->shown = NULL;
    line->is_closed = true;
}

#endif
