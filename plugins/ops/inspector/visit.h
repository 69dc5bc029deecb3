/* A visit: one connection, with its one request and the answer to that. */
#ifndef INSPECTOR_VISIT_H
#define INSPECTOR_VISIT_H

#include "desk.h"

enum {
    MAX_VISITS = 128,
    CHUNK_BYTES = 64 << 10, /* that are written at a time */
};

typedef enum visit_stage {
    ABSENT,
    ASKING,
    TELLING, /* the command in its body */
    WAITING,
    HEARING,
    LEAVING,
} visit_stage;

typedef struct visit {
    struct visits *all;
    struct lws *socket;
    visit_stage stage;
    int64_t since_ns; /* in that stage */
    const route *route;
    wire_writer command;
    inquiry *inquiry; /* that it holds; or null */
    reply own;        /* an answer that needs none */
    bool wants_body;
    char game_host[MAX_HEADER_BYTES]; /* at which the page may open a WebSocket; or "" */

    /* What is being sent. */
    const reply *answer;
    const void *body;
    size_t body_bytes;
    size_t sent_bytes;
    bool has_sent_head;
} visit;

typedef struct visits {
    desk *desk;
    visit each[MAX_VISITS];
    _Atomic uint32_t count;
    _Atomic uint64_t requests;
    _Atomic uint64_t refused;
} visits;

/* Whether another can be adopted now. If not, one that dawdles is shown the door. */
bool visits_make_room(visits *all);
void visits_adopt(visits *all, int descriptor);

/* Begins to send what the desk has answered. */
void visits_turn(visits *all);

/* Whether the answer to a command has yet to get out. */
bool visits_await_command(const visits *all);

lws_callback_function visit_take_event;

#endif
